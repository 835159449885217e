import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.formats.collection import read_upload
from runtime.formats.convert import convert
from runtime.formats.disk import read_path
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent

DEFS = """\
from team.schema import AgentConfig

open({marker!r}, "w")
AGENT_DEFS = {{
    "é": AgentConfig(
        "profiler", "data", "You profile " "tables, " + "briefly.", ["Read"], "fast",
        rules_path="config/agent_rules/profiler.yaml",
    ),
    "b": AgentConfig(
        name="trainer", team="training", role="You train.", max_iterations=9, model_override=None,
        tools=["execute_python",
               "launch_job"],
    ),
}}
"""
RULES = 'version: "1.0"\nagent: profiler\nrules:\n- {id: R1, rule: Count rows.}\n- {id: R2, rule: Ask., priority: 2}\n'
YAML = "name: profiler\nteam: data\nrole: You profile.\ntools: []\n"
CALL = "AgentConfig(\n    name='a', team='data', tools=[],\n    role=%s,\n)\n"


@pytest.mark.parametrize("folder", [".", "config"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_each_call_is_an_agent_and_nothing_runs(tmp_path, folder, newline):
    (tmp_path / "config/agent_rules").mkdir(parents=True)
    (tmp_path / "config/agent_rules/profiler.yaml").write_text(RULES)
    (tmp_path / folder / "defs.py").write_text("\ufeff" + DEFS.format(marker=str(tmp_path / "ran")), newline=newline)
    profiler, trainer = read_path(tmp_path / folder / "defs.py")
    spec = profiler.runnable()
    assert spec.system_prompt == "You profile tables, briefly.\n\nOperational rules:\nR2: Ask.\nR1: Count rows."
    limits = spec.executor
    assert (limits.model_tier, limits.max_iterations, limits.timeout_seconds, limits.temperature) == (
        "fast",
        5,
        600,
        0.3,
    )
    assert spec.os_tool_names == ["sys_os_read"] and spec.team == "data"
    assert (trainer.spec.executor.max_iterations, trainer.spec.allowed_tools) == (9, ["execute_python"])
    assert [(p.severity, p.line) for p in trainer.problems if "launch_job" in p.message] == [("needs", 12)]
    assert not (tmp_path / "ran").exists()
    ours = convert(profiler, "greenroom").package
    assert read_agent(ours.source, beside=Given(ours.files)).spec == spec


def test_pasted_python_is_split_and_one_bad_call_spoils_no_other():
    good, bad = read_upload({"agent.yaml": (CALL % "'Hi'" + CALL % "ROLE").encode()})
    assert good.runnable().prompt == "Hi" and [p.line for p in bad.problems] == [7]


@pytest.mark.parametrize(
    ("source", "line", "says"),
    [
        (CALL % "make()", 3, "not run"),
        (CALL % "f'{x}'", 3, "not run"),
        (CALL % "'a' * 9", 3, "not run"),
        (CALL % "'\\ud800'", 3, "not run"),
        (CALL % f"0x{'f' * 5000}", 3, "not run"),
        (CALL % "'a', **more", 3, "not expanded"),
        (CALL % "'a', name='b'", 3, "twice"),
        (CALL % "'a', max_iteration=3", 3, 'Did you mean "max_iterations"'),
        (CALL % "'a', model_tier='huge'", 3, "not known"),
        (CALL % "'a', temperature=-1", 3, "greater than"),
        (CALL % "'a\0'", 3, "not text"),
        (CALL % "'a", 3, "not valid Python"),
        (CALL % ("(" * 5000), 3, "not valid Python"),
        (CALL % ("-" * 100_000 + "1"), 1, "too deeply"),
        (CALL % ("'a'+" * 100_000 + "'a'"), 1, "too deeply"),
        ("\nAgentConfig('a', 'data', 'Hi')", 2, '"tools" is missing'),
        ("print(1)", 1, "no AgentConfig"),
        (CALL % "'a'" * 2, 5, "holds 2 agents"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_errors_name_their_line(source, line, says):
    reading = read_agent(source, "defs.py")
    assert [(p.severity, p.line) for p in reading.problems if says in p.message] == [("error", line)], reading.problems
    assert reading.spec is None


def test_the_same_fields_as_yaml():
    spec = read_agent(YAML + "system_prompt_override: Be exact.\nfeature_flags: [beta]\n").runnable()
    assert (spec.description, spec.prompt, spec.allowed_tools) == ("You profile.", "Be exact.", [])
    assert spec.feature_flags == ["beta"] and spec.os_env is None


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"r.yaml": RULES}, []),
        ({}, [("needs", "agent.yaml", 5)]),
        ({"r.yaml": RULES.replace("profiler", "other")}, [("error", "agent.yaml", 5)]),
        ({"r.yaml": RULES.replace("R2", "R1")}, [("error", "r.yaml", 5)]),
    ],
)
def test_its_rules_file_is_checked(files, found):
    reading = read_agent(YAML + "rules_path: r.yaml\n", beside=Given(files))
    assert [(p.severity, p.file, p.line) for p in reading.problems] == found


def test_a_rules_file_alone():
    reading = read_agent(RULES)
    assert [rule.id for rule in reading.runnable().rules] == ["R1", "R2"]
    assert "only these rules" in reading.problems[0].message
    assert [p.line for p in read_agent(RULES.replace("rule: Ask.", "category: ops")).blocking] == [5]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")).map("a{}".format), st.integers(1, 99))
def test_what_python_writes_is_read_and_converted_the_same(role, most):
    reading = read_agent(CALL % f"{role!r}, max_iterations={most}", "defs.py")
    assert (reading.spec.prompt, reading.spec.executor.max_iterations) == (role, most)
    assert read_agent(convert(reading, "greenroom").package.source).spec == reading.spec
