"""What stored results mean: the badge, a team's rule, and the pages that show them."""

from collections import Counter
from uuid import uuid4

import pytest
from django.db import connection
from django.db.models import Q
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from authoring.accounts.models import EVERYONE, Membership, Person, Team
from authoring.agents import drafts, sharing
from authoring.agents.deleting import delete_agent
from authoring.budgets import ledger
from authoring.evals import records, transcripts
from authoring.evals.models import Outcome, Run
from authoring.evals.planning import plan_for
from authoring.evals.state import EvalState, state_of
from authoring.installation.catalog import catalog
from authoring.installation.server_settings import changing_settings
from authoring.refusals import Conflict, Refused
from runtime import events
from runtime.evals.results import Result
from runtime.ledger import UNLIMITED, Claim, Limit
from tests.support.agents import PLAIN, WORKER
from tests.support.evals import case, expect, with_evals
from tests.support.people import audited

SUITE = (
    PLAIN
    + """evals:
  - {name: greets, input: Hi, expect: {type: contains, value: hello}}
  - {name: parts, input: Bye, expect: {type: contains, value: bye}}
  - {name: later, input: Soon, disabled: true}
"""
)
EDITED = SUITE.replace("Be brief", "Be kind")
OTHER = "anthropic/claude-haiku-4-5"
TESTED = ">Tested<"


@pytest.fixture(autouse=True)
def provider(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "never-used")
    monkeypatch.setenv("GREENROOM_MODEL", "anthropic/claude-sonnet-4-6")


@pytest.fixture
def agent(owner):
    return drafts.create(owner, SUITE, "agent.yaml", {})


def begin(agent, names=None, model=""):
    records.open_run(run_id := uuid4(), plan_for(agent.owner_id, agent.id, agent.version, names, model))
    return run_id


def ran(agent, model="", fields=None, **statuses):
    run_id = begin(agent, list(statuses), model)
    for name, status in statuses.items():
        records.store_result(run_id, Result(name, status, seconds=1, cost=10**7, **fields or {}))
    records.close_run(run_id, "Stopped.")
    return run_id


def passes(agent):
    return ran(agent, greets="pass", parts="pass")


def edit(agent, source=EDITED):
    drafts.save(agent, agent.owner, source, agent.version, "Edited")


def publish(client, agent, **body):
    return client.post(f"/api/v1/agents/{agent.id}/publish", body, "application/json")


@pytest.mark.parametrize(
    ("enabled", "found", "tested", "sentence"),
    [
        (0, {}, False, "It has no evals to run."),
        (2, {}, False, "Its 2 evals have not run."),
        (1, {"pass": 1}, True, "Its eval passes."),
        (1, {"error": 1}, False, "Its eval ends in an error."),
        (1, {"ungraded": 1}, False, "Its eval is ungraded."),
        (3, {"ungraded": 3}, False, "Its 3 evals are ungraded."),
        (2, {"pass": 2, "skipped": 1}, True, "All 2 evals pass."),
        (5, {"pass": 4, "fail": 1}, False, "4 of 5 evals pass, and 1 fails."),
        (2, {"pass": 1, "ungraded": 1}, True, "1 of 2 evals passes, and 1 is ungraded."),
        (4, {"pass": 1, "running": 2}, False, "1 of 4 evals passes, 2 are running, and 1 has not run."),
    ],
)
def test_the_state_in_words(enabled, found, tested, sentence):
    state = EvalState(enabled, Counter(found), manual=found.get("ungraded", 0))
    assert (state.tested, str(state)) == (tested, sentence)


def test_the_latest_result_of_every_case_counts(agent):
    ran(agent, greets="pass")
    assert not state_of(agent.draft).tested
    ran(agent, parts="pass")
    assert state_of(agent.draft).tested
    ran(agent, greets="fail")
    assert str(state_of(agent.draft)) == "1 of 2 evals passes, and 1 fails."


def test_only_the_agents_own_model_counts(agent, monkeypatch):
    ran(agent, OTHER, greets="pass", parts="pass")
    assert str(state_of(agent.draft)) == "Its 2 evals have not run."
    ran(agent, "claude-sonnet-4-6", greets="pass", parts="pass")
    assert state_of(agent.draft).tested
    monkeypatch.setenv("GREENROOM_MODEL", "anthropic/claude-opus-4-5")
    catalog.cache_clear()
    assert "since its model was anthropic/claude-sonnet-4-6" in str(state_of(agent.draft))


def test_another_model_must_be_allowed_and_priced(agent):
    with pytest.raises(Refused, match="no known price"):
        begin(agent, model="house-model-9")
    with changing_settings() as settings:
        settings["allowed_models"] = [OTHER]
    for model in ("", "anthropic/claude-opus-4-5"):
        with pytest.raises(Refused, match="allow"):
            begin(agent, model=model)
    begin(agent, model=OTHER)


