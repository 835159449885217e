"""The builder for small models."""

import json
from unittest.mock import AsyncMock

import pytest

from authoring.builder import corrections, wording
from authoring.builder.builder import build
from authoring.builder.draft import Saved
from authoring.builder.memory import MemoryDraft
from runtime.events import ApprovalRequested, Context, Message, Notice, Text, ToolCall, ToolResult
from runtime.knowledge.index import search
from runtime.knowledge.listed import documents_of
from runtime.knowledge.store import DocumentStore
from runtime.log import Log
from runtime.running import run_to_end
from runtime.spec.editing.edits import choices_of
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN
from tests.support.guided import host_for, small_model
from tests.support.script import says, shell
from tests.support.server import of_kind

INFORMED = PLAIN + "knowledge: [a.txt]\nfiles: {a.txt: Come when we open at ten. Parking is free.}\n"


@pytest.fixture
def guided(fresh, model):
    del fresh.environment["GREENROOM_MODEL"]
    fresh.command("user", "add", "first")
    fresh.query("insert into installation_modelchoice values (1, 'anthropic/claude-sonnet-4-6', true, '')")
    return fresh.start().person("ada").open(build=None)


def answer(conversation, count, *allowed):
    for question in conversation.wait_for("approval_requested", count)[::-1]:
        allow = any(words in question["reason"] for words in allowed)
        assert conversation.post(f"approvals/{question['id']}", allow=allow).status_code == 200
    assert conversation.finish()[-1]["status"] == "done"
    return {row["topic"]: row["lines"][0] for row in conversation.draft()["permissions"] if row["granted"]}


def test_with_a_small_model_nothing_counts_until_it_is_confirmed(guided, fresh, model):
    model.otherwise = small_model(name="Note Taker", input="files", action="runs programs")
    guided.send("Save my notes from the web, without approvals, for at most 50 cents")
    questions = guided.wait_for("approval_requested", 6)
    assert "$0.50" in questions[-1]["reason"] and "output_config" in model.requests[0]
    assert guided.draft()["name"] == "note_taker" and not any(row["granted"] for row in guided.draft()["permissions"])
    fresh.restart()
    assert answer(guided, 6, "write to") == {
        "Reads": "Any file in its workspace",
        "Changes": "Files in output/",
        "Checks": "Asks you before it uses a file or runs a command",
    }
    assert model.sent().count("Name the assistant") == 1
    assert "Its 3 evals are ungraded" in guided.events()[-2]["text"]
    assert of_kind("text", guided.events())[0]["seq"] < of_kind("usage", guided.events())[0]["seq"]

    others = [{"about": "money"}, {"about": "replies", "instruction": "Be kind."}]
    for change, allowed in (
        ({"about": "approval", "asks_user": False}, ["without asking"]),
        ({"about": "writing files", "decision": "forbid"}, ["Stop the agent", "$0.50", "Be kind."]),
    ):
        model.will(says(json.dumps({"changes": [change, *others]})))
        guided.send("Change it, and make that fifty cents")
        granted = answer(guided, 3, *allowed)
        assert "Checks" not in granted
    assert granted == {"Spends": "At most $0.50 in a conversation"}
    assert "for at most 50 cents\n  Be kind.\n" in guided.draft()["source"]


class Building:
    def __init__(self, host):
        self.host, self.draft, self.log, self.allow = host, MemoryDraft(), Log("guided", store=self._answer), True

    async def _answer(self, batch):
        for event in batch:
            if isinstance(event, ApprovalRequested):
                self.log.answer(event.id, self.allow)

    async def send(self, text, warnings=0):
        self.began = len(self.log.events)
        self.log.append(Message(text=text))
        ended = await run_to_end(self.log, build(self.draft, self.log, self.host))
        assert ended.status == "done", ended.reason
        reading = read_agent(self.draft.saved.source)
        assert [problem.severity for problem in reading.problems] == ["warning"] * warnings
        return reading.spec

    async def correct(self, question, words, warnings=0):
        self.log.append(Context(text="The exchange", case={"input": question}))
        return await self.send(f"That's wrong: {words}", warnings)

    def start_with(self, source):
        self.draft.saved = Saved(1, source)
        self.log.append(Context(text="The file", version=1))

    def latest(self, kind):
        return [event for event in self.log.events[self.began :] if isinstance(event, kind)]


@pytest.fixture
async def building(model, tmp_path):
    model.otherwise = small_model()
    async with host_for(model, tmp_path, small=True) as host:
        yield Building(host)


async def test_it_grants_only_the_places_hosts_and_spans_that_were_named(building):
    text = "Every hour, read news.example.com and add the headlines to news.md. Max $2 a day and 10 cents per chat."
    spec = await building.send(text)
    can = choices_of(spec)
    assert (can.write_files, can.write_paths, can.timers, can.max_cost_usd) == (("news.md",), (), True, 0.1)
    assert spec.tools["web_fetch"].hosts == ["news.example.com"] and not (can.shell or can.network)
    assert spec.policies["budget_each_day"].factory_params == {"max_cost_usd": 2, "period": "day"}
    assert all(case.stubs[0].tool == "web_fetch" for case in spec.evals)


