import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.formats.convert import convert
from runtime.formats.written import yaml_of
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN
from tests.support.script import shell

HEAD = 'adl: "1.0"\nid: clerk\nsystemPrompt: File things.\n'
API = HEAD + "harness: {type: api}\n"
SKILL = "---\ndescription: Sorts mail.\n---\nSort by date.\n"
STEPS = HEAD + "orchestration:\n  type: workflow\n  steps:\n"
FULL = """\
adl: 1.0
id: clerk
name: Mail Clerk
version: 0.2.0
description: Files the mail.
harness: {type: claude-code, model: claude-haiku-4-5, sandbox: bubblewrap, permissions: interactive}
allowedHarnesses: [pi]
env: {MAIL_TOKEN: "${MAIL_TOKEN}"}
systemPrompt: File things.
promptSuggestions: [{title: Today, prompt: File today's mail.}]
toolApprovals: {policy: allowlist, tools: [Read, mcp__post__list*]}
hitl: {ttlSeconds: 90}
aiAssets:
  mcpServers: [{name: post, type: http, url: "https://post.example/mcp", headers: {Authorization: "Bearer ${POST}"}}]
  skills: [{name: sort, content: "---\\ndescription: Sorts mail.\\n---\\nSort by date.\\n"}]
  rules: [{name: tone, content: Be brief.}]
orchestration: {type: council, members: [{agent: pi}, {agent: codex}], quorum: 2, memberTimeout: 1m30s}
evals:
  - {name: sum, messages: [{role: user, content: "2+2?"}], expect: {type: exact, value: 4}, workingDir: box}
"""


def said(reading, severity):
    return " ".join(f"{p.path}: {p.message}" for p in reading.problems if p.severity == severity)


def test_text_that_looks_like_a_number_keeps_its_spelling():
    cases = "evals: [{name: 1.10, input: 007, disabled: no, expect: {type: exact, value: 007}}]\n"
    spec = read_agent(API + cases + "aiAssets: {mcpServers: [{name: a, command: serve, args: [3.10]}]}").runnable()
    (case,) = spec.evals
    assert (case.name, case.input, case.expect[0].value, spec.tools["a"].args) == ("1.10", "007", "007", ["3.10"])


def test_the_earliest_generations_servers_are_read():
    assert list(read_agent(API + "tools: {mcp: [{name: a, url: 'https://a.example'}]}").runnable().tools) == ["a"]


@pytest.mark.parametrize(
    "more",
    [
        "harness: {type: acme/coder}",
        "harness: {type: api, disableTools: yes}",
        "evals: [{name: a, input: Hi, expect: {type: '', value: ''}}]",
        "orchestration: {type: subAgents, members: [{agent: a}], sessionMode: ''}",
        "aiAssets: {mcpServers: [{name: a, ref: 'ext:b/c', env: {D: e}}]}",
        'aiAssets: {skills: [{name: a, content: "---\\nname: a\\n---\\nSort."}]}',
    ],
)
def test_what_nui_takes_is_valid(more):
    assert said(read_agent(HEAD + more), "error") == ""


def test_each_part_becomes_ours():
    reading = read_agent(FULL)
    spec = reading.spec
    assert (reading.format, spec.name, spec.metadata["name"]) == ("adl", "clerk", "Mail Clerk")
    assert (spec.executor.harness, spec.allowed_harnesses) == ("claude-sdk", ["claude-sdk", "pi"])
    assert spec.os_env.writable == ["."] and not spec.os_env.sandbox.allow_network
    assert spec.os_env.sandbox.env_passthrough == ["MAIL_TOKEN"] and spec.ask_timeout == 90
    assert spec.tools["post"].headers == {"Authorization": "Bearer ${POST}"}
    assert spec.skills == ["sort"] and spec.files == {"skills/sort/SKILL.md": SKILL}
    assert spec.system_prompt.endswith("tone: Be brief.") and spec.suggestions[0].title == "Today"
    assert (spec.evals[0].expect[0].value, spec.evals[0].working_dir) == ("4", "box")
    assert [p.path for p in reading.blocking] == ["orchestration"]
    assert reading.translation.written["sub_agents"] == ["pi", "codex"]


@pytest.mark.parametrize("to", ["greenroom", "adl"])
def test_it_reads_back_the_same(to):
    reading = read_agent(FULL)
    assert convert(reading, to).package.read().spec == reading.spec


def test_how_it_was_saved_makes_no_difference():
    assert read_agent("\ufeff---\r\n" + FULL.replace("\n", "\r\n") + "\r\n", "a.yml").spec == read_agent(FULL).spec


