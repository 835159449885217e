"""What is said about an unmetered harness before it runs: problems, the card, consent, and other formats."""

import json
import os
import random

import pytest

from authoring.cli.trust import reaches_outside
from runtime.formats.adl.write import write
from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.outside.devcontainer import Recipe, parse, recipe_for
from runtime.spec.card import card
from runtime.spec.executor import Executor
from runtime.spec.gains import gains
from runtime.spec.powers import powers_of
from runtime.spec.reader import read_agent
from runtime.spec.wants import secrets_of
from runtime.tools.tool import ToolFailed

HEAD = "name: a\nprompt: Hi.\n"
REMOTE = "executor: {harness: remote, host: agent.example.com, port: 443}"
DOCKER = "executor: {harness: docker, image: 'example.com:5000/team/agent:1', port: 9090}"
CURSOR, ACP = "executor: {harness: cursor}", "executor: {harness: 'acp:x'}"
BUDGET = "policies: {p: {handler: cost_budget, factory_params: {max_cost_usd: 1}, on: [request]}}"
NO_NETWORK = "policies: {p: {handler: enforce_sandbox, factory_params: {allow_network: false}}}"


def under(parent, child):
    return f"{parent}\ntools: {{helper: {{type: agent, description: Helps., {child}}}}}"


def spec(source):
    return read_agent(HEAD + source).runnable()


@pytest.mark.parametrize(
    ("source", "path", "says"),
    [
        (f"{ACP}\n{BUDGET}", "policies.p", "cannot be counted"),
        (f"{ACP}\npolicies: {{p: {{handler: ask_on_os_tools}}}}", "policies.p", "checks tools"),
        (f"{ACP}\npolicies: {{p: {{handler: deny_pii_in_llm_request}}}}", "policies.p", "Narrow it"),
        (f"{REMOTE}\n{NO_NETWORK}", "policies.p", "works beyond it"),
        (f"{CURSOR}\n{NO_NETWORK}", "policies.p", "works beyond it"),
        (f"{CURSOR}\n{NO_NETWORK.replace('allow_network: false', 'env_passthrough: []')}", "policies.p", "beyond"),
        (f"{DOCKER}\nallowed_tools: []", "allowed_tools", "cannot limit"),
        (f"{DOCKER}\ntools: {{web_fetch: {{type: builtin}}}}", "tools", "cannot be given"),
        (under(BUDGET, ACP), "tools.helper.executor.harness", "an agent above"),
        (under("allowed_tools: [helper]", ACP), "tools.helper.executor.harness", "cannot limit"),
        (f"{DOCKER}\nos_env: {{sandbox: {{read_paths: [/srv]}}}}", "os_env.sandbox.read_paths[0]", "nothing outside"),
        (
            under("os_env: {sandbox: {write_paths: [.]}}", f"{DOCKER}, os_env: {{sandbox: {{write_paths: [out]}}}}"),
            "tools.helper.os_env.sandbox.write_paths[0]",
            "with a link",
        ),
        ("executor: {harness: remote, port: 1}", "executor.harness", "needs executor.host"),
        ("executor: {harness: acp}", "executor.harness", "acp:NAME"),
        ("executor: {harness: 'ext:acme'}", "executor.harness", "ext:EXTENSION/ID"),
        *((f"executor: {{image: '{name}'}}", "executor.image", "image's name") for name in ("-v", "a b", "dir:etc")),
        *((f"executor: {{host: '{name}'}}", "executor.host", "alone") for name in ("a/b", "a@b", "a:80", "")),
    ],
)
def test_what_cannot_be_enforced_keeps_the_file_from_running(source, path, says):
    assert [(p.path, says in p.message) for p in read_agent(HEAD + source).blocking] == [(path, True)]


@pytest.mark.parametrize(
    "source",
    [
        f"{REMOTE}\npolicies: {{p: {{handler: deny_pii_in_llm_request, on: [request]}}}}",
        f"{DOCKER}\n{NO_NETWORK}\nos_env: {{sandbox: {{write_paths: [out]}}}}",
        f"{REMOTE}\nevals: [{{name: e, input: Hi, expect: {{type: contains, value: Hi}}, live_tools: [harness]}}]",
    ],
)
def test_what_can_be_enforced_is_no_problem(source):
    assert read_agent(HEAD + source).problems == ()


@pytest.mark.parametrize("cap", ["max_iterations", "max_output_tokens"])
def test_a_cap_from_above_that_does_not_reach_inside_is_warned_of(cap):
    middle = f"tools: {{inner: {{type: handoff, description: Helps., {ACP}}}}}"
    [problem] = read_agent(HEAD + under(f"executor: {{{cap}: 3}}", middle)).problems
    assert (problem.severity, problem.path) == ("warning", "tools.helper.tools.inner.executor.harness")
    assert cap in problem.message
    assert read_agent(HEAD + under("", middle)).problems == ()


