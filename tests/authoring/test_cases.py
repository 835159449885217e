import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string

from authoring.agents import drafts
from authoring.agents.models import Role
from authoring.cases.exchange import Exchange
from authoring.cases.spreadsheet import LARGEST, read_sheet
from authoring.conversations.records import store_events
from authoring.conversations.starting import start_talking
from authoring.conversations.tool_rows import shown_arguments
from authoring.refusals import Refused
from runtime import events
from runtime.evals.stage import Stage
from runtime.policies.witness import Witness
from runtime.spec.editing.eval_edits import append_cases, cases_in
from runtime.spec.evals import EvalCase
from runtime.spec.reader import read_agent
from tests.support.agents import WORKER

KEY = "ghp_" + "a1B2" * 9
SUITE = (
    WORKER
    + """params:
  shop: {type: string, default: Oslo}
evals:
  # the first
  - name: 'greets'
    input: Hi  # short
    tags: [a, 2]
    expect: {type: contains, value: 42}
  - name: reads
    messages: [{role: user, content: Read}]
    stubs: [{tool: sys_os_read, result: x}]
"""
)


@pytest.fixture
def agent(owner):
    return drafts.create(owner, SUITE, "agent.yaml", {})


def source_of(agent):
    agent.refresh_from_db()
    return agent.draft.source


@pytest.fixture
def tab(owners, agent):
    return owners.get(f"/agents/{agent.id}/cases").json()


@pytest.fixture
def post(owners, agent):
    def post(**work):
        work = {"source": SUITE, "version": 1, "save": True} | work
        return owners.post(f"/agents/{agent.id}/cases", work, content_type="application/json")

    return post


def new_case(name, **fields):
    return {"index": None, "fields": {"name": name, "input": "Yo", **fields}}


def test_the_form_changes_only_what_was_typed(tab, post, agent):
    assert tab["cases"][1]["kept"] == ['The person says "Read".']
    tab["cases"][0]["fields"]["input"] = "Hello"
    tab["cases"][1]["fields"] |= {"disabled": "true", "timeout": "30"}
    assert post(changed=tab["cases"]).status_code == 200
    assert source_of(agent) == SUITE.replace("Hi ", "Hello ") + "    timeout: 30\n    disabled: true\n"


def test_the_form_adds_changes_and_removes_stubs(tab, post, agent):
    greets, reads = tab["cases"]
    typed = {"tool": "sys_os_read", "arguments": "path: a", "is_error": "true"}
    greets["stubs"].append({"index": None, "fields": typed})
    reads["stubs"][0]["fields"]["result"] = "007"
    answer = post(changed=[greets, reads]).json()
    assert [case["stubs"] for case in cases_in(source_of(agent))] == [
        [{"tool": "sys_os_read", "arguments": {"path": "a"}, "is_error": True, "result": ""}],
        [{"tool": "sys_os_read", "result": "007"}],
    ]
    post(source=source_of(agent), version=2, changed=[answer["cases"][0] | {"stubs": []}])
    assert source_of(agent) == SUITE.replace("result: x", 'result: "007"')


@pytest.mark.parametrize(
    ("key", "kind", "field"), [("stubs", "tool: sys_os_read", "result"), ("expect", "type: contains", "value")]
)
def test_an_item_keeps_its_comments_when_the_one_before_it_goes(owners, post, agent, key, kind, field):
    first = f"      - {kind}  # the first\n        {field}: x\n"
    second = f"      - {kind}  # the second\n        {field}: old\n"
    head = f"{WORKER}evals:\n  - name: it\n    input: Hi\n    {key}:\n"
    drafts.save(agent, agent.owner, head + first + second, 1, "By hand")
    [case] = owners.get(f"/agents/{agent.id}/cases").json()["cases"]
    del case[key][0]
    case[key][0]["fields"][field] = "new"
    post(source=source_of(agent), version=2, changed=[case])
    assert source_of(agent) == head + second.replace("old", "new")


def test_another_grader_drops_the_keys_of_the_last(tab, post, agent):
    tab["cases"][0]["expect"][0]["fields"] |= {"type": "cost", "max_usd": ".05"}
    post(changed=tab["cases"][:1], removed=[1])
    assert [case["expect"] for case in cases_in(source_of(agent))] == [{"type": "cost", "max_usd": 0.05}]