@pytest.mark.parametrize(
    ("source", "severity", "line", "says"),
    [
        ('adl: "1.0"\n', "error", 1, '"id" or a "name"'),
        (HEAD + "harness:\n  type: codx\n", "error", 5, 'Did you mean "codex"'),
        (HEAD + "harness:\n  type: remote\n  port: 1\n", "error", 4, '"host"'),
        (HEAD + "harness:\n  type: docker\n  image: --rm\n  containerPort: 1\n", "error", 6, "an image's name"),
        (HEAD + "harness:\n  sandbox: docker\n", "warning", 5, "not in a Docker container"),
        (HEAD + "harness:\n  sandbox: none\n", "warning", 5, "still runs in a sandbox"),
        (HEAD + "harness:\n  permissions: interactiv\n", "error", 5, 'Did you mean "interactive"'),
        (HEAD + "harness:\n  type: api\n  provider: ollama\n", "needs", 6, "may not be ollama's"),
        (HEAD + "toolAprovals: {policy: default}\n", "error", 4, 'Did you mean "toolApprovals"'),
        (HEAD + "toolApprovals:\n  policy: denylist\n", "error", 4, "needs a list"),
        (HEAD + "blockedPaths: [a]\n", "needs", 4, "may be a restriction"),
        (HEAD + "colour: red\n", "warning", 4, "kept as metadata"),
        (HEAD + "hitl:\n  mode: off\n  required: true\n", "error", 6, "interactive"),
        (HEAD + "constraints:\n  maxConcurrency: 5\n", "needs", 5, "5 at a time"),
        (HEAD + "constraints:\n  timeout: soon\n", "error", 5, "length of time"),
        (HEAD + "env:\n  HTTPS_PROXY: http://proxy.example\n", "needs", 5, "would not be set"),
        (HEAD + "env:\n  LOG_LEVEL: debug\n", "warning", 5, "is not set"),
        (HEAD + "aiAssets:\n  rules:\n  - {name: a, path: a.md}\n", "needs", 6, "would not be followed"),
        (HEAD + "aiAssets:\n  skills:\n  - {name: a, ref: a}\n", "needs", 6, "skills/a/SKILL.md"),
        (HEAD + "aiAssets:\n  skills:\n  - {name: a, ref: a, path: a}\n", "error", 6, "exactly one"),
        (HEAD + "aiAssets:\n  mcpServers:\n  - {name: a, url: 'https://${H}/'}\n", "needs", 6, "would not start"),
        (HEAD + "evals:\n- name: a\n  input: Hi\n  expect:\n    type: regex\n    value: (\n", "error", 9, "RE2"),
        (STEPS + "  - {name: a, dependsOn: [b]}\n  - {name: b, inputs: [{from: a.x}]}\n", "error", 7, "a → b → a"),
        (STEPS + "  - {name: draft}\n  - {name: b, dependsOn: [draf]}\n", "error", 8, 'Did you mean "draft"'),
        (STEPS + "  - {name: a}\n  - {name: a}\n", "error", 8, "Another step"),
        (STEPS + "  - {name: a, type: hitl}\n", "error", 7, '"hitl" block'),
        (STEPS + "  - {name: a, outputs: [{name: x}]}\n  - {name: b, inputs: [{from: a.y}]}\n", "warning", 8, '"y"'),
        (STEPS + "  - {name: a}\n  quorum: 2\n", "error", 8, 'no "quorum"'),
        (HEAD + "subAgents:\n- a\n- a\n", "error", 6, "member already"),
        (HEAD + "subAgents: [a]\nsteps: [{name: a}]\n", "error", 4, "not both"),
        (PLAIN + "orchestration:\n  type: workflow\n  steps:\n  - {name: a, dependson: []}\n", "error", 6, "dependsOn"),
    ],
)
def test_problems_name_their_line(source, severity, line, says):
    problems = read_agent(source).problems
    assert [(p.severity, p.line) for p in problems if says in p.message] == [(severity, line)], problems
    assert severity == "error" or all(p.severity != "error" for p in problems)


def test_the_earliest_generation_takes_the_newest_shape():
    steps = "steps:\n- {name: a, policy: react}\n"
    steps += (
        "- {name: b, dependsOn: [a], approval: required, approvalTimeout: 5m, tools: {mcp: [{name: m, command: m}]}}\n"
    )
    spec = read_agent(HEAD + "constraints: {timeout: 1h30m, retries: 0, maxTokens: 9}\n" + steps).spec
    assert (spec.executor.timeout_seconds, spec.executor.retry_on_error) == (5400, False)
    assert spec.executor.max_turn_tokens == 9
    _, gate, last = spec.orchestration["steps"]
    assert (gate["type"], gate["dependsOn"], last["dependsOn"]) == ("hitl", ["a"], ["a", gate["name"]])
    assert last["aiAssets"] == {"mcpServers": [{"name": "m", "command": "m"}]} and gate["hitl"]["timeout"] == "5m"