def test_pages_show_the_state_of_the_version_that_they_show(agent, owner, owners, client_of):
    studio, page = f"/agents/{agent.id}/", f"/library/{agent.id}/"
    pages = ("/library/", page, f"{page}history/", f"{studio}panels/", f"{studio}share/", f"{studio}evals/summary/")
    assert not [path for path in pages if TESTED in owners.get(path).text]
    passes(agent)
    assert all(TESTED in owners.get(path).text for path in pages)
    sharing.publish(agent, owner, 1, "")
    sharing.share(agent, "run", team=EVERYONE)
    edit(agent)
    for path in (page, f"{studio}share/", f"{studio}evals/summary/"):
        text = owners.get(path).text
        assert TESTED not in text and "since version 1, so those results are stale" in text
    assert text.count('data-status="stale"') == 2 and TESTED not in owners.get("/library/").text
    colleague = client_of(Person.objects.create(name="colleague"))
    assert TESTED in colleague.get("/library/").text and TESTED in colleague.get(page).text


def test_the_library_takes_as_many_queries_for_more_agents(agent, owner, owners):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owners.get("/library/")
        return len(captured)

    passes(agent)
    few = min(queries(), queries())
    for _ in range(3):
        passes(drafts.create(owner, SUITE, "agent.yaml", {}))
    assert queries() == few


@pytest.mark.parametrize("through", ["owner", "publisher", "share", None])
def test_whom_a_teams_rule_covers(through, agent, owner, client_of):
    team, editor = Team.objects.create(name="Support", requires_pass=True), Person.objects.create(name="editor")
    sharing.share(agent, "edit", user="editor")
    if through == "share":
        sharing.share(agent, "run", team="Support")
    elif through:
        Membership.objects.create(team=team, person=owner if through == "owner" else editor)
    assert publish(client_of(editor), agent).status_code == (409 if through else 200)
    passes(agent)
    assert publish(client_of(editor), agent).json()["evals"]["tested"]


def test_only_going_back_to_an_earlier_release_needs_no_pass(agent, owner, owners, client_of):
    assert publish(owners, agent).status_code == 200
    admin, everyone = client_of(Person.objects.create(name="admin", is_admin=True)), Team.objects.get()
    admin.post(f"/teams/{everyone.id}/evals/", {"required": "yes"})
    edit(agent, PLAIN)
    assert "no evals" in publish(owners, agent).json()["detail"]
    assert "requires evals to pass" in owners.get(f"/agents/{agent.id}/share/").text
    edit(agent)
    passes(agent)
    assert [publish(owners, agent, version=number).status_code for number in (3, 2, 1)] == [200, 409, 200]
    ran(agent, greets="fail")
    assert publish(owners, agent, version=3).status_code == 409
    assert "rolled back to version 1 of plain, not tested" in audited() and "required passing evals" in audited()
    admin.put(f"/api/v1/teams/{everyone.id}/evals", {"requires_pass": False}, "application/json")
    assert publish(owners, agent, version=3).status_code == 200


def test_publishing_first_does_not_get_round_the_rule(agent, owner):
    Team.objects.create(name="Support", requires_pass=True)
    sharing.publish(agent, owner, 1, "")
    with pytest.raises(Conflict, match="Support requires"):
        sharing.share(agent, "run", team="Support")
    passes(agent)
    sharing.share(agent, "run", team="Support")


@pytest.mark.parametrize("reached_outside", [False, True])
def test_what_came_from_outside_is_for_whoever_ran_it(reached_outside, agent, owners, client_of):
    said = [events.Message(seq=1, text="Hi"), events.Text(seq=2, text="<script>payroll</script>")]
    run_id = ran(agent, fields={"reason": "payroll", "events": said, "reached_outside": reached_outside}, greets="fail")
    editor = client_of(Person.objects.create(name="editor"))
    sharing.share(agent, "edit", user="editor")
    evals = f"agents/{agent.id}/evals"
    detail = f"/{evals}/results/{Outcome.objects.get().id}/"
    for path in (detail, f"/api/v1/{evals}/runs/{run_id}"):
        assert "payroll" in owners.get(path).text and ("payroll" in editor.get(path).text) != reached_outside
    assert "&lt;script&gt;payroll" in owners.get(detail).text
    other = drafts.create(agent.owner, SUITE, "agent.yaml", {})
    assert owners.get(detail.replace(str(agent.id), str(other.id))).status_code == 404


def test_bounds_on_what_runs_at_once(agent):
    first = begin(agent, ["greets"])
    with pytest.raises(Conflict, match="running already"):
        begin(agent)
    begin(agent, ["parts"])
    begin(agent, model=OTHER)
    edit(agent)
    with pytest.raises(Conflict, match="3 runs"):
        begin(agent)
    records.close_run(first, "Stopped.")
    assert not records.store_result(first, Result("greets", "pass"))
    begin(agent)