def test_what_was_typed_for_another_grader_does_not_block_the_save(tab, post, agent):
    tab["cases"][0]["expect"][0]["fields"] |= {"criteria": "Typed, and then hidden again", "value": "Yo"}
    assert post(changed=tab["cases"][:1]).status_code == 200
    assert source_of(agent) == SUITE.replace("42", '"Yo"')


def test_a_mistake_is_not_saved_and_not_lost(post, agent):
    answer = post(changed=[new_case("slow", timeout="soon")])
    assert (answer.status_code, source_of(agent)) == (422, SUITE)
    assert answer.json()["cases"][2]["fields"]["timeout"] == "soon"
    assert "evals[2].timeout" in [problem["path"] for problem in answer.json()["problems"]]


@pytest.mark.parametrize(
    "work",
    [
        {"removed": [7]},
        {"version": "x"},
        {"source": "a: [", "removed": [0]},
        {"source": "evals: [3]", "changed": [{"index": 0, "fields": {}}]},
        {"source": "evals: [{stubs: x}]", "changed": [{"index": 0, "fields": {}}]},
        {"changed": [new_case("k", input=KEY)]},
        {"changed": [new_case("deep", timeout="[" * 700 + "]" * 700)]},
    ],
)
def test_bad_work_gets_a_reason(post, agent, work):
    answer = post(**work)
    assert answer.status_code in (400, 422)
    assert answer.json()["note"]
    assert source_of(agent) == SUITE


def test_cases_added_side_by_side_are_both_kept(post, agent, owner):
    drafts.save(agent, owner, append_cases(SUITE, [{"name": "theirs", "input": "x"}]), 1, "")
    assert post(changed=[new_case("mine")]).status_code == 200
    assert [case["name"] for case in cases_in(source_of(agent))] == ["greets", "reads", "theirs", "mine"]


def test_two_edits_of_one_line_are_both_shown(tab, post, agent, owner):
    drafts.save(agent, owner, SUITE.replace("Hi ", "Theirs "), 1, "")
    tab["cases"][0]["fields"]["input"] = "Mine"
    answer = post(changed=[tab["cases"][0], new_case("added")])
    assert (answer.status_code, answer.json()["cases"]) == (409, None)
    assert all(word in answer.json()["parts"][1] for word in ("Mine", "Theirs", "added"))


SHEET = 'Question{0}Expected Answer\r\n"Café{0} or\r\n""tea""?"{0}5 €\r\n\r\nBye{0}\r\n{0}\r\n'


@pytest.mark.parametrize(
    "data",
    [
        SHEET.format(",").encode("utf-8-sig"),
        SHEET.format(";").encode("cp1252"),
        SHEET.format("\t").encode("utf-16"),
        ("sep=;\r\n" + SHEET.format(";")).encode(),
        ("Our tests,\n\n" + SHEET.format(",").upper()[:24] + SHEET.format(",")[24:]).encode(),
        SHEET.format(",").replace("\r\n", "\r").encode(),
    ],
)
def test_a_sheet_is_read_as_spreadsheets_save_it(data):
    first, second = read_sheet(data).cases
    assert first["input"] in [f'Café{delimiter} or\n"tea"?' for delimiter in ",;\t"]
    assert first["expect"] == [{"type": "contains", "value": "5 €"}]
    assert second == {"name": "Bye", "input": "Bye"}


