"""The rules of schedules, on a clock that the test sets. `test_schedules_live.py` runs them in a server."""

from datetime import timedelta

import pytest

from authoring.accounts.models import Person
from authoring.accounts.people import remove
from authoring.agents import drafts, sharing
from authoring.agents.models import Share
from authoring.audit.models import Entry
from authoring.conversations.models import Conversation
from authoring.conversations.records import store_events
from authoring.installation.halts import ALL_STOPPED
from authoring.refusals import Refused
from authoring.schedules import plans, runs
from authoring.schedules.models import Cause, Schedule
from runtime.events import Message, TurnEnded
from tests.support.agents import PLAIN, WORKER

HOUR = timedelta(hours=1)
ONLINE = WORKER + "    allow_network: true\n"


@pytest.fixture
def hourly(owner, agent):
    def hourly(payer=owner, **fields):
        seen = type(agent).objects.visible_to(payer).get(id=agent.id)
        plan = plans.SchedulePlan(**{"name": "Quince", "message": "Medlar", "every_minutes": 60} | fields)
        return plans.create(payer, seen, plan)[0]

    return hourly


@pytest.fixture
def colleague(agent, owner):
    colleague = Person.objects.create(name="colleague")
    sharing.publish(agent, owner, 1, "")
    sharing.share(agent, "run", user="colleague")
    sharing.accept_card(agent, colleague, 1)
    return colleague


def at(schedule, hours):
    return runs.advance(schedule.id, schedule.since + hours * HOUR)


def begin(claim):
    store_events(claim.conversation.id, [Message(seq=1, text=claim.text)], awake=True)
    return claim


def end(claim, status="done", reason=""):
    store_events(claim.conversation.id, [TurnEnded(seq=2, status=status, reason=reason)], awake=False)


def history(schedule):
    return list(schedule.runs.order_by("id").values_list("status", flat=True))


@pytest.mark.parametrize(
    ("rule", "hours", "expected"),
    [
        ("catch_up", 0.9, []),
        ("skip", 1.01, ["running"]),
        ("catch_up", 3.5, ["missed"] * 3 + ["running"]),
        ("skip", 3.5, ["missed"] * 3),
        ("catch_up", 3.01, ["missed"] * 2 + ["running"]),
        ("catch_up", 90_000.5, ["missed"] * 50 + ["running"]),
    ],
)
def test_misses_are_listed_and_at_most_one_runs(hourly, rule, hours, expected):
    schedule = hourly(missed=rule)
    assert len(at(schedule, hours) + at(schedule, hours)) == expected.count("running")
    assert history(schedule) == expected
    assert Schedule.objects.get().next_at == schedule.since + (int(hours) + 1) * HOUR
    assert schedule.runs.filter(detail__contains="not listed").count() == (hours > 50)


@pytest.mark.parametrize(
    ("rule", "meanwhile", "afterwards"),
    [
        ("skip", ["running", "skipped", "skipped"], ["done", "skipped", "skipped"]),
        ("queue", ["running", "queued", "skipped"], ["done", "running", "skipped"]),
        ("allow", ["running"] * 3, ["done", "running", "running"]),
    ],
)
def test_overlap(hourly, rule, meanwhile, afterwards):
    schedule = hourly(overlap=rule)
    first, *_ = [begin(claim) for hour in (1, 2, 3) for claim in at(schedule, hour)]
    assert history(schedule) == meanwhile
    end(first)
    at(schedule, 3.1)
    assert history(schedule) == afterwards


def test_a_claim_that_was_never_sent_is_taken_back_and_one_that_was_sent_is_not(hourly):
    schedule = hourly()
    [lost] = at(schedule, 1)
    assert at(schedule, 1.01) == []
    [again] = at(schedule, 1.02)
    assert again.run_id == lost.run_id and list(Conversation.objects.all()) == [again.conversation]
    begin(again)
    assert at(schedule, 1.5) == [] and "began late" in schedule.runs.get().detail


