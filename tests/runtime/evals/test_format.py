import pytest

from runtime.spec.reader import read_agent
from tests.support.agents import ASKING, PLAIN
from tests.support.evals import case, expect, with_evals

BASE = ASKING + "tools: {helper: {type: agent, prompt: Help.}, shop: {type: mcp, command: shop, tools: [find]}}\n"
USER, ASSISTANT = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hi"}


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (case(expect("contians", "a")), 'Did you mean "contains"'),
        (case(expect("contains")), 'needs "value"'),
        (case(expect("contains", " ")), "blank"),
        (case(expect("contains", 1.5)), "in quotes"),
        (case(expect("contains", "a", tool="sys_os_shell")), 'does not use "tool"'),
        (case(expect("llm", criteria=" ")), "blank"),
        (case(expect("regex", "(a")), "not a regular expression"),
        (case(expect("regex", "a(?=b)")), "look-ahead"),
        (case(expect("json_schema", schema={"type": "text"})), "wrong at type"),
        (case(expect("json_schema", schema={"total": "integer"})), '"total" is no keyword'),
        (case(expect("json_schema", schema={"items": {"requried": ["a"]}})), '"requried" is no keyword'),
        (case(expect("json_schema", schema={"$ref": "other.json"})), "not inside it"),
        (case(expect("json_schema", schema={"patternProperties": {}})), "not supported"),
        (case(expect("tool_not_called", tool="sys_os_shel")), 'Did you mean "sys_os_shell"'),
        (case(expect("tool_not_called", tool="sys_os_?hell")), "no tool"),
        (case(expect("tool_not_called", tool="shop__fnid")), "no tool"),
        (case(expect("policy", verdict="ask", policy="aks")), 'Did you mean "ask"'),
        (case(expect("policy", verdict="ask", tool="helper")), "sub-agent"),
        (case(expect("file", path="../a")), "plain relative path"),
        (case(expect("cost", max_usd=-1)), "greater than or equal"),
        (case(expect=None), "blank"),
        (case(name=" "), "blank"),
        (case(name="a\0b"), "NUL"),
        (case(name="first"), "Another case"),
        (case(input=" "), "blank"),
        (case(input=None), 'either "input" or "messages"'),
        (case(input="Hi", messages=[USER]), 'either "input" or "messages"'),
        (case(messages=[USER, ASSISTANT]), "end on a user"),
        (case(timeout=0), "greater than 0"),
        (case(files={"/etc/a": "b"}), "plain relative path"),
        (case(stubs=[{"tool": "shpo", "result": ""}]), 'Did you mean "shop"'),
        (case(live_tools=["shpo"]), 'Did you mean "shop"'),
    ],
)
def test_a_case_that_could_mislead_makes_the_file_invalid(wrong, message):
    reading = read_agent(with_evals(case(name="first"), wrong, base=BASE))
    (problem,) = reading.problems
    assert reading.spec is None and problem.path.startswith("evals[1]") and message in problem.message


def test_every_field_and_a_rich_schema_are_read():
    schema = {"$defs": {"n": {"title": "N", "minimum": 0}}, "properties": {"total": {"$ref": "#/$defs/n"}}}
    tools = [expect("tool_called", tool=tool) for tool in ("*", "shop", "shop__find", "shop__*", "helper")]
    fields = {"description": "All.", "tags": ["a", 1], "timeout": 5, "working_dir": "a", "approvals": "allow"}
    source = with_evals(case(expect("json_schema", schema=schema), *tools, messages=[USER], **fields), base=BASE)
    assert read_agent(source).problems == ()


def test_a_file_from_windows_gives_the_same_cases():
    source = (
        PLAIN
        + "evals:\n  - name: 1\n    input: Hi\n    expect:\n      type: exact\n      value: |\n        a\n        b\n"
    )
    (read,) = read_agent("\ufeff" + source.replace("\n", "\r\n")).spec.evals
    assert (read.name, read.expect[0].value, read.timeout) == ("1", "a\nb\n", 120)


@pytest.mark.parametrize(
    ("dialect", "keyword", "known"),
    [
        ("http://json-schema.org/draft-07/schema#", "dependencies", True),
        ("http://json-schema.org/draft-07/schema#", "dependentRequired", False),
        ("https://json-schema.org/draft/2020-12/schema", "dependencies", False),
        ("https://json-schema.org/draft/2020-12/schema", "dependentRequired", True),
    ],
)
def test_a_keyword_of_another_dialect_would_check_nothing(dialect, keyword, known):
    schema = {"$schema": dialect, keyword: {"a": ["b"]}}
    assert bool(read_agent(with_evals(case(expect("json_schema", schema=schema)))).spec) == known


def test_taking_the_web_away_leaves_the_case_that_forbids_it_valid():
    assert read_agent(with_evals(case(expect("tool_not_called", tool="web_fetch")))).problems == ()
