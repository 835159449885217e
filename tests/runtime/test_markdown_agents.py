import json
import random

import pytest

from runtime.formats.collection import read_upload
from runtime.formats.convert import convert
from runtime.formats.tool_names import EVERY
from runtime.needs import needs
from runtime.server_settings import ServerSettings
from runtime.spec.editing.edits import add_server
from runtime.spec.reader import read_agent
from tests.support.own_files import agent_with, offered
from tests.support.script import calls, shell

READ, GLOB, GREP, WRITE, EDIT, SHELL, FETCH, SEARCH = EVERY
DOCS = "mcpServers:\n  - docs: {type: http, url: 'https://docs.example.com/mcp'}"
BROKEN = "description: Use when: asked.\n"
EXAMPLE = '<example>\nuser: "Set it up"\ntools: Bash, Write\n</example>\n'
SKILL = "---\ndescription: Use for refunds.\n---\nAsk for the order."


def agent(keys=""):
    return f"---\nname: a\n{keys}\n---\n\nBe brief.\n"


def read(keys=""):
    return read_agent(agent(keys), "a.md")


@pytest.mark.parametrize(
    ("keys", "tools", "writable"),
    [
        ("", EVERY, True),
        ("tools: *", EVERY, True),
        ("tools: []", [], False),
        ("tools:", [], False),
        ("tools: ''", [], False),
        ("tools: read LS, Glob", [READ, GLOB], False),
        ("tools: [Read, MultiEdit]", [READ, EDIT], True),
        ("tools: Read, Bash(git diff:*)", [READ, SHELL], False),
        ("tools: Edit, Bash(git commit:*)", [EDIT, SHELL], True),
        ("tools: Bash, Bash(git diff:*)", [SHELL], True),
        ("tools: Read, TodoWrite, Agent(a, b), edit/editFiles, mcp__x__y, Write(docs/**)", [READ, "x__y"], False),
        ("tools:\n  - execute_python", ["execute_python"], True),
        ("disallowedTools: Write, Edit, Web*, Task", [READ, GLOB, GREP, SHELL], False),
        ("disallowedTools: *", [], False),
        ("tools: {write: false, edit: false, bash: false}", [READ, GLOB, GREP, FETCH, SEARCH], False),
        ("allowedTools: [Read]", [READ], False),
        ("tools: All tools", EVERY, True),
        ("tools: [*]", EVERY, True),
        ("tools: Read, Bash[git:*], mcp__x__[ab]*", [READ, "x__[ab]*"], False),
        ("tools:\n  - *", EVERY, True),
        ('tools: "Read", "Grep" # Bash', [READ, GREP], False),
        ("""tools: '["Read", "Grep"]'""", [READ, GREP], False),
        ("tools: `Read`; Glob\u3001Grep", [READ, GLOB, GREP], False),
        ("tools: [Read, Bash(git add:*, git commit:*)]", [READ, SHELL], False),
        ("description: Looks.\ntools\uff1aRead", [READ], False),
        (f"{BROKEN}Tools: whichever fit\nModel: any\ntools: Read", [READ], False),
        ("tools: Read, Write, Bash\npermissionMode: plan", [READ, SHELL], False),
        ("permissionMode: dontAsk", [READ, GLOB, GREP], False),
        (DOCS, [*EVERY, "docs__*"], True),
        (f"tools: mcp__docs__find\n{DOCS}", ["docs__find"], False),
        (f"tools: Read, mcp__docs\ndisallowedTools: mcp__*\n{DOCS}", [READ], False),
        (f"{BROKEN}{EXAMPLE}tools: Read", [READ], False),
        (f"tools: Read\n{BROKEN}{EXAMPLE}", [READ], False),
        (f"{BROKEN}<example>\nuser: Never closed\ntools:Read", [READ], False),
    ],
)
def test_tools_keep_their_meaning(keys, tools, writable):
    reading = read(keys)
    spec = reading.runnable()
    assert spec.allowed_tools == list(tools)
    assert bool(spec.os_env and spec.os_env.writable) == writable
    assert not (spec.os_env and spec.os_env.sandbox.allow_network)
    assert convert(reading, "greenroom").package.read().spec == spec


