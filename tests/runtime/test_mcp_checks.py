import pytest

from runtime.formats.disk import read_path
from runtime.spec.editing.edits import CannotRewrite, grant_network
from runtime.spec.reader import read_agent

URL = "url: 'https://example.com/mcp'"


def source(keys, more=""):
    return f"name: a\nprompt: Help.\ntools:\n  m: {{type: mcp, {keys}}}\n{more}"


@pytest.mark.parametrize(
    ("keys", "severity", "path", "said"),
    [
        ("description: x", "error", "", "Give either"),
        (f"{URL}, command: x", "error", "", "Give either"),
        (f"{URL}, env: {{A: b}}", "error", ".env", 'takes no "env"'),
        (f"{URL}, sandbox: {{allow_network: false}}", "error", ".sandbox", 'takes no "sandbox"'),
        ("command: x, headers: {A: b}", "error", ".headers", 'takes no "headers"'),
        (f"{URL}, tools: ", "error", ".tools", "blank"),
        ("url: example.com", "error", ".url", "whole address"),
        ("url: 'http://example.com:x/'", "error", ".url", "whole address"),
        ("url: 'https://example.com/${KEY}'", "error", ".url", '"headers"'),
        ("url: 'https://a:b@example.com/'", "error", ".url", '"headers"'),
        (f"{URL}, headers: {{Host: b}}", "error", ".headers.Host", "name of a header"),
        ("command: x, args: ['--key=${KEY}']", "error", ".args[0]", '"env"'),
        ("command: npx -y thing", "error", ".command", '"args"'),
        ("command: python, args: [/agent/absent.py]", "error", ".args[0]", "no file absent.py"),
        ("command: python, args: [absent.py]", "warning", ".args[0]", "no file absent.py"),
        ("command: x, sandbox: {write_paths: ['*']}", "error", ".sandbox.write_paths[0]", "wildcard"),
        ("command: uvx, args: [thing]", "needs", ".command", "allow_network"),
    ],
)
def test_a_problem_says_where_and_what(keys, severity, path, said):
    (problem,) = read_agent(source(keys)).problems
    assert (problem.severity, problem.path) == (severity, f"tools.m{path}")
    assert said in problem.message


@pytest.mark.parametrize(
    "keys", [f"{URL}, headers: {{X-Key: '${{KEY}}'}}", "command: uvx, args: [thing], sandbox: {allow_network: true}"]
)
def test_a_good_server_has_no_problem(keys):
    assert read_agent(source(keys)).problems == ()


def test_the_agents_network_is_not_the_servers():
    reading = read_agent(source("command: npx", "os_env: {sandbox: {allow_network: true}}"))
    assert any("needs the network" in problem.message for problem in reading.blocking)


def test_a_name_that_could_be_a_servers_tool_is_refused():
    (problem,) = read_agent(source(URL, f"  m__x: {{type: mcp, {URL}}}")).problems
    assert problem.path == "tools.m__x"


def test_only_the_files_that_it_names_or_imports_become_the_agents_own(tmp_path):
    (tmp_path / "tools").mkdir()
    files = {"tools/server.py": "import json, helper", "tools/helper.py": "", "tools/other.py": "", "shop.json": "{}"}
    files["agent.yaml"] = source("command: python, args: [./tools/server.py, shop.json, ., --fast]")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    spec = read_path(tmp_path / "agent.yaml")[0].runnable()
    assert sorted(spec.files) == ["shop.json", "tools/helper.py", "tools/server.py"]
    command = ["python", "/agent/tools/server.py", "/agent/shop.json", ".", "--fast"]
    assert spec.tools["m"].command_line(spec.files) == command


def test_a_network_grant_reaches_only_its_own_server():
    text = source("command: uvx, sandbox: {write_paths: [out]}", "os_env: {sandbox: {write_paths: [out]}}")
    spec = read_agent(grant_network(text, ("tools", "m"))).runnable()
    assert (spec.tools["m"].sandbox.write_paths, spec.os_env.sandbox.allow_network) == (["out"], False)
    shared = source("command: uvx, sandbox: &box {write_paths: [out]}", "os_env: {sandbox: *box}")
    with pytest.raises(CannotRewrite):
        grant_network(shared, ("tools", "m"))


@pytest.mark.parametrize(
    ("allowed", "kept"),
    [("[]", False), ("['sys_*']", False), ("[m]", True), ("[m__find]", True), ("['*__find']", True), ("['m*d']", True)],
)
def test_a_server_that_allowed_tools_drops_is_reported(allowed, kept):
    problems = read_agent(source(URL, f"allowed_tools: {allowed}\n")).problems
    assert ["Add m to that list" in problem.message for problem in problems] == [True] * (not kept)


@pytest.mark.parametrize(
    ("written", "meant"), [("Bash", "sys_os_shell"), ("mcp__m__find", "m__find"), ("find", "m__find")]
)
def test_a_policy_and_an_eval_get_our_name_for_a_tool(written, meant):
    more = f"""os_env: {{}}
policies: {{p: {{handler: limit_arguments, factory_params: {{tool: {written}, allow: {{a: [b]}}}}}}}}
evals: [{{name: a, input: Hi, expect: {{type: tool_not_called, tool: {written}}}}}]
"""
    problems = read_agent(source(URL, more)).problems
    assert [problem.message.endswith(f'Did you mean "{meant}"?') for problem in problems] == [True, True]