def test_a_new_power_waits_for_the_payer_and_a_pinned_version_runs_on(hourly, agent, owner, colleague, client_of):
    latest, pinned = hourly(colleague), hourly(colleague, version=1)
    drafts.save(agent, owner, ONLINE, 1, "")
    [claim] = at(latest, 1)
    assert claim.conversation.version.number == 1 and claim.conversation.person == colleague
    end(claim)
    sharing.publish(agent, owner, 2, "")
    assert [claim for hour in range(2, 9) for claim in at(latest, hour)] == []
    assert "Version 2 can also contact any website" in latest.runs.latest("id").detail
    client = client_of(colleague)
    assert "Accept version 2" in client.get(f"/schedules/{latest.id}/").text
    assert "Version 2 can also contact any website" in client.get("/inbox/").text
    assert client.get("/inbox/count/").json()["count"] == 1
    client.post(f"/schedules/{latest.id}/do/", {"do": "accept", "version": 2})
    assert client.get("/inbox/count/").json()["count"] == 0
    assert [claim.conversation.version.number for claim in at(latest, 9) + at(pinned, 1)] == [2, 1]


def test_a_pinned_version_outlives_a_narrower_card(hourly, agent, owner):
    schedule = hourly(version=1)
    drafts.save(agent, owner, PLAIN, 1, "")
    assert [claim.conversation.version.number for claim in at(schedule, 1)] == [1]


def test_a_colleague_needs_consent_and_cannot_pin_a_draft(hourly, agent, owner, colleague):
    drafts.save(agent, owner, ONLINE, 1, "")
    with pytest.raises(Refused, match="no version 2"):
        hourly(colleague, version=2)
    sharing.publish(agent, owner, 2, "")
    with pytest.raises(Refused, match="Accept its permissions"):
        hourly(colleague)


def test_losing_the_share_or_the_account_stops_it(hourly, colleague, owner, client_of):
    schedule = hourly(colleague)
    Share.objects.all().delete()
    assert at(schedule, 1) == [] and history(schedule) == ["blocked"] and Schedule.objects.get().next_at is None
    assert "no longer shared" in client_of(colleague).get(f"/schedules/{schedule.id}/").text
    remove(Person.objects.create(name="root", is_admin=True), colleague, owner)
    assert not Schedule.objects.exists()


def test_deleting_the_agent_or_a_runs_conversation_leaves_nothing_running(hourly, agent, owners):
    schedule = hourly(version=1)
    at(schedule, 1)[0].conversation.delete()
    assert len(at(schedule, 2)) == 1 and history(schedule) == ["cancelled", "running"]
    owners.post(f"/agents/{agent.id}/delete/")
    assert not Schedule.objects.exists() and at(schedule, 3) == []


def test_five_failures_in_a_row_pause_it_and_a_halt_is_none(hourly, owners, client_of):
    schedule = hourly()
    endings = [("failed", "No.")] * 4 + [("done", "")] + [("denied", ALL_STOPPED)] * 2 + [("over_budget", "Broke.")] * 5
    for hour, ending in enumerate(endings, 1):
        [claim] = at(schedule, hour)
        end(begin(claim), *ending)
    assert at(schedule, 13) == [] and history(schedule).count("blocked") == 2
    assert Schedule.objects.get().paused == "It paused itself after 5 failed runs in a row. The last: Broke."

    def told(client):
        return client.get("/inbox/count/").json()["count"], "The last: Broke." in client.get("/inbox/").text

    assert told(owners) == (1, True) and told(client_of(Person.objects.create(name="other"))) == (0, False)
    assert "Keep it paused" in owners.get(f"/schedules/{schedule.id}/").text
    plans.pause(schedule.id, True)
    assert told(owners) == (0, False) and at(schedule, 14) == []