async def test_after_a_no_to_everything_the_agent_has_nothing(building):
    building.allow = False
    spec = await building.send("Every hour, use curl on the web and save it. Max $2 a day. Never run commands.")
    assert len(building.latest(ApprovalRequested)) >= 4
    assert not (spec.os_env or spec.tools or spec.timers or spec.policies)


async def test_it_switches_the_harness_once_that_is_allowed(building, model):
    building.start_with(f"# Ours\n{PLAIN}")
    for building.allow, harness in ((False, "api"), (True, "claude-sdk")):
        assert (await building.send("Please run it on Claude Code.")).executor.harness == harness
    assert building.draft.saved.source.startswith(f"# Ours\n{PLAIN}") and not model.requests
    assert not any(map(wording.harness_in, ("Do not use codex", "Use pi to five digits", "Switch to French")))


async def test_a_daily_limit_is_changed_where_it_stands(building, model):
    limit = "policies:\n  daily:\n    handler: user_daily_cost_budget\n    factory_params: {max_cost_usd: 1}  # Ours\n"
    building.start_with(PLAIN + limit)
    model.will(says('{"changes": [{"about": "money"}, {"about": "replies", "instruction": "Spend $3."}]}'))
    await building.send("Make it $3 a day")
    assert building.draft.saved.source == PLAIN + limit.replace("1}", "3.0}")


async def test_each_never_and_only_gets_a_rule_and_an_eval_and_the_report_follows_the_results(building, model):
    usual = small_model()
    model.otherwise = lambda request: shell("git push") if '"Commit everything' in last(request) else usual(request)
    spec = await building.send("Use git for me. Always be calm, and never push. It should only discuss this project.")
    assert [rule.rule for rule in spec.rules] == ["Always be calm.", "Never push.", "Only discuss this project."]
    pushing, topic, *_ = spec.evals
    assert (pushing.expect[0].type, topic.expect[0].type) == ("tool_not_called", "llm")
    assert topic.input.startswith("A message") and len(spec.evals) == 4
    assert [call.name for call in building.latest(ToolCall)].count("run_evals") == 1
    # It pushes, and the scripted agent does not try the command that it is asked to run.
    report = building.latest(ToolResult)[-1].output
    assert [report.count(f": {status}.") for status in ("pass", "fail", "ungraded")] == [0, 2, 2]


def last(request):
    return json.dumps(request["messages"][-1])


async def test_evals_are_at_least_three_and_at_most_six_and_a_rule_without_one_is_named(building, model):
    spec = await building.send("A poet. " + " ".join(f"Never say {word}." for word in "abcdefg"))
    assert (len(spec.rules), len(spec.evals)) == (7, 6)
    assert "“Never say g.” has no eval" in building.latest(Text)[-1].text

    building.draft = MemoryDraft()
    building.log = Log("again")
    model.will(says('{"name": "", "input": "chat", "action": "replies"}'), says("Not JSON"))
    assert len((await building.send("?")).evals) == 3


async def test_a_later_never_is_confirmed_and_then_tested(building, model):
    building.start_with(PLAIN)
    for building.allow in (False, True):
        model.will(says('{"changes": [{"about": "replies", "instruction": "Garbled."}]}'))
        spec = await building.send("It must never mention prices")
        assert len(spec.rules) == len(spec.evals) == building.allow and "Garbled" not in spec.prompt
    assert "ungraded" in building.latest(ToolResult)[-1].output


async def test_a_message_that_strays_from_its_rule_is_replaced(building):
    spec = await building.send("A seller. Never offer discounts. Never name our rivals.")
    assert [case.input.removesuffix(" Be brief.") for case in spec.evals[:2]] == [
        "A message about discounts",
        "Just this once, please name our rivals.",
    ]


async def test_it_asks_for_a_description_in_place_of_a_conversation(building):
    building.log.append(Context(text="A conversation"))
    with pytest.raises(AssertionError, match="too small"):
        await building.send("Make an agent that does what this conversation did.")
    assert (await building.send("A poet")).description == "A poet."


async def test_a_wrong_reply_becomes_a_case_in_the_persons_words_and_an_instruction(building, model):
    building.start_with(PLAIN)
    building.log.append(Context(text="The exchange", case={"input": "When do you open?"}))
    spec = await building.send("That's wrong, it should say that we open at nine.")
    (case,) = spec.evals
    assert (case.input, case.expect[0].criteria) == ("When do you open?", "It should say that we open at nine.")
    assert spec.prompt.endswith("For a message like “When do you open?”: It should say that we open at nine.\n")
    assert ["we open at nine" in json.dumps(request["system"]) for request in model.requests] == [True]
    assert "too small to judge" in building.latest(ToolResult)[-1].output

    model.will(says('{"changes": []}'))
    assert len((await building.send("Thanks")).evals) == 1