@pytest.mark.parametrize(
    ("keys", "severity", "line", "words"),
    [
        ("disallowedTools: Read(.env)", "needs", 3, "Read(.env)"),
        ("disallowedTools: runCommands", "needs", 3, "runCommands"),
        ("disallowedTools: Bassh", "error", 3, '"Bash"'),
        ("tools: Raed", "warning", 3, '"Read"'),
        ("tools: Bash(git:*", "error", 3, "bracket"),
        ("tools: [Read, Bash", "error", 4, "not valid YAML"),
        ("tools:\n\t- Read", "error", 4, "tab"),
        ("tools: 3", "error", 3, "text or a list"),
        ("tools: Read\ntools: Bash", "error", 4, "twice"),
        ("tools: Read\nallowed-tools: Bash", "needs", 4, "beside"),
        ("hooks: {PreToolUse: [x]}", "needs", 3, "hooks"),
        ("isolation: worktree", "needs", 3, "copy"),
        ("permissionMode: paln", "error", 3, '"plan"'),
        ("permissionMode: delegate", "needs", 3, "delegate"),
        ("tools: All tools except Bash, Write", "needs", 3, '"except"'),
        ("mode: plan", "needs", 3, "restriction"),
        ("access: read-only", "needs", 3, "restriction"),
        ("bash: false", "needs", 3, "restriction"),
        ("steps: 25", "needs", 3, "restriction"),
        ("authors: [Ada]", "warning", 3, "metadata"),
        (f"{BROKEN}Tools: Read", "needs", 4, "read as text"),
        pytest.param(f"x: [{'a,' * 3000}]", "error", 1, "3,000 values", id="huge"),
        ("mood: calm", "warning", 3, "metadata"),
        ("mcpServers: [slack]", "warning", 3, "slack"),
        ("mcpServers:\n  x: {type: ws, url: 'wss://example.com'}", "needs", 4, "transport"),
        ("mcpServers:\n  x: {command: run, args: ['${KEY}']}", "needs", 4, "KEY"),
        ("skills: refunds", "needs", 3, "SKILL.md"),
        (f"{BROKEN}More.\nmaxTurns: many", "error", 5, "number"),
        (f"{BROKEN}disalowedTools: Bash", "error", 4, "disallowedTools"),
        (f"{BROKEN}readonly: true", "needs", 4, "restriction"),
        (f"{BROKEN}  tools: Read", "needs", 4, "read as text"),
        (f"{BROKEN}\ttools: Read", "error", 4, "tab"),
        (f"{BROKEN}{EXAMPLE}", "needs", 6, "read as text"),
    ],
)
def test_a_problem_names_its_cause_and_line(keys, severity, line, words):
    problems = read(keys).problems
    assert any((p.severity, p.line) == (severity, line) and words in p.message for p in problems), problems


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("# Notes\n\n---\nText\n---\n", "no front matter"),
        ("---\nname: a\n\nBe brief.", "never ends"),
        ("---\nname: a\n---\n", "no prompt"),
        ("---\n- a\n---\nHello", "map"),
        (agent() + "\0", "not text"),
    ],
)
def test_a_file_that_is_no_agent_gets_one_error(source, words):
    (problem,) = read_agent(source, "a.md").problems
    assert problem.severity == "error"
    assert words in problem.message


def test_keys_are_mapped_however_the_file_was_saved():
    source = (
        f"---\nname: सहायक 5.1\n{BROKEN}{EXAMPLE}model: Opus\ntools: WebFetch(domain:example.com)\nmaxTurns: 4\n"
        "effort: high\ncolor: red\ninitialPrompt: Start: now\n---\nOne\n\n---\n\nTwo\n"
    )
    reading = read_agent(source, "a.md")
    spec = reading.runnable()
    assert (spec.name, spec.prompt, spec.metadata) == ("सहायक-5-1", "One\n\n---\n\nTwo", {"color": "red"})
    assert spec.description == f"Use when: asked.\n{EXAMPLE.strip()}"
    assert (spec.executor.model_tier, spec.executor.max_iterations, spec.executor.reasoning_effort) == (
        "deep",
        4,
        "high",
    )
    assert (spec.tools["web_fetch"].hosts, spec.suggestions[0].prompt) == (["example.com"], "Start: now")
    assert reading.translation.written == {"name": "सहायक 5.1", "model": "Opus"}
    assert read_agent("\ufeff\r\n" + source.replace("\n", "\r\n") + "\r\n", "a.md").spec == spec


@pytest.mark.parametrize(
    ("keys", "written"),
    [
        ("name: 007", {"name": "007"}),
        ("name: Reviewer: Pro", {"name": "Reviewer: Pro"}),
        ("name:a\nmodel:opus", {"name": "a", "model": "opus"}),
        ("name: a\ndescription: [Draft]\nmaxTurns: '5'\neffort: High\npermissionMode: Plan", {"name": "a"}),
        ("name: a\nmodel: [Claude Opus 4, GPT-5]", {"name": "a", "model": "Claude Opus 4"}),
    ],
)
def test_loosely_written_values_are_read_as_written(keys, written):
    reading = read_agent(f"---\n{keys}\n---\nHello.", "b.md")
    assert reading.runnable() and reading.translation.written == written


def test_a_tool_after_a_negation_is_not_given():
    assert read("tools: Read, no Write").spec.allowed_tools == [READ]