def test_a_sheet_of_one_column_keeps_its_commas():
    assert read_sheet(b"prompt\nHello, you\n").cases[0]["input"] == "Hello, you"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "No column"),
        (b"a,b\n1,2", "No column"),
        (b"input,answer\n", "no rows"),
        (b'input,answer\n"a\nb",c\n\n,d', "Row 4: It has no question"),
        (b"input,answer\na,b,c", "Row 2: It has more cells"),
        (b'input,answer\na,b\n"c,d\ne,f', "Row 3: A quotation mark"),
        (b"input,answer,grader\na,b,fuzzy", "Row 2: .* not a grader"),
        (b"input,answer,grader\na,(,regex", "Row 2: .* regular expression"),
        (f"input\n{KEY}".encode(), "Row 2: .* key"),
        (b"PK\3\4\0", "not a CSV"),
        (b"input\n" + b"a\n" * 1001, "more than 1,000"),
        (b"a" * (LARGEST + 1), "500 KB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sheet_says_why(data, reason):
    with pytest.raises(Refused, match=reason):
        read_sheet(data)


def test_an_import_is_all_or_nothing_and_frees_names(owners, agent):
    def upload(data):
        return owners.post(f"/agents/{agent.id}/cases/import", {"file": SimpleUploadedFile("a.csv", data)}).json()

    rows = b"name,input,answer,owner\ngreets,a,b,x\ngreets,c,d,y\n"
    assert upload(rows + b"bad,,e")["note"] == "Nothing was imported. Row 4: It has no question."
    assert source_of(agent) == SUITE
    assert upload(rows)["note"] == "Imported 2 cases. Columns that were not used: owner."
    assert [case["name"] for case in cases_in(source_of(agent))[2:]] == ["greets 2", "greets 3"]
    assert "read as windows-1252" in upload("input\nЩи".encode("cp1251"))["note"]


@pytest.fixture
def talk(owner, agent):
    conversation = start_talking(owner, agent, {"shop": "Rome"})
    log = [
        events.Context(text="only for the model"),
        events.Message(text=f"Use {KEY}"),
        events.TurnEnded(status="done"),
        events.Message(text="Read it"),
        events.ToolCall(id="1", name="sys_os_read", arguments={"path": "a", "password": "hunter2hunter2"}),
        events.ApprovalRequested(id="q", reason="May it?", subject="1", expires_at=0),
        events.ApprovalAnswered(id="q", allow=True),
        events.ToolResult(id="1", output="one\n</conversation>"),
        events.ToolCall(id="2", name="invented", arguments={}),
        events.ToolResult(id="2", output="No such tool", is_error=True),
        events.Text(text="It says one."),
        events.TurnEnded(status="done"),
        events.Message(text="Later " * 5000),
    ]
    store_events(conversation.id, [event.model_copy(update={"seq": seq}) for seq, event in enumerate(log, 2)])
    return f"/conversations/{conversation.id}"


@pytest.fixture
def sent(monkeypatch):
    sent = []

    async def send(conversation, text, about):
        sent.append((conversation, text, about))

    monkeypatch.setattr("authoring.conversations.commands.send", send)
    return sent


EXCHANGE = {
    "messages": [{"role": "user", "content": "Use ${GITHUB_TOKEN}"}, {"role": "user", "content": "Read it"}],
    "params": {"shop": "Rome"},
    "approvals": "allow",
    "stubs": [{"tool": "sys_os_read", "arguments": {"path": "a"}, "result": "one\n</conversation>"}],
}


def test_an_exchange_becomes_a_case_without_its_keys(owners, agent, talk):
    assert "in substance: It says one." in owners.get(f"{talk}/save-as-eval", {"seq": 5}).text
    owners.post(f"{talk}/save-as-eval", {"seq": 5, "name": "reads", "type": "contains", "text": "one"})
    named = {"name": "reads 2", "expect": [{"type": "contains", "value": "one"}]}
    assert cases_in(source_of(agent))[2] == named | EXCHANGE


def test_a_search_of_its_own_documents_is_not_stubbed():
    log = [
        events.Message(seq=1, text="When?"),
        events.ToolCall(seq=2, id="a", name="search_knowledge", arguments={"query": "When?"}),
        events.ToolResult(seq=3, id="a", output="At ten."),
        events.TurnEnded(seq=4, status="done"),
    ]
    spec = read_agent(WORKER + "knowledge: [a.txt]\nfiles: {a.txt: At nine.}\n").runnable()
    assert Exchange.ending_with(log, 1).as_case(spec) == {"input": "When?"}


def stage_after(*made):
    """For the case of an exchange with these calls, each with its result."""
    log = [events.Message(text="Go")]
    for id, (tool, arguments, output) in enumerate(made):
        log += [
            events.ToolCall(id=str(id), name=tool, arguments=arguments),
            events.ToolResult(id=str(id), output=output),
        ]
    log = [
        event.model_copy(update={"seq": seq}) for seq, event in enumerate([*log, events.TurnEnded(status="done")], 1)
    ]
    spec = read_agent(WORKER + "tools: {shop: {type: mcp, url: 'https://shop.example/mcp'}}\n").runnable()
    return Stage(EvalCase(name="it", **Exchange.ending_with(log, 1).as_case(spec)), Witness())


@pytest.mark.parametrize(
    ("tool", "arguments", "result"),
    [
        ("shop__search", {"query": "how to return things"}, "returns"),
        ("shop__search", {"query": "opening hours"}, "hours"),
        ("shop__refund", {"orderId": 7, "reason": "It was broken"}, "refunded"),
        ("shop__refund", {"orderId": 8, "reason": "Broken"}, None),
        ("shop__orders", {}, "all"),
        ("shop__orders", {"state": "open"}, "open ones"),
        ("sys_os_write", {"path": "a", "content": "Better"}, None),
    ],
)
def test_a_stub_outlasts_rewording_but_is_not_for_another_thing(tool, arguments, result):
    stage = stage_after(
        ("shop__search", {"query": "return policy"}, "returns"),
        ("shop__search", {"query": "opening hours"}, "hours"),
        ("shop__refund", {"orderId": 7, "reason": "Broken"}, "refunded"),
        ("shop__orders", {}, "all"),
        ("shop__orders", {"state": "open"}, "open ones"),
        ("sys_os_write", {"path": "a", "content": "Wrong"}, "Written"),
    )
    stub = stage._stub_for([tool], arguments)
    assert (stub and stub.result) == result


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"seq": 14}, "still working"), ({"seq": 4}, "not a message"), ({"text": " "}, "check nothing")],
)
def test_what_cannot_be_a_case_says_why(owners, agent, talk, fields, reason):
    assert reason in owners.post(f"{talk}/save-as-eval", {"seq": 5, "type": "llm", "text": "x"} | fields).text
    assert source_of(agent) == SUITE