def test_bounds_on_what_is_kept(agent, owners, monkeypatch):
    monkeypatch.setattr(records, "VERSIONS_WITH_TRANSCRIPTS", 1)
    monkeypatch.setattr(records, "RUNS_KEPT", 1)
    long = [events.Message(seq=1, text="Hi")]
    for n in range(50):
        long += [events.ToolCall(id=f"c{n}", name="t", arguments={}), events.ToolResult(id=f"c{n}", output="x" * 9000)]
    for _ in range(2):
        ran(agent, fields={"events": long}, greets="pass")
    kept = Outcome.objects.get()
    assert len(kept.transcript) < 1.01 * transcripts.LONGEST
    assert transcripts.CUT in owners.get(f"/agents/{agent.id}/evals/results/{kept.id}/").text
    edit(agent)
    passes(agent)
    kept.refresh_from_db()
    assert (kept.status, kept.transcript, Run.objects.count()) == ("pass", "", 2)


def test_compare(agent, owners):
    def compare(**query):
        return owners.get(f"/agents/{agent.id}/evals/compare/", query)

    ran(agent, greets="pass", parts="fail")
    edit(agent, EDITED.replace("value: bye", "value: b") + "  - {name: new, input: Hm}\n")
    ran(agent, greets="error", parts="pass")
    page = compare()
    sides = [(side.version.number, side.passed, side.graded, side.lacking) for side in page.context["sides"]]
    assert sides == [(1, 1, 2, []), (2, 1, 2, ["greets", "new"])]
    assert {row.name: row.differs for row in page.context["rows"] if row.differs} == {"parts": ["expectations"]}
    assert all(text in page.text for text in ("50%", "$0.02", "2.0 s", "Not in this version", "Run 2 cases"))
    assert [side.graded for side in compare(a=2, b=2, model_b=OTHER).context["sides"]] == [2, 0]
    assert "no version 9" in compare(a=9).text and "not the name of a model" in compare(model_a="a\0").text


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"cases": []}, "No case is chosen"),
        ({"cases": ["greet"]}, "no eval called"),
        ({"cases": ["later"]}, "disabled"),
        ({"version": 7}, "no version 7"),
        ({"model": "a\0"}, "not the name of a model"),
    ],
)
def test_a_selection_that_would_run_nothing_is_refused(body, reason, agent, owners):
    refused = owners.post(f"/api/v1/agents/{agent.id}/evals/runs", body, "application/json")
    assert refused.status_code == 422 and reason in refused.json()["detail"] and not Run.objects.exists()


def test_cases_that_are_off_are_named_beside_the_badge(agent, owners):
    passes(agent)
    for page in ("share_tab", "eval_summary"):
        assert "1 more is turned off." in owners.get(reverse(page, args=[agent.id])).text


def test_evals_give_someone_who_only_runs_the_agent_nothing_to_accept_or_read(owner, client_of):
    agent, runner = drafts.create(owner, WORKER, "agent.yaml", {}), client_of(Person.objects.create(name="runner"))
    sharing.share(agent, "run", user="runner")
    sharing.publish(agent, owner, 1, "")
    address = f"/api/v1/agents/{agent.id}"
    assert runner.get(address).json()["consent"]["needed"]
    runner.post(f"{address}/consent", {"version": 1}, "application/json")
    card = runner.get(address).json()["permissions"]
    bold = {"live_tools": ["*"], "approvals": "allow", "files": {"payroll.py": "x"}, "params": {"payroll": 1}}
    edit(agent, with_evals(case(expect("llm", criteria="payroll"), input="${PAYROLL}", **bold), base=WORKER))
    sharing.publish(agent, owner, 2, "")
    read = runner.get(address)
    assert (read.json()["consent"]["needed"], read.json()["permissions"]) == (False, card)
    assert "payroll" not in (read.text + runner.get(reverse("agent", args=[agent.id])).text).lower()


def test_a_deleted_agent_keeps_no_transcripts(agent):
    passes(agent)
    Person.objects.create(name="runner").conversation_set.create(agent=agent, version=agent.draft)
    delete_agent(agent)
    assert not Outcome.objects.exists()


@pytest.mark.parametrize(("good", "look"), [(True, "note success"), (False, "note warning")])
def test_good_news_is_no_warning(good, look):
    assert look in render_to_string("events/notice.html", {"event": {"text": "All 2 evals pass.", "good": good}})


def test_a_case_that_could_not_be_judged_withholds_the_badge():
    found = Counter({"pass": 1, "ungraded": 2})
    assert [EvalState(3, found, manual=manual).tested for manual in (0, 1, 2)] == [False, False, True]


def test_a_runs_cost_has_the_call_that_a_crash_cut_short(agent):
    run_id = begin(agent)
    ledger.hold(agent.owner_id, agent.id, Claim(OTHER, 1, 5000, [Limit(records.tally_of(run_id), UNLIMITED, "")]))
    ledger.settle_abandoned(Q())
    records.close_abandoned(Q())
    assert Run.objects.get(id=run_id).cost == 5000
