"""The published schema agrees with the reader."""

import re

import pytest
from jsonschema import Draft7Validator

from runtime.spec import yaml_text
from runtime.spec.json_schema import agent_schema, agent_schema_text
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.manual import ROOT, examples

EXAMPLES = [*(path.read_text() for path in sorted(ROOT.glob("examples/*.yaml"))), *examples("yaml")]
BESIDE = Given({"r.yaml": 'version: "1.0"\nagent: a\nrules: []\n', "m.py": "def f():\n    return 1\n"})
PLAIN = "name: a\nprompt: Help.\n"
SCHEMA = agent_schema()


def faults(text):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(yaml_text.parse(text).data)]


def test_it_is_current_and_a_schema():
    Draft7Validator.check_schema(SCHEMA)
    assert (ROOT / "docs/agent.schema.json").read_text() == agent_schema_text(), "Run: make docs"


def test_every_key_of_an_agent_is_described():
    assert [key for key, field in SCHEMA["properties"].items() if not field.get("description")] == []


def test_it_accepts_every_example():
    assert len(EXAMPLES) > 10
    assert {text: found for text in EXAMPLES if (found := faults(text))} == {}


@pytest.mark.parametrize(
    "more",
    [
        "executor: anthropic/claude-sonnet-4-5",
        "description:",
        "rules: r.yaml",
        "rules: [{id: 1, rule: Be kind.}]",
        "tools: []",
        "tools: {again: self}",
        "tools: {f: {callable: m.f, input_schema: {type: object}}}",
        "tools: {s: {type: mcp, command: serve, args: [--port, 80], env: {DEBUG: true}}}",
        "tools: {web_fetch: {type: builtin}, b: {type: agent, prompt: Hi, tools: {web_fetch: inherit}}}",
        "tools: {b: {type: agent, prompt: Hi, os_env: inherit}}",
        "os_env: {sandbox: {type: null}}\nterminals: {t: {os_env: inherit}}",
        "params: {city: Oslo, days: 3, who: , full: {type: boolean}}",
        "policies: {p: {function: ask_on_os_tools}, q: {callable: detect_loop}}",
        "policies: {p: {function: {path: max_tool_calls_per_session, arguments: {limit: 3}}}}",
        "policies: {p: {handler: make_fixed_action_callable, factory_params: {action: DENY}}}",
        "policies: {p: {type: prompt, prompt: Deny insults., reason: Rude.}}",
        "evals: [{name: 1, input: 2, workingDir: data, expect: {type: contains, value: 4}}]",
    ],
)
def test_both_accept_a_short_spelling(more):
    assert read_agent(PLAIN + more, beside=BESIDE).spec
    assert faults(PLAIN + more) == []


@pytest.mark.parametrize(
    "more",
    [
        "descripton: x",
        "executor: {modle: x}",
        "os_env: {sandbox: {allow_netwrok: false}}",
        "os_env: {sandbox: {allow_network: 'false'}}",
        "allowed_tools:",
        "tools: {s: {type: mcp, comand: x}}",
        "tools: {s: {type: mpc, command: x}}",
        "tools: {s: {type: mcp, command: x, tools: }}",
        "tools: {s: inherti}",
        "tools: {f: {callable: m.f, timout: 1}}",
        "tools: {b: {type: agent, prompt: Hi, polices: {}}}",
        "params: {city: {defualt: x}}",
        "policies: {p: {on: [request]}}",
        "policies: {p: {handler: detect_loop, condtion: {}}}",
        "policies: {p: {handler: max_tool_calls_per_session, factory_params: {limt: 3}}}",
        "evals: [{name: a, input: b, expect: {type: contains, vlaue: c}}]",
    ],
)
def test_both_refuse_a_mistake(more):
    assert read_agent(PLAIN + more, beside=BESIDE).spec is None
    assert faults(PLAIN + more)


def test_a_name_may_be_in_any_script_in_an_editor_too():
    pattern = re.compile(SCHEMA["properties"]["name"]["pattern"], re.ASCII)
    assert pattern.search("помощник-2") and not pattern.search("two words")