@pytest.mark.parametrize(
    ("allowed", "harness", "refused"),
    [
        ("pi", "pi", False),
        ("pi", "claude-code", False),
        ("pi", "codex", True),
        ("pi", "api", True),
        ("api", "api", False),
    ],
)
def test_an_override_keeps_to_the_allowed_harnesses(allowed, harness, refused):
    reading = read_agent(HEAD + f"allowedHarnesses: [{allowed}]\n", executor={"harness": harness})
    assert ("may run only on" in said(reading, "error")) == refused == (reading.spec is None)


def test_sub_agents_keep_to_the_allowed_harnesses():
    source = PLAIN + "allowed_harnesses: [api]\ntools:\n  b: {type: agent, prompt: Hi, executor: {harness: %s}}\n"
    assert not read_agent(source % "api").problems
    assert "tools.b.executor.harness: This agent may run only" in said(read_agent(source % "pi"), "error")


def test_a_key_in_the_file_is_not_used_or_copied():
    env = "env: {ANTHROPIC_BASE_URL: 'https://gw.example', ANTHROPIC_API_KEY: hunter2, GH_TOKEN: hunter2}\n"
    reading = read_agent(HEAD + "harness: {model: claude-haiku-4-5}\n" + env)
    auth = reading.spec.executor.auth
    assert (auth.api_key, auth.base_url) == ("${ANTHROPIC_API_KEY}", "https://gw.example")
    assert "hunter2" not in json.dumps([reading.data, reading.translation.mapped, said(reading, "warning")])


def test_only_the_skills_that_it_names_come_along():
    files = {
        "lib/sorting/SKILL.md": SKILL,
        "lib/sorting/a.txt": "A",
        "skills/other/SKILL.md": SKILL,
        "r.md": "Be kind.",
    }
    assets = "aiAssets: {skills: [{name: sort, path: ./lib/sorting}], rules: [{name: r, path: ./r.md}]}\n"
    spec = read_agent(API + assets, beside=Given(files)).runnable()
    assert sorted(spec.files) == ["skills/sort/SKILL.md", "skills/sort/a.txt"] and spec.rules[0].rule == "Be kind."
    assert read_agent(API, beside=Given(files)).runnable().files == {}


def on_api(source):
    return yaml_of(read_agent(source).data | {"executor": {"harness": "api"}})


@pytest.mark.parametrize(
    ("rest", "asks"),
    [
        ("", False),
        ("harness: {permissions: interactive}", True),
        ("harness: {permissions: interactive}\ntoolApprovals: {policy: all}", False),
        ("toolApprovals: {policy: denylist, tools: [bASH]}", True),
        ("toolApprovals: {policy: denylist, tools: ['Bash(rm:*)']}", True),
        ("toolApprovals: {policy: denylist, tools: [Write]}", False),
        ("toolApprovals: {policy: allowlist, tools: ['B*']}", False),
        ("toolApprovals: {policy: allowlist, tools: [Read, 'mcp__*', 'Bash(ls:*)']}", True),
        ("hitl: {approvals: [Bash]}", True),
    ],
)
async def test_approvals_ask_and_then_let_it_run(talk, model, workspace, rest, asks):
    model.will(shell("touch filed"))
    chat = talk(on_api(HEAD + rest))
    chat.start()
    if asks:
        question = await chat.wait_for("approval_requested")
        assert not (workspace / "filed").exists()
        chat.log.answer(question.id, True)
    await chat.running.ended
    assert (workspace / "filed").exists() and bool(chat.events("approval_requested")) == asks


@pytest.mark.parametrize(
    ("pattern", "ours"),
    [
        ("mcp__Post__Send", ["Post__Send"]),
        ("mcp__post", ["post__*"]),
        ("mcp__*", ["*__*"]),
        ("*_mail", ["*__*_mail"]),
        ("*delete*", ["*delete*__*", "*__*delete*"]),
        ("*", ["*"]),
    ],
)
def test_patterns_for_the_tools_of_servers(pattern, ours):
    spec = read_agent(HEAD + f"toolApprovals: {{policy: denylist, tools: ['{pattern}']}}").spec
    assert spec.policies["tool_approvals"].factory_params["on_tools"] == ours


