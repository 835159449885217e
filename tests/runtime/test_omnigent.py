"""Omnigent's single files and bundles, read and written."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from authoring.cli.validate import summary
from runtime.formats.convert import convert
from runtime.formats.disk import read_path
from runtime.formats.omnigent.write import write
from runtime.spec.family import as_they_run
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.script import calls, says

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))
LIMIT = "omnigent.policies.builtins.safety.max_tool_calls_per_session"
FIXED = "omnigent.policies.function.make_fixed_action_callable"
OFFLINE = {"sandbox": {"allow_network": False}}
STOCK = '''from omnigent_client.tools import tool

@tool
def count(item: str) -> str:
    """How many are left."""
    return f"7 {item}"

@tool(strict=False)
def discard(item: str) -> str:
    return "discarded"

def helper(): ...
'''


def single(**keys):
    return read_agent(json.dumps({"name": "a", "prompt": "Help.", **keys}, indent=1, ensure_ascii=False))


def config(name="a", **keys):
    return json.dumps({"spec_version": 1, "name": name, "prompt": "Help.", **keys}, indent=1)


def bundle(files=None, **keys):
    return read_agent(config(**keys), "config.yaml", Given(files or {}))


def found(reading):
    return [(problem.severity, problem.path) for problem in reading.problems]


def fixed(**arguments):
    return {"type": "function", "function": {"path": FIXED, "arguments": arguments}}


async def test_a_bundle_runs_with_its_sub_agent_skill_python_and_policy(play, model):
    guard = {"policies": {"keep": fixed(action="deny", reason="Keep the stock.", on_tools=["discard"])}}
    files = {
        "agents/back/config.yaml": config("clerk", guardrails=guard),
        "agents/back/tools/python/stock.py": STOCK,
        "agents/back/skills/shelves/SKILL.md": "---\nname: shelves\ndescription: Find things.\n---\nLook in aisle 4.",
        "skills/greet/SKILL.md": "---\nname: greet\ndescription: Greet.\n---\nSay good day.",
    }
    reading = bundle(files, tools={"agents": ["clerk"]})
    assert reading.problems == ()
    assert convert(reading, "greenroom").package.read().spec == reading.spec
    work = calls("count", item="nails") + calls("discard", item="nails") + calls("load_skill", name="shelves")
    work += calls("load_skill", name="greet")
    steps = calls("load_skill", name="greet"), calls("sys_session_send", agent="clerk", title="t", args="Go"), work
    talk = await play(json.dumps(reading.data | {"files": reading.spec.files}), *steps, says("Done."))
    assert talk.results[0].output == "Say good day."
    *_, asked, answered = (message["content"] for message in model.requests[-2]["messages"])
    results = {result["tool_use_id"]: result["content"] for result in answered}
    counted, denied, own, parents = (results[call["id"]] for call in asked)
    assert (counted, own) == ("7 nails", "Look in aisle 4.")
    assert "Keep the stock." in denied and "good day" not in parents


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_stays_ours_and_can_be_written(path):
    (reading,) = read_path(path)
    assert reading.is_ours
    again = convert(reading, "omnigent").package.read().spec
    assert (again.system_prompt, list(again.policies)) == (reading.spec.system_prompt, list(reading.spec.policies))
    assert again.tools.keys() == reading.spec.tools.keys()


@pytest.mark.parametrize("read", [single, bundle])
@pytest.mark.parametrize("place", [lambda p: {"policies": p}, lambda p: {"guardrails": {"policies": p}}])
def test_a_policy_that_omnigent_drops_is_enforced(read, place):
    reading = read(**place({"few": {"type": "function", "function": LIMIT, "arguments": {"limit": 2}}}))
    assert reading.problems == () and not reading.is_ours
    assert reading.spec.policies["few"].factory_params == {"limit": 2}


@pytest.mark.parametrize("read", [single, bundle])
@pytest.mark.parametrize(
    ("keys", "severity", "path"),
    [
        ({"os_env": {"fork": True, **OFFLINE}}, "needs", "os_env.fork"),
        ({"os_env": {"sandbox": {"mask_paths": [".env"], "allow_network": False}}}, "needs", "sandbox.mask_paths"),
        ({"os_env": {"sandbox": {"cwd_allow_hidden": [], "allow_network": False}}}, "needs", "cwd_allow_hidden"),
        ({"model_egress": ["* example.com/**"]}, "needs", "model_egress"),
        ({"tools": {"t": {"runtime": "client", "parameters": {}}}}, "needs", "tools.t"),
        ({"tools": {"t": {"catalog_path": "a.b.c"}}}, "needs", "tools.t"),
        ({"executor": {"profile": "work"}}, "needs", "executor.auth"),
        ({"executor": {"harness": "qwen-code"}}, "needs", "executor.harness"),
        ({"policy_transparency": True}, "warning", "policy_transparency"),
        ({"polices": {}}, "error", "polices"),
        ({"guardrails": {"polices": {}}}, "error", "guardrails.polices"),
    ],
)
def test_what_is_not_done_is_reported(read, keys, severity, path):
    reading = read(**keys)
    (problem,) = reading.problems
    assert problem.severity == severity and problem.path.endswith(path) and problem.line > 3
    if reading.spec:
        assert convert(reading, "greenroom").package.read().spec == reading.spec


@pytest.mark.parametrize("read", [single, bundle])
@pytest.mark.parametrize(
    ("keys", "severity"),
    [
        ({"skills": None, "timers": "yes", "async": None, "ask_timeout": "30", "description": 12}, None),
        ({"terminals": {"a": "zsh", "b": {"command": None, "args": None}}}, None),
        ({"policies": {"p": {"function": {"path": LIMIT}, "factory_params": {"limit": None}}}}, None),
        ({"tools": {"x": {"type": "agent", "prompt": "Go.", "max_sessions": 100}}}, "warning"),
        ({"tools": {"x": {"type": "agent"}}}, "warning"),
        ({"tools": {"m": {"type": "mcp", "url": "https://example.com/m", "tools": None}}}, "warning"),
        ({"guardrails": {"ask_timeout": "31536000"}}, "warning"),
        ({"tools": {"x": {"type": "agent", "prompt": "Go.", "tools": {"y": "inherit"}}}}, "needs"),
        ({"tools": {"m": {"type": "mcp", "command": "serve", "args": ["${FOLDER}"]}}}, "needs"),
        ({"os_env": {"sandbox": {"allow_network": "no", "read_paths": ["$HOME/notes"]}}}, "needs"),
        ({"os_env": {"sandbox": {"allow_network": False, "type": "linux_landlock"}}}, "needs"),
        ({"prompt": None, "instructions": "role.md"}, "needs"),
    ],
)
def test_a_file_for_omnigent_is_read_as_loosely_as_it_is_there(read, keys, severity):
    reading = read(executor={"harness": "codex"}, **keys)
    assert [each for each, path in found(reading) if not path.endswith("harness")] == ([severity] if severity else [])
    assert convert(reading, "greenroom").package.read().spec == reading.spec
    assert single(**keys).spec is None


@pytest.mark.parametrize(
    "policy",
    [{"handler": {"path": LIMIT, "arguments": {"limit": 2}}}, {"function": {"path": LIMIT}, "arguments": {"limit": 2}}],
)
def test_every_spelling_of_a_handler_keeps_its_parameters(policy):
    assert bundle(guardrails={"policies": {"p": policy}}).runnable().policies["p"].factory_params == {"limit": 2}


def test_a_server_that_is_left_out_is_still_listed():
    reading = bundle(tools={"a": {"type": "mcp", "url": "${URL}"}, "b": {"type": "mcp", "url": "https://example.com"}})
    assert (summary("", reading)["mcp_servers"], list(reading.spec.tools)) == (["a", "b"], ["b"])


async def test_a_condition_holds_in_either_spelling_of_true(play):
    policies = {"p": fixed(action="deny", on_tools=["sys_os_glob"]) | {"condition": {"seen": "True"}}}
    reading = single(os_env={}, labels={"seen": True}, policies=policies)
    talk = await play(json.dumps(reading.data), calls("sys_os_glob", pattern="*"), says("Done."))
    assert talk.results[0].is_error


def test_a_key_that_is_typed_into_the_file_is_not_written():
    executor = {"model": "gpt-5.4", "auth": {"type": "api_key", "api_key": "plum-1"}}
    server = {"type": "mcp", "url": "https://example.com/m", "headers": {"Authorization": "plum-2", "X-Team": "pear"}}
    written = write(single(executor=executor, tools={"m": server}).spec)
    assert "plum" not in str(written) and "pear" in str(written.package)


@pytest.mark.parametrize(
    ("keys", "severity"),
    [
        *(({key: "x"}, "warning") for key in ("x-name", "names", "authored_by", "toolkit", "costume")),
        ({"x-shared": {"sandbox": {}}}, "warning"),
        ({"executor": {"mode": "quick"}}, "warning"),
        *(({key: "x"}, "needs") for key in ("blacklist", "offline", "quota", "authorization", "mask_paths")),
        ({"settings": [{"allow_network": False}]}, "needs"),
        ({"executor": {"modle": "x"}}, "error"),
        ({"Prompt": "x"}, "error"),
    ],
)
def test_an_authors_own_key_is_told_from_a_slip_and_a_restriction(keys, severity):
    assert [problem.severity for problem in bundle(**keys).problems] == [severity]


def test_an_unknown_key_is_an_error_only_in_a_single_file():
    assert found(single(colour="red")) == [("error", "colour")]
    assert found(bundle(colour="red", max_spend=1)) == [("warning", "colour"), ("needs", "unsupported.max_spend")]


def test_a_bundles_executor_servers_and_instructions():
    server = {"name": "docs", "transport": "http", "url": "https://example.com/m", "headers": {"X-Key": "$KEY"}}
    files = {"AGENTS.md": "From the file.", "tools/mcp/any.yaml": json.dumps(server)}
    llm = {"model": "gpt-5.4", "max_tokens": 50, "connection": {"api_key": "$OWN"}}
    tools = {"builtins": ["web_fetch"], "timeout": 5}
    spec = bundle(files, prompt=None, llm=llm, executor={"timeout": 9}, tools=tools).runnable()
    executor, docs = spec.executor, spec.tools["docs"]
    assert (executor.model, executor.max_output_tokens, executor.timeout_seconds) == ("gpt-5.4", 50, 9)
    assert (executor.auth.api_key, docs.headers, docs.timeout) == ("${OWN}", {"X-Key": "${KEY}"}, 5)
    assert spec.system_prompt == "From the file." and "web_fetch" in spec.tools


def test_the_network_is_off_unless_the_bundle_says():
    silent = bundle(os_env={"type": "caller_process"})
    assert found(silent) == [("warning", "os_env")] and not silent.spec.os_env.sandbox.allow_network
    assert "hidden files" in silent.translation.mapped[-1]
    sandbox = bundle(os_env={"sandbox": {"egress_rules": ["* example.com/**"]}}).runnable().os_env.sandbox
    assert sandbox.allow_network and sandbox.hosts == ["example.com"]


def test_a_sub_agent_loses_what_its_parent_lacks_and_says_so():
    wide = {"sandbox": {"type": "none", "allow_network": True, "write_paths": ["out", "/etc"]}}
    files = {"agents/x/config.yaml": config("x", os_env=wide)}
    parent = {"sandbox": {"write_paths": ["out"], "allow_network": False}}
    reading = bundle(files, os_env=parent, tools={"agents": ["x"]})
    (problem,) = reading.problems
    assert (problem.severity, problem.file) == ("needs", "agents/x/config.yaml")
    own = reading.spec.tools["x"].os_env
    assert (own.writable, own.sandbox.allow_network) == (["out"], False)


def test_in_a_single_file_that_is_an_error_unless_the_file_is_for_omnigent():
    child = {"type": "agent", "prompt": "Go.", "os_env": {"sandbox": {"allow_network": True}}}
    assert single(os_env={}, tools={"x": child}).spec is None
    spec = single(os_env={}, tools={"x": child}, executor={"harness": "codex"}).spec
    assert list(spec.unsupported) == ["tools.x.os_env"] and not spec.tools["x"].os_env.sandbox.allow_network


def test_sub_agents_go_by_their_declared_names_at_any_depth():
    files = {
        "agents/one/config.yaml": config("lead", tools={"agents": ["aide"]}),
        "agents/one/agents/two/config.yaml": config("aide", prompt="notes.md"),
        "agents/one/agents/two/notes.md": "Take notes.",
        "agents/spare/config.yaml": config("spare"),
    }
    reading = bundle(files, tools={"agents": ["lead"]})
    assert found(reading) == [("warning", "name")]
    assert dict(as_they_run(reading.spec))["/lead/aide/"].system_prompt == "Take notes."
    assert bundle(files, tools={"agents": ["one"]}).spec is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tools/typescript/a.ts", "export {}"),
        ("tools/python/a.py", "def plain(): ..."),
        ("tools/python/a.py", "def ("),
        ("tools/python/a.py", "from omnigent_client.tools import ToolState, tool\n@tool\ndef f(): ..."),
    ],
)
def test_code_that_gives_no_tool_is_a_need(path, text):
    (problem,) = bundle({path: text}).problems
    assert (problem.severity, problem.file) == ("needs", path)


@pytest.mark.parametrize(("written", "problems"), [("yes", 0), ("no", 1)])
def test_a_one_way_label_holds_or_is_a_need(written, problems):
    labels = {"seen": {"initial": "no", "values": ["no", "yes"], "monotonic": "increasing"}}
    reading = bundle(guardrails={"labels": labels, "policies": {"mark": fixed(set_labels={"seen": written})}})
    assert len(reading.blocking) == problems and reading.spec.labels == {"seen": "no"}


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({"os_env": {}, "allowed_tools": ["sys_os_read"]}, "allowed_tools"),
        ({"policies": {"p": {"handler": "detect_loop", "on": ["tool_call"]}}}, "policies.p.on"),
        ({"policies": {"p": {"handler": "limit_commands", "factory_params": {"deny": ["rm *"]}}}}, "policies.p"),
        ({"tools": {"web_fetch": {"type": "builtin", "hosts": ["example.com"]}}}, "tools.web_fetch.hosts"),
        ({"os_env": {"sandbox": {"allow_network": True}}}, "os_env.sandbox.allow_network"),
        ({"executor": {"max_output_tokens": 5}}, "executor.max_output_tokens"),
    ],
)
def test_what_omnigent_ignores_is_a_lost_restriction(keys, place):
    assert [loss.text.partition(":")[0] for loss in write(single(**keys).spec).losses if loss.restriction] == [place]


def test_losing_suggestions_needs_no_yes():
    losses = write(single(suggestions=[{"title": "Hi", "prompt": "Hi"}]).spec).losses
    assert [loss.restriction for loss in losses if loss.text.startswith("suggestions")] == [False]


def test_a_plain_agent_is_one_file_that_stays_confined():
    written = write(single(os_env={"sandbox": {"type": "none"}}).spec)
    assert not written.package.files and not any(loss.restriction for loss in written.losses)
    assert written.package.read().data["os_env"]["sandbox"] == {"write_paths": ["."], "allow_network": False}


def test_on_becomes_a_fixed_verdicts_own_filters():
    policy = fixed(action="deny") | {"on": ["tool_call:sys_os_shell"]}
    given = write(single(os_env={}, policies={"p": policy}).spec).package.read().spec.policies["p"].factory_params
    assert (given["on_phases"], given["on_tools"]) == (["tool_call"], ["sys_os_shell"])


WORDS = st.text("abc", min_size=1, max_size=4)
TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.just("\n"), max_size=20).map("Do {}".format)
BODY = {
    "description": TEXT,
    "os_env": st.builds(lambda paths: {"sandbox": {"write_paths": paths}}, st.just(["out"])),
    "policies": st.dictionaries(
        WORDS, st.builds(lambda n: {"handler": LIMIT, "factory_params": {"limit": n}}, st.integers(0, 9)), max_size=2
    ),
    "ask_timeout": st.integers(1, 99),
}
SERVER = st.just({"type": "mcp", "url": "https://example.com/m", "tools": ["a"]})
CHILD = st.fixed_dictionaries({"type": st.just("agent"), "prompt": TEXT}, optional=BODY)
AGENTS = st.fixed_dictionaries(
    {"prompt": TEXT},
    optional=BODY
    | {
        "tools": st.fixed_dictionaries({}, optional={"m": SERVER, "x": CHILD, "y": CHILD}),
        "labels": st.dictionaries(WORDS, WORDS, max_size=2),
        "timers": st.booleans(),
    },
)


@given(AGENTS)
def test_write_then_read_keeps_the_agent_or_says_what_is_lost(keys):
    spec = single(**keys).spec
    written = write(spec)
    again, lost = written.package.read().spec, " ".join(loss.text for loss in written.losses)
    assert (again.labels, again.timers, again.tools.get("m")) == (spec.labels, spec.timers, spec.tools.get("m"))
    after = dict(as_they_run(again))
    for path, before in as_they_run(spec):
        for key in ("prompt", "description", "os_env", "policies", "ask_timeout"):
            place = "".join(f"tools.{name}." for name in path.split("/") if name)
            assert getattr(after[path], key) == getattr(before, key) or f"{place}{key}:" in lost


FULL = {
    "name": "a",
    "prompt": "p",
    "skills": ["s"],
    "llm": {"model": "m", "connection": {"api_key": "k"}},
    "executor": {"type": "omnigent", "config": {"harness": "pi"}, "profile": "p", "extra": {}, "auth": {"type": "x"}},
    "os_env": {"cwd": "w", "sandbox": {"write_paths": [{"path": "o"}], "env_passthrough": ["A"], "egress_rules": []}},
    "terminals": {"t": {"os_env": {}}},
    "labels": {},
    "label_schema": {"k": {"values": ["a"], "monotonic": "increasing"}},
    "policies": {"p": {"function": {"path": FIXED}, "arguments": {"set_labels": {"k": "a"}}, "on": ["request"]}},
    "guardrails": {"labels": {"l": {"initial": 1, "values": [1]}}, "policies": {"q": {"type": "prompt"}}},
    "tools": {
        "agents": ["x"],
        "builtins": [{"name": "web_search"}],
        "timeout": 1,
        "m": {"type": "mcp", "transport": "http", "url": "u", "headers": {"a": "b"}, "tool_name": "t"},
        "c": {"type": "agent", "config": "d/", "os_env": {"cwd": "/"}, "tools": {"f": {"callable": "a.b"}}},
    },
    "metadata": {},
    "unsupported": {},
    "files": {},
    "spawn": True,
}


def places(node, path=()):
    for key, inner in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield (*path, key)
        yield from places(inner, (*path, key))


@pytest.mark.parametrize("form", [{}, {"spec_version": 1}])
def test_no_value_in_any_place_makes_the_reader_raise(form):
    for *way, last in places(FULL):
        for wrong in (None, 3, "x", [[]], {"a": {}}):
            data = node = copy.deepcopy(FULL)
            for step in way:
                node = node[step]
            node[last] = wrong
            text = json.dumps(form | data)
            reading = read_agent(text, "config.yaml", Given({"agents/x/config.yaml": text}))
            assert reading.problems and reading.translation.origins[()].document.data == form | data


@pytest.mark.parametrize(
    "keys",
    [
        {"params": {"city": {"type": "string", "defualt": "Oslo"}}},
        {"team": "ops", "os_env": {"sandbox": {"type": "bwarp"}}},
        {"allowed_tools": ["sys_os_shell"], "os_env": {"sandbox": {"allow_network": True, "egress_rules": []}}},
        {"policies": {"cap": {"handler": "max_tool_calls_per_session", "factory_params": {"limit": None}}}},
    ],
)
def test_a_mistake_in_our_own_file_stays_an_error_on_a_vendors_harness(keys):
    own, switched = (single(executor={"harness": harness}, **keys) for harness in ("api", "claude-sdk"))
    assert switched.spec is None and switched.problems == own.problems


def test_an_empty_list_of_hosts_never_opens_the_network_unasked():
    reading = single(executor={"harness": "codex"}, os_env={"sandbox": {"allow_network": True, "egress_rules": []}})
    assert [problem.severity for problem in reading.blocking] == ["needs"]


def test_a_bundle_may_be_one_line_of_json(tmp_path):
    (tmp_path / "config.yaml").write_text(json.dumps({"name": "a", "spec_version": 1, "prompt": "Help."}))
    assert [reading.spec.name for reading in read_path(tmp_path)] == ["a"]