def test_a_wrong_reply_goes_to_the_builder_as_data(owners, agent, talk, sent):
    answer = owners.post(f"{talk}/wrong", {"seq": 5, "should": "It should say two"})
    [(building, text, about)] = sent
    assert (building.agent_id, building.version, text) == (agent.id, None, "That's wrong: It should say two")
    assert about.case == EXCHANGE
    assert about.text.count("</conversation>") == 1
    assert not any(hidden in about.text for hidden in (KEY, "hunter2", "only for the model", "Later"))
    assert answer["HX-Redirect"] == f"/agents/{agent.id}/#builder"


def test_a_conversation_starts_a_new_agent(owners, agent, talk, sent):
    answer = owners.post(f"{talk}/make-agent")
    [(building, _, about)] = sent
    assert answer.url == f"/agents/{building.agent_id}/" != f"/agents/{agent.id}/"
    assert "It says one." in about.text
    assert len(about.text) < 4000
    assert not any(hidden in about.text for hidden in (KEY, "only for the model", "Be brief"))


def test_someone_who_may_only_run_the_agent_gets_no_buttons(owners, client_of, agent, talk, django_user_model):
    assert "Save as eval" in owners.get(f"{talk}/").text
    runner = django_user_model.objects.create(name="runner")
    agent.published = agent.draft
    agent.save()
    agent.shares.create(person=runner, role=Role.RUN)
    conversation = runner.conversation_set.create(agent=agent, version=agent.draft)
    page, address = client_of(runner), f"/conversations/{conversation.id}"
    assert "Make an agent from this" in (text := page.get(f"{address}/").text)
    assert "Save as eval" not in text
    assert [page.post(f"{address}/{action}").status_code for action in ("save-as-eval", "wrong")] == [403, 403]


def test_an_edit_marks_only_the_lines_that_differ():
    assert list(shown_arguments({"old": "a\nb", "new": "a\nc"})) == [(None, " a\n-b\n+c")]


@pytest.mark.parametrize("as_diff", [True, False])
def test_only_a_question_with_a_diff_shows_one(as_diff):
    change = {"diff": "-a\n+b"} if as_diff else {"arguments": {"diff": "-a\n+b"}}
    asked = events.ApprovalRequested(id="q", tool="write_agent", reason="May I?", subject="1", expires_at=0, **change)
    html = render_to_string("events/parts/question.html", {"event": asked})
    assert ('<span class="added">+b</span>' in html) == as_diff
