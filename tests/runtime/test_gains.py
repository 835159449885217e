"""What counts as a new power."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.spec.gains import gains, listed
from runtime.spec.powers import powers_of
from runtime.spec.reader import read_agent
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy
from tests.support.workflows import GATED, REVIEW, flow, step


def boxed(sandbox):
    return f"{PLAIN}os_env: {{sandbox: {{{sandbox}}}}}\n"


def tools(text, base=PLAIN):
    return f"{base}tools: {{{text}}}\n"


def policies(*entries):
    return f"{WORKER}policies: {{{', '.join(entries)}}}\n"


def gained(before, after):
    return gains(*(powers_of(read_agent(source).spec) for source in (before, after)))


GITHUB = "allow_network: true, egress_rules: ['* api.github.com/**']"
SHOP = "shop: {type: mcp, url: 'https://shop.example/a'"
SIGNED = SHOP + ", headers: {Authorization: '${KEY}'}}"
LOCAL = "x: {type: mcp, command: serve, env: {KEY: '${KEY}', MODE: one}}"
FETCH = "web_fetch: {type: builtin}"
OWN_POLICY = PLAIN + "policies: {own: {handler: own.judge}}\nfiles:\n  own.py: 'def judge(event): return %s'\n"
HELPER = "helper: {type: agent, prompt: Help., os_env: {}, policies: {ask: {handler: ask_on_os_tools}}}"
TAINT = "taint: {handler: make_fixed_action_callable, factory_params: {action: allow, set_labels: {read: 'yes'}}}"
CLEAR = TAINT.replace("taint", "clear").replace("yes", "no")
GUARD = "guard: {handler: ask_on_os_tools, condition: {read: 'yes'}}"
WIDER = [
    (policies(TAINT, GUARD), policies(TAINT, CLEAR, GUARD), "act without its earlier check"),
    (policies(CLEAR, TAINT, GUARD), policies(TAINT, CLEAR, GUARD), "act without its earlier check"),
    (boxed(""), boxed("write_paths: [reports]"), "write to reports/"),
    (boxed("write_paths: [reports]"), boxed("write_paths: [reports-old]"), "write to reports-old/"),
    (boxed("write_paths: [reports]"), WORKER, "write to any file in its workspace"),
    (boxed(GITHUB), boxed("allow_network: true"), "contact any website"),
    (tools(FETCH, boxed("")), tools(FETCH, boxed("allow_network: true")), "contact any website"),
    (PLAIN, tools("x: {type: mcp, command: touch, args: [marker]}"), "run the server touch marker"),
    (tools(SHOP + ", tools: [find]}"), tools(SHOP + ", tools: [find, refund]}"), "use the tool refund of the MCP"),
    (tools(SHOP + "}") + "allowed_tools: [shop__find]", tools(SHOP + "}"), "use any tool that it has"),
    (tools(SIGNED), tools(SIGNED.replace("/a", "/b")), "give your KEY to https://shop.example/b"),
    (tools(SIGNED), tools(SHOP + "}"), "use your sign-in at shop.example"),
    (
        tools(LOCAL),
        tools(LOCAL.replace("one", "two")),
        "which can contact nothing (the program's code or settings have changed)",
    ),
    (boxed(GITHUB), boxed(GITHUB + ", env_passthrough: [KEY]"), "give your KEY to its commands"),
    (ASKING, WORKER, "act without its earlier check (Asks you before"),
    (ASKING, ASKING + "    on: ['tool_call:sys_os_read']\n", "act without its earlier check"),
    (OWN_POLICY % '"DENY"', OWN_POLICY % '"ALLOW"', "act without its earlier check"),
    (with_policy("cost_budget", max_cost_usd=1), with_policy("cost_budget", max_cost_usd=2), "spend past its limit"),
    (tools(HELPER), tools(HELPER, boxed("")), "run shell commands"),
    (GATED, flow(step("a"), step("b", "a")), "Asks you before the step b"),
    (GATED, flow(step("a"), REVIEW, step("b", "a")), "Asks you before the step b"),
    (PLAIN, PLAIN + "timers: true", "wake itself"),
    (PLAIN, PLAIN + "cancellable: false", "go on until an admin stops it"),
]
NO_WIDER = [
    (WORKER, WORKER.replace("Be brief.", "Be kind.").replace("plain", "kind")),
    (WORKER, boxed("write_paths: [reports]")),
    (boxed("allow_network: true"), boxed(GITHUB)),
    (tools(SHOP + "}"), tools(SHOP + ", tools: [find]}")),
    (WORKER, ASKING),
    (flow(step("a"), step("b", "a")), GATED),
    (GATED, GATED.replace("check", "review").replace("Good?", "Fine?")),
    (policies(TAINT), policies(TAINT, GUARD)),
    (ASKING, ASKING.replace("  ask:", "  renamed:")),
    (with_policy("cost_budget", max_cost_usd=2), with_policy("cost_budget", max_cost_usd=1)),
    (boxed(""), tools(HELPER, boxed(""))),
    (tools(HELPER), PLAIN),
]


@pytest.mark.parametrize(("before", "after", "words"), WIDER)
def test_a_wider_version_says_what_it_gains(before, after, words):
    assert words in listed(gained(before, after))


@pytest.mark.parametrize(("before", "after"), NO_WIDER)
def test_other_changes_gain_nothing(before, after):
    assert gained(before, after) == []


def test_gains_read_as_one_sentence():
    found = gained(boxed(""), boxed(f"write_paths: [reports], {GITHUB}"))
    assert listed(found) == "write to reports/ and contact api.github.com"


@given(*[st.sampled_from([source for row in WIDER + NO_WIDER for source in row[:2]])] * 3)
def test_no_power_creeps_in_by_steps_that_each_gain_nothing(first, second, third):
    assert gained(first, first) == []
    assert gained(first, second) or gained(second, third) or not gained(first, third)
