import pytest

from runtime.formats.disk import read_path
from runtime.spec.reader import read_agent
from runtime.spec.skills import skills_of
from tests.support.own_files import agent_with, offered, problems_of, write_files
from tests.support.script import calls


def skill(description, body="Do it.", more=""):
    return f"---\nname: ignored\ndescription: {description}\n{more}---\n{body}\n"


FILES = {
    "skills/refunds/SKILL.md": skill("Handle a refund.", "Ask for the receipt.\n\n---\nThen pay."),
    "skills/refunds/forms/letter.txt": "Dear customer",
    "skills/writing/haiku/SKILL.md": skill("Write a haiku.", "Count syllables."),
}


async def test_a_skill_is_listed_and_its_body_comes_on_demand(play, model):
    def read(path):
        return calls("read_skill_file", skill_name="refunds", path=path)

    steps = calls("load_skill", name="refunds"), read("forms/letter.txt"), read("../writing/haiku/SKILL.md")
    conversation = await play(agent_with(FILES), *steps, calls("load_skill", name="poems"))
    assert "- haiku: Write a haiku.\n- refunds: Handle a refund." in offered(model)["load_skill"]["description"]
    assert "receipt" not in str(model.requests[0]) and "syllables" not in model.sent()
    assert conversation.outcomes == ["ran", "ran", "failed", "refused"]
    body, letter, *_ = (result.output for result in conversation.results)
    assert body.startswith("Ask for the receipt.\n\n---\nThen pay.") and "forms/letter.txt" in body
    assert letter == "Dear customer"


@pytest.mark.parametrize(
    ("files", "wanted", "tools"),
    [({}, "all", []), (FILES, "none", []), (FILES, [], []), (FILES, ["haiku"], ["load_skill"])],
)
async def test_only_the_tools_and_skills_that_are_wanted_are_offered(play, model, files, wanted, tools):
    conversation = await play(agent_with(files, skills=wanted), calls("load_skill", name="refunds"))
    assert list(offered(model)) == tools
    assert conversation.outcomes == ["refused"] and "receipt" not in model.sent()


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("\ufeff" + skill("Plain.").replace("\n", "\r\n"), "Plain."),
        (skill("Use when: asked"), "Use when: asked"),
        (skill("Use when: asked,\n  or: told"), "Use when: asked, or: told"),
        (skill('"Quoted: yes"', more="user-invocable: true\n"), "Quoted: yes"),
        (skill(">\n  Two\n  lines."), "Two lines."),
    ],
)
def test_front_matter_is_read_as_people_write_it(text, description):
    found = skills_of(read_agent(agent_with()).spec, {"skills/one/SKILL.md": text})
    assert (found["one"].description, found["one"].body) == (description, "Do it.")


def test_only_wanted_text_files_beside_the_agent_join_it(tmp_path):
    beside = FILES | {"skills/refunds/logo.png": b"\x89\xff", "agent.yaml": agent_with(skills=["refunds"])}
    (reading,) = read_path(write_files(tmp_path, beside))
    assert sorted(reading.runnable().files) == ["skills/refunds/SKILL.md", "skills/refunds/forms/letter.txt"]
    assert [(p.severity, "logo.png" in p.message) for p in reading.problems] == [("warning", True)]


@pytest.mark.parametrize(
    ("files", "wanted", "severity", "words"),
    [
        (FILES, ["refund"], "needs", 'Did you mean "refunds"?'),
        ({"skills/a/b/c/SKILL.md": skill("Deep.")}, ["c"], "needs", "skills/c/SKILL.md"),
        ({"skills/a/SKILL.md": "No front matter."}, ["a"], "error", "description"),
        ({"skills/a/SKILL.md": "No front matter."}, "all", "warning", "cannot be loaded"),
        ({"skills/a/SKILL.md": skill("x" * 1025)}, ["a"], "error", "1,024"),
        ({"skills/a/SKILL.md": skill("A.", more="tags: a: b\n")}, ["a"], "error", "SKILL.md, line 4"),
        ({"skills/a/SKILL.md": skill("A.", more="allowed-tools: Read\n")}, "all", "warning", "no effect"),
        (FILES | {"skills/haiku/SKILL.md": skill("Again.")}, "all", "error", "same name"),
    ],
)
def test_validation_names_what_is_wrong_with_a_skill(files, wanted, severity, words):
    [problem] = problems_of(agent_with(files, skills=wanted))
    assert problem[0] == severity and words in problem[2]