@pytest.mark.parametrize(
    ("rest", "says", "restriction"),
    [
        ("policies: {cap: {handler: cost_budget, factory_params: {max_cost_usd: 1}}}", '"cap"', True),
        ("executor: {max_iterations: 3}", "max_iterations", True),
        ("executor: {harness: codex}\nos_env: {}", "from changing any file", True),
        ("tools: {a: {type: mcp, url: 'https://a.example', tools: [b]}}", "tools.a.tools", True),
        ("feature_flags: [beta]", "feature_flags", True),
        ("os_env: {}", "no file or shell tools", False),
        ("team: post", "team", False),
        ("evals: [{name: a, input: Hi, expect: {type: not_contains, value: b}}]", "not_contains", False),
    ],
)
def test_the_writer_lists_what_is_lost(rest, says, restriction):
    losses = convert(read_agent(PLAIN + rest), "adl").losses
    assert [loss.restriction for loss in losses if says in loss.text] == [restriction]


def test_the_writer_leaves_keys_out():
    auth = "executor: {model: gpt-5, auth: {type: api_key, api_key: hunter2}}\n"
    server = "tools: {a: {type: mcp, url: 'https://a.example', headers: {X-Api-Key: hunter2, X-Team: post}}}\n"
    written = convert(read_agent(PLAIN + auth + server), "adl")
    assert "hunter2" not in written.package.source
    assert written.package.read().spec.tools["a"].headers == {"X-Api-Key": "${MCP_A_X_API_KEY}", "X-Team": "post"}


TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from("\n:#'\" "), max_size=30).map(
    "a{}z".format
)
NAME = st.sampled_from(["on", "no", "1", "null", "почта", "a-b"])
CASE = {"input": TEXT, "expect": st.fixed_dictionaries({"type": st.sampled_from(["contains", "exact"]), "value": TEXT})}
AGENTS = st.fixed_dictionaries(
    {
        "name": NAME,
        "prompt": TEXT,
        "skills": st.just("none"),
        "executor": st.fixed_dictionaries(
            {"model": st.sampled_from(["anthropic/claude-haiku-4-5", "openai/gpt-5", "openai/meta/llama"])},
            optional={"auth": st.just({"type": "api_key", "api_key": "${K}", "base_url": "https://gw.example/v1"})},
        ),
    },
    optional={
        "description": TEXT,
        "allowed_tools": st.just([]),
        "ask_timeout": st.integers(1, 9999),
        "rules": st.lists(st.fixed_dictionaries({"id": NAME, "rule": TEXT}), unique_by=lambda rule: rule["id"]),
        "suggestions": st.lists(st.fixed_dictionaries({"title": TEXT, "prompt": TEXT}), max_size=2),
        "tools": st.dictionaries(NAME, st.just({"type": "mcp", "url": "https://a.example/mcp"})),
        "evals": st.lists(st.fixed_dictionaries({"name": NAME, **CASE}), unique_by=lambda case: case["name"]),
    },
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(AGENTS)
def test_what_is_written_reads_back_the_same(agent):
    reading = read_agent(yaml_of(agent))
    written = convert(reading, "adl")
    assert written.package.read().spec.model_dump() == reading.spec.model_dump() and not written.losses


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def test_no_value_anywhere_makes_it_raise():
    older = "constraints: {timeout: 1m}\nskill: a\n"
    older += "steps: [{name: a, approval: required, tools: {mcp: [{}]}, inputs: [{from: a}]}]"
    for source in (FULL, HEAD + older, HEAD + "subAgents: [a]"):
        data = read_agent(source).translation.origins[()].document.data
        for node, key in places(data):
            before = node[key]
            for node[key] in (None, "", "[*", -1, [[]], {"a": None}):
                if (reading := read_agent(json.dumps(data))).spec:
                    convert(reading, "adl")
            node[key] = before


@pytest.mark.parametrize("sandbox", ["", ", sandbox: docker", ", sandbox: none"])
def test_a_container_gets_the_workspace_and_its_secrets(sandbox):
    harness = f"harness: {{type: docker, image: 'a:1', containerPort: 80{sandbox}}}\n"
    reading = read_agent(HEAD + harness + "env: {MAIL_TOKEN: '${MAIL_TOKEN}'}\n")
    given = reading.runnable().os_env.sandbox
    assert (given.write_paths, given.env_passthrough, given.allow_network) == (["."], ["MAIL_TOKEN"], False)
    assert reading.problems == ()
    assert read_agent(convert(reading, "adl").package.source).runnable().os_env == reading.spec.os_env


@pytest.mark.parametrize(("tool", "blocks"), [("Bsah", True), ("search", False), ("mcp__Research__find", False)])
def test_only_a_slip_in_a_denylist_keeps_it_from_running(tool, blocks):
    servers = "aiAssets: {mcpServers: [{name: research, url: 'https://example.com/mcp'}]}\n" * (not blocks)
    source = f"adl: '1.0'\nid: a\ntoolApprovals: {{policy: denylist, tools: [{tool}]}}\n{servers}"
    assert bool(read_agent(source).blocking) == blocks