def test_an_admin_pauses_without_reading_and_cannot_start_what_the_payer_paused(hourly, owners, client_of):
    schedule, admin = hourly(), client_of(Person.objects.create(name="root", is_admin=True))
    for path in ("/settings/schedules/", "/api/v1/admin/schedules"):
        assert "Every hour" in (text := admin.get(path).text) and "Quince" not in text and "Medlar" not in text
    admin.post(f"/settings/schedules/{schedule.id}/")
    assert at(schedule, 1) == [] and Entry.objects.filter(text="paused a schedule of owner").exists()
    assert not Entry.objects.filter(text__contains="Quince").exists()
    for route, body in (("pause", {"paused": False}), ("runs", {})):
        assert owners.post(f"/api/v1/schedules/{schedule.id}/{route}", body, "application/json").status_code == 409
    plans.pause(schedule.id, True)
    admin.post(f"/settings/schedules/{schedule.id}/", {"lift": ""})
    assert at(schedule, 1) == []
    plans.pause(schedule.id, False)
    assert len(at(schedule, 1)) == 1


def test_a_full_queue_refuses_a_new_delivery_and_still_knows_a_retry(hourly):
    schedule = hourly(every_minutes=None, webhook=True)
    for number in range(runs.MOST_QUEUED):
        runs.request(schedule.id, Cause.WEBHOOK, str(number))
    with pytest.raises(runs.Busy):
        runs.request(schedule.id, Cause.WEBHOOK, "another")
    assert runs.request(schedule.id, Cause.WEBHOOK, "0")[1] is False


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"payer": "someone"}, 403, "only name yourself"),
        ({"cron": "* * * * * *"}, 422, "five fields"),
        ({"cron": "0 9 30 2 *"}, 422, "day-of-month"),
        ({"every_minutes": 5}, 422, "Give one of"),
        ({"cron": "", "every_minutes": 0}, 422, "between one minute"),
        ({"time_zone": "Mars/Olympus"}, 422, "no time zone"),
        ({"params": {"x": 1}}, 422, "no parameter"),
        ({"message": " "}, 422, "message"),
        ({"message": "\ud800"}, 422, "message"),
    ],
)
def test_bad_input_names_its_cause(owners, agent, fields, status, words):
    body = {"agent": agent.id, "name": "n", "message": "m", "cron": "0 9 * * *"} | fields
    response = owners.post("/api/v1/schedules", body, "application/json")
    assert response.status_code == status and words in response.text and not Schedule.objects.exists()


def test_a_change_keeps_the_next_time_unless_it_is_to_the_timetable(hourly, owners):
    schedule = hourly()
    Schedule.objects.update(next_at=schedule.since)

    def change(**body):
        assert owners.patch(f"/api/v1/schedules/{schedule.id}", body, "application/json").status_code == 200
        return Schedule.objects.get()

    assert change(message="New").next_at == schedule.since
    changed = change(cron="7 9 * * *")
    assert (changed.next_at.minute, changed.every_minutes, changed.message) == (7, None, "New")


def test_the_form_shows_the_times_that_an_unchanged_interval_keeps(hourly, owners):
    schedule = hourly()
    Schedule.objects.update(since=(since := schedule.since - timedelta(minutes=20)))
    assert f"{since + HOUR:%H:%M} UTC" in owners.get(f"/schedules/{schedule.id}/edit/").text


def test_only_the_form_of_a_new_webhook_promises_a_secret(hourly, agent, owners):
    schedule, promise = hourly(every_minutes=None, webhook=True), "you get an address and a secret"
    assert promise in owners.get(f"/agents/{agent.id}/schedule/?webhook").text
    assert promise not in owners.get(f"/schedules/{schedule.id}/edit/").text
    assert promise not in owners.get("/schedules/preview/", {"schedule": schedule.id, "repeat": "webhook"}).text


def test_an_adl_agent_that_starts_itself_fills_the_form(owner, owners):
    source = "adl: '1.0'\nid: a\nname: A\nharness: {type: api}\npromptMode: auto\ndefaultPrompt: Sweep the yard\n"
    agent = drafts.create(owner, source, "a.adl.yaml", {})
    assert "Sweep the yard</textarea>" in owners.get(f"/agents/{agent.id}/schedule/").text