def test_a_plugins_agent_gets_only_what_it_asks_for():
    servers = {
        "orders": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/orders.py"], "env": {"KEY": "${KEY}"}},
        "other": {"type": "http", "url": "https://example.com/mcp"},
    }
    files = {
        ".claude-plugin/plugin.json": '{\n\t"name": "shop"\n}',
        ".mcp.json": json.dumps({"mcpServers": servers}),
        "orders.py": "print()",
        "skills/refunds/SKILL.md": SKILL,
        "skills/unasked/SKILL.md": SKILL,
        "agents/a.md": agent("tools: mcp__plugin_shop_orders__find\nskills: shop:refunds"),
        "agents/b.md": "---\nname: b\ntools: Read\n---\nRead.",
    }

    def opened(**more):
        return read_upload({name: text.encode() for name, text in (files | more).items()})

    asking, plain = opened()
    spec = asking.runnable()
    assert (spec.name, list(spec.tools), spec.tools["orders"].tools) == ("plugin-shop::a", ["orders"], ["find"])
    assert set(spec.files) == {"orders.py", "skills/refunds/SKILL.md"}
    assert asking.package.read().spec == convert(asking, "greenroom").package.read().spec == spec
    assert convert(asking, "markdown").package.read().runnable().files == spec.files
    assert (plain.runnable().tools, plain.spec.files) == ({}, {})
    assert opened(**{"hooks/hooks.json": '{"hooks": {"PreToolUse": []}}'})[1].blocking[0].severity == "needs"
    (problem,) = opened(**{".mcp.json": "{\n,"})[0].blocking
    assert (problem.file, problem.line) == (".mcp.json", 2)


async def test_only_a_search_that_was_asked_for_needs_a_service(catalog):
    def lacking(keys):
        return [each for each in needs(read(keys).spec, catalog, ServerSettings()) if each.severity != "warning"]

    assert not lacking("")
    assert lacking("tools: WebSearch")


@pytest.mark.parametrize(("keys", "tools"), [("tools: []", []), ("", EVERY[:-1])])
async def test_the_model_is_offered_just_its_tools(play, model, keys, tools):
    await play(agent(keys), "Hello.")
    assert set(offered(model)) == set(tools)


@pytest.mark.parametrize(("keys", "writes"), [("disallowedTools: Write, Edit", False), ("", True)])
async def test_a_read_only_agent_cannot_write(play, workspace, keys, writes):
    await play(agent(keys), calls(WRITE, path="a", content="x"), shell("touch b"), "Done.")
    assert [(workspace / name).exists() for name in "ab"] == [writes, writes]


async def test_a_pattern_is_not_a_whole_shell(play, workspace):
    refused = ["touch b", "echo a; touch b", "echo $(touch b)", "echo a > b", "echo a & touch b", "echo 'a", "echoes"]
    talk = await play(agent("tools: Bash(echo:*), Bash(wc -l)"), *map(shell, [*refused, "echo 'a;b' | wc -l"]), "Done.")
    assert talk.outcomes == [*["refused"] * len(refused), "ran"]
    assert not (workspace / "b").exists()


async def test_a_disallowed_command_is_refused(play, workspace):
    commands = ["touch rm", "rm rm", "true && /bin/rm rm", "bash -c 'rm rm'"]
    talk = await play(agent("disallowedTools: Bash(rm:*)"), *map(shell, commands), "Done.")
    assert talk.outcomes == ["ran", "refused", "refused", "refused"]
    assert (workspace / "rm").exists()


def test_a_mode_and_a_disallowed_tool_of_a_server_become_policies():
    keys = f"tools: Read, Edit, Bash, mcp__docs\ndisallowedTools: mcp__docs__drop\npermissionMode: acceptEdits\n{DOCS}"
    policies = [policy.factory_params for policy in read(keys).runnable().policies.values()]
    assert [(p["action"], p["on_tools"]) for p in policies] == [("deny", ["docs__drop"]), ("ask", [SHELL, "docs__*"])]


@pytest.mark.parametrize(
    ("keys", "restriction"),
    [
        ({}, False),
        ({"team": "data", "timers": True}, False),
        ({"os_env": {}, "allowed_tools": [READ]}, False),
        ({"os_env": {}}, True),
        ({"os_env": {"sandbox": {"write_paths": ["out"]}}, "allowed_tools": [WRITE]}, True),
        ({"executor": {"timeout_seconds": 5}}, True),
        ({"feature_flags": ["beta"]}, True),
        ({"policies": {"cap": {"handler": "cost_budget", "factory_params": {"max_cost_usd": 1}}}}, True),
    ],
)
def test_what_claude_code_cannot_restrict_is_a_lost_restriction(keys, restriction):
    reading = read_agent(agent_with(**keys))
    written = convert(reading, "markdown")
    assert any(loss.restriction for loss in written.losses) == restriction
    assert written.package.read().runnable().os_tool_names == reading.spec.os_tool_names