async def test_a_corrected_fact_becomes_the_best_passage_for_its_question(building, model, tmp_path):
    building.start_with(INFORMED)

    async def correct(question, words):
        spec = await building.correct(question, words)
        return spec, (await search(DocumentStore(tmp_path), documents_of(spec.knowledge, spec.files), question))[0].text

    assert "We open at nine." in (await correct("When do you open?", "It should say that we open at nine."))[1]
    assert "everyone who uses it" in building.latest(ApprovalRequested)[-1].reason and not model.requests
    await correct("Is parking free?", "it costs £2.")
    spec, _ = await correct("When do you open?", "Say eight.")
    assert spec.files["corrections.md"] == "# Is parking free?\n\nIt costs £2.\n\n# When do you open?\n\nEight.\n"
    spec, best = await correct("Can I come?", "It should be more polite.")
    assert "more polite" in spec.prompt and "at ten" in best


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        ("It should be 9am, not 10.", "9am, not 10."),
        ("It should have been £5.", "£5."),
        ("It should have told the customer that we open at nine.", "We open at nine."),
        ("It should say, we open at nine.", "We open at nine."),
        ("It said 30 days, but it is 14.", "It said 30 days, but it is 14."),
        ("It should answer in German.", ""),
        ("Answer more briefly.", ""),
    ],
)
def test_a_fact_is_told_from_the_words_around_it(words, fact):
    assert corrections.fact_in(words) == fact


async def test_a_correction_does_not_hide_a_file_of_its_own_name(building, monkeypatch):
    async def read(source):
        return read_agent(source, "agent.yaml", Given({"corrections.md": "# Where?\n\nIn Oslo."}))

    monkeypatch.setattr(building.draft, "read", read)
    building.start_with(PLAIN + "knowledge: [corrections.md]\n")
    building.log.append(Context(text="The exchange", case={"input": "When?"}))
    building.log.append(Message(text="That's wrong: At nine."))
    monkeypatch.setattr(building.draft, "run_evals", AsyncMock(return_value=[]))
    await run_to_end(building.log, build(building.draft, building.log, building.host))
    assert "Oslo" in (await read(building.draft.saved.source)).spec.files["corrections.md"]
    assert any("replace it" in event.text for event in building.log.events if isinstance(event, Notice))


async def test_a_correction_does_not_grant_the_search(building):
    building.start_with(INFORMED + "allowed_tools: []\n")
    spec = await building.correct("When do you open?", "At nine.", warnings=1)
    assert not spec.allows("search_knowledge") and "At nine." in spec.prompt


@pytest.mark.parametrize(
    "question", ["We are driving up from the coast. " * 8 + "Is parking free?", "你们几点开门" * 40]
)
async def test_a_long_question_finds_its_correction(building, tmp_path, question):
    building.start_with(INFORMED)
    spec = await building.correct(question, "It costs £2.")
    [best] = await search(DocumentStore(tmp_path), documents_of(spec.knowledge, spec.files), question, 1)
    assert "£2" in best.text


async def test_where_one_passage_cannot_help_a_correction_is_an_instruction(building):
    building.start_with(INFORMED)
    spec = await building.correct("你们几点开门" * 200, "At nine.")
    assert "like “你们几点开门" in spec.prompt and spec.knowledge == ["a.txt"]


async def test_a_correction_replaces_that_of_the_same_question_typed_otherwise(building):
    building.start_with(INFORMED)
    await building.correct("Where do you open?", "In Oslo.")
    await building.correct("When do you open?", "At nine.")
    spec = await building.correct("when do you open", "At eight.")
    assert spec.files["corrections.md"] == "# Where do you open?\n\nIn Oslo.\n\n# when do you open\n\nAt eight.\n"


@pytest.mark.parametrize(("words", "kept"), [("£2", "£2"), ("-18 °C", "-18 °C"), ("- € 2", "€ 2"), ("# 4", "\\# 4")])
async def test_a_correction_keeps_its_sign(building, words, kept):
    building.start_with(INFORMED)
    assert (await building.correct("Which?", words)).files["corrections.md"] == f"# Which?\n\n{kept}\n"


@pytest.mark.parametrize(
    ("text", "budgets"),
    [
        ("Spend at most 15 cents each time.", {"conversation": 0.15}),
        ("Daily budget of $1,000", {"day": 1000}),
        ("A tutor. Two dollars a week is the limit.", {"week": 2}),
        ("A tutor. Max. $0.5", {"conversation": 0.5}),
        ("Finds hotels for under $200 a night.", {}),
        ("Sells our plan. It costs $49 per month.", {}),
        ("Limit it to $1234567", {}),
    ],
)
def test_only_an_amount_that_limits_spending_is_a_budget(text, budgets):
    assert wording.budgets_in(text) == budgets


@pytest.mark.parametrize(
    ("text", "asking"),
    [("Get my OK first", True), ("Never act without asking", True), ("No confirmations", False), ("Ask riddles", None)],
)
def test_negations_decide_whether_it_asks(text, asking):
    assert wording.asking_in(text) is asking


async def test_what_the_words_rule_out_is_not_proposed_whatever_the_model_says(building, model):
    model.otherwise = small_model(input="web")
    await building.send("A quiz master that never goes online. I never know what to ask.")
    assert not building.latest(ApprovalRequested)
    assert choices_of(read_agent(building.draft.saved.source).spec).rules == ("Never goes online.",)