def test_a_model_that_is_not_passed_on_is_warned_of():
    [problem] = read_agent(HEAD + ACP.replace("}", ", model: theirs}")).problems
    assert (problem.severity, problem.path) == ("warning", "executor.model")


def test_the_card_says_which_limits_do_not_reach_inside():
    rows = {row.topic: "; ".join(row.lines) for row in card(spec(f"{REMOTE}\nos_env: {{}}"))}
    assert (rows["Reads"], rows["Contacts"]) == ("No files", "agent.example.com")
    assert "no sandbox holds" in rows["Runs"]
    assert "no budget counts it" in rows["Spends"]
    assert "acts without asking" in rows["Checks"]
    rows = {row.topic: row.lines for row in card(spec(f"{DOCKER}\nos_env: {{sandbox: {{write_paths: [out]}}}}"))}
    assert (rows["Changes"], rows["Contacts"]) == (["Files in out/"], ["Nothing"])


@pytest.mark.parametrize(
    ("before", "after"),
    [("", ACP), (ACP, ACP.replace(":x", ":y")), (DOCKER, DOCKER.replace(":1", ":2")), ("", under("", DOCKER))],
)
def test_switching_to_one_or_between_them_needs_consent(before, after):
    [gained] = gains(powers_of(spec(before)), powers_of(spec(after)))
    assert "budgets and checks on tools do not reach" in gained
    assert gains(powers_of(spec(after)), powers_of(spec(""))) == []
    assert reaches_outside(spec(after))


def test_a_secret_is_tied_to_the_harness_that_gets_it():
    passing = "\nos_env: {sandbox: {env_passthrough: [TOKEN]}}"
    [key], [token] = secrets_of(spec(CURSOR)), secrets_of(spec(DOCKER + passing))
    assert (key.name, "*.cursor.sh" in key.destination) == ("CURSOR_API_KEY", True)
    assert "team/agent:1" in token.destination
    assert not list(secrets_of(spec(REMOTE + passing)))


@pytest.mark.parametrize(
    ("harness", "ours"),
    [
        ({"type": "remote", "host": "example.com", "port": 9090}, {"host": "example.com", "port": 9090}),
        ({"type": "docker", "image": "a:1", "containerPort": 80}, {"image": "a:1", "port": 80}),
        ({"type": "devcontainer", "innerHarness": "pi", "image": "b"}, {"inner_harness": "pi", "image": "b"}),
    ],
)
def test_adl_is_read_and_written(harness, ours):
    read = read_agent(f"adl: '1.0'\nid: a\nharness: {json.dumps(harness)}\n").runnable()
    assert read.executor == Executor(harness=harness["type"], **ours)
    assert read_agent(write(read).package.source).runnable().executor == read.executor


def test_a_bundles_allowed_harnesses_bind_it():
    source = f"spec_version: 1\n{HEAD}executor: {{config: {{harness: codex, allowed_harnesses: [pi]}}}}\n"
    assert read_agent(source, "config.yaml").runnable().allowed_harnesses == ["codex", "pi"]
    assert read_agent(source, "config.yaml", executor={"harness": "hermes"}).spec is None


def test_devcontainer_json_gives_an_image_and_nothing_of_the_hosts(tmp_path):
    path, executor = tmp_path / ".devcontainer.json", Executor(harness="devcontainer")
    path.write_text("""{ // Ours.
        "image": "a:1", "forwardPorts": ["db:1", 9000,], /* Not these: */ "initializeCommand": "x", "privileged": true,
        "containerEnv": {"URL": "http://a/*,]", "KEY": "${localEnv:KEY}"},
    }""")
    ignored = ("initializeCommand", "privileged", "containerEnv.KEY")
    assert recipe_for(executor, tmp_path) == Recipe("a:1", 9000, {"URL": "http://a/*,]"}, ignored)
    path.write_text('{"image": "--privileged"}')
    with pytest.raises(HarnessFailed, match="image's name"):
        recipe_for(executor, tmp_path)
    path.rename(tmp_path / "elsewhere")
    path.symlink_to("elsewhere")
    with pytest.raises(ToolFailed, match="is a link"):
        recipe_for(executor, tmp_path)
    path.unlink()
    os.mkfifo(path)
    with pytest.raises(HarnessFailed, match="not a file"):
        recipe_for(executor, tmp_path)


def test_comments_and_commas_inside_text_are_kept():
    chance = random.Random(3)
    for _ in range(300):
        value = "".join(chance.choices(["//", "/*", "*/", '"', "\\", ",", "}", "]", "\n", " "], k=8))
        assert parse(f'/* " */ {{"a": [{json.dumps(value)}, ], // "\n}}') == {"a": [value]}