def test_a_key_that_was_typed_into_a_server_is_not_passed_on():
    server = {"type": "mcp", "url": "https://docs.example/mcp", "headers": {"Authorization": "Bearer typed-in"}}
    written = convert(read_agent(agent_with(tools={"docs": server})), "markdown")
    assert written.package.read().spec.tools["docs"].headers == {"Authorization": "${MCP_DOCS_AUTHORIZATION}"}
    assert any("MCP_DOCS_AUTHORIZATION" in loss.text for loss in written.losses)


def test_write_then_read_keeps_a_spec():
    names = [
        "Read",
        "Glob",
        "Grep",
        "Write",
        "Edit",
        "Bash(git:*)",
        "WebFetch(domain:a.example)",
        "WebSearch",
        "execute_python",
        "mcp__docs",
    ]
    texts = ["yes", "a: b # c", "one\n---\ntools: Bash", "C:\\new", '"quoted"', "日本語", "1.0", "* x"]
    for seed in range(100):
        pick = random.Random(seed)
        keys = {
            "description": pick.choice(texts),
            "tools": [name for name in names if pick.random() < 0.5],
            "disallowedTools": pick.choice(["", "Write, Edit", "Bash(git push:*)"]),
            "model": pick.choice(["haiku", "opus", "inherit", "claude-sonnet-4-5"]),
            "permissionMode": pick.choice([None, "default", "acceptEdits"]),
            "maxTurns": pick.randint(1, 50),
        }
        reading = read("\n".join([*(f"{key}: {json.dumps(value)}" for key, value in keys.items()), DOCS]))
        assert convert(reading, "markdown").package.read().spec == reading.runnable(), seed


def test_no_input_makes_the_reader_raise():
    keys = ["name", "description", "tools", "disallowedTools", "model", "mcpServers", "skills", "permissionMode", "x"]
    keys += ["effort", "initialPrompt", "hooks", "allowedTools", "  - a", "  url", "\ttools", "<<"]
    values = [
        "",
        "*",
        "[",
        "{a: {args: 1, tools: [1]}}",
        "[[1], null]",
        "Bash()",
        "a: b",
        "1",
        "true",
        "'",
        "|",
        "&a x",
    ]
    values += ["mcp__", "mcp__[__*", "<example>", "</example>", "{'': {url: x}}", "::", "{web_fetch: {url: x}}", "{}"]
    for seed in range(500):
        pick = random.Random(seed)
        lines = [f"{key}: {pick.choice(values)}" for key in pick.sample(keys, pick.randint(0, 4))]
        reading = read_agent("\n".join(["---", *lines, "---", "Hello"]), "a.md")
        assert reading.spec or reading.blocking, seed


@pytest.mark.parametrize(
    ("keys", "kept", "guarded"),
    [
        ("tools: Read, mcp__db__query", ["db__query"], {}),
        ("tools: mcp__db__query\npermissionMode: default", ["db__query"], {"ask": ["db__query"]}),
        ("disallowedTools: mcp__db__drop", ["db__query", "db__drop"], {"deny": ["db__drop"]}),
    ],
)
def test_what_it_says_of_a_server_holds_when_that_is_added_later(keys, kept, guarded):
    [problem] = (reading := read(keys)).problems
    assert problem.severity == "warning" and 'no MCP server "db"' in problem.message
    added = read_agent(add_server(json.dumps(reading.data), "db", {"type": "mcp", "url": "https://db.example.com/mcp"}))
    assert not added.problems and convert(reading, "markdown").package.read().data["allowed_tools"][-1][:4] == "db__"
    listed = added.spec.tools["db"].tools or ("query", "drop")
    assert [f"db__{tool}" for tool in listed if added.spec.allows("db", f"db__{tool}")] == kept
    verdicts = (policy.factory_params for policy in added.spec.policies.values())
    assert {each["action"]: each["on_tools"] for each in verdicts} == guarded


def test_a_refused_tool_stays_refused_when_a_server_that_was_not_listed_is_added():
    source = json.dumps(read("tools: Read\ndisallowedTools: mcp__db__drop").data)
    added = read_agent(add_server(source, "db", {"type": "mcp", "url": "https://db.example.com/mcp"}))
    assert not added.problems and added.spec.policies["disallowed_tools"].factory_params["on_tools"] == ["db__drop"]


def test_a_misspelt_server_takes_nothing_away_and_so_keeps_it_from_running():
    [problem] = read(f"{DOCS}\ntools: mcp__docs\ndisallowedTools: mcp__doc__erase").blocking
    assert 'Did you mean "docs"?' in problem.message
