"""Logs, metrics, health and clean-up, on one machine and on several."""

import json
import os
import time
from uuid import uuid4

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.agents import ASKING, WORKER
from tests.support.browser import sign_up, submit
from tests.support.inside import run_in
from tests.support.schedules import Scheduled
from tests.support.script import fails, says, shell
from tests.support.server import Installation, of_kind, until
from tests.support.services import Services, free_port

pytestmark = pytest.mark.slow

AGE = """
import os
from datetime import timedelta
from django.contrib.sessions.models import Session
from django.utils import timezone
from filelock import FileLock
from authoring import home
from authoring.audit.models import Entry
from authoring.conversations.models import Conversation
from authoring.housekeeping.leftovers import note_of_database
from authoring.schedules.models import Run
ago = lambda days: timezone.now() - timedelta(days=days)
with FileLock(home.folder() / "chores.lock"):
    os.utime(note_of_database(), (ago(100).timestamp(),) * 2)
Session.objects.create(session_key="expired", expire_date=ago(1))
Entry.objects.update(created=ago(50))
Run.objects.update(due=ago(50))
for id, days in {ages}.items():
    Conversation.objects.filter(id=id).update(active=ago(days))
"""


@pytest.fixture(params=["one machine", "several"])
def app(request, model, tmp_path):
    several = request.getfixturevalue("services").environment() if request.param == "several" else {}
    installation = Installation(tmp_path / "home", model.environment() | several | {"GREENROOM_WORKER_TIMEOUT": "10"})
    yield installation
    installation.kill()


def folder(path, days):
    path.mkdir(parents=True)
    (path / "original").write_text("x")
    for each in (path / "original", path):
        os.utime(each, (time.time() - days * 86400,) * 2)
    return path


def test_the_clean_up_takes_what_is_old_or_orphaned_and_nothing_else(app, model):
    ada = app.start().person("ada", "--admin")
    old, idle, recent, waiting = *(ada.talk_to(WORKER) for _ in range(3)), ada.talk_to(ASKING)
    for talk in (old, idle, recent):
        model.will(shell("echo x > x"), says("Done."))
        talk.turn()
    model.will(says("Reported."))
    (schedule := Scheduled(ada, cron="0 0 1 1 *")).post("runs")
    (run,) = schedule.ended()
    automatic = schedule.conversation(run)
    model.will(shell("echo x > x"))
    waiting.send()
    (question,) = waiting.wait_for("approval_requested")
    kept = folder(app.home / "documents" / ("c" * 64), 5)
    held = f"from authoring.documents.models import Held; Held.objects.create(agent_id='{old.agent}', sha256='c' * 64)"
    run_in(app, AGE.format(ages={old.id: 50, idle.id: 20, waiting.id: 50, automatic.id: 5}) + held)
    orphans = [folder(app.home / parent / uuid4().hex, 5) for parent in ("workspaces", "results")]
    orphans += [folder(app.home / "documents" / ("a" * 64), 5), folder(app.home / "tmp" / "greenroom-left", 5)]
    # One may be about to get its row, and one is from before this database.
    spared = [kept, *(folder(app.home / "workspaces" / uuid4().hex, days) for days in (0, 200))]
    spared.append(folder(app.home / "documents" / ("b" * 64), 0))
    app.restart()

    def exists(talk):
        return ada.http.get(f"conversations/{talk.id}/events").status_code == 200

    def cleaned():
        submit(browser, "/retention/clean/", "/retention/")
        return "You ran the clean-up" in browser.get("/retention/").text

    with httpx2.Client(base_url=app.url, timeout=60) as browser:
        sign_up(browser, ada.link)
        until(cleaned)
        assert not any(path.exists() for path in orphans) and all(path.exists() for path in spared)
        assert not app.query("SELECT 1 FROM django_session WHERE session_key = 'expired'")
        assert all((talk.workspace / "x").exists() for talk in (old, idle)) and exists(automatic) and schedule.runs()

        times = {"conversations": 30, "workspaces": 10, "automatic_runs": 3, "audit_entries": 30}
        before = app.query("SELECT min(id) FROM audit_entry")
        submit(browser, "/retention/save/", "/retention/", **times)
        # On several machines, the dead worker holds its conversations until it is found out.
        until(lambda: cleaned() and not (exists(old) or idle.workspace.exists() or exists(automatic)), 60)
        assert "workspace were deleted" in browser.get(f"/conversations/{idle.id}/").text

    assert not old.workspace.exists() and (recent.workspace / "x").exists() and schedule.runs() == []
    assert app.query("SELECT min(id) FROM audit_entry") > before and len(of_kind("notice", idle.events())) == 1
    model.will(shell("echo y > y"), says("Again."))
    assert idle.turn()[-1]["status"] == "done" and "workspace were deleted" in json.dumps(model.requests[-1])
    assert os.listdir(idle.workspace) == ["y"]  # noqa: PTH208
    model.will(says("Done."))
    waiting.post(f"approvals/{question['id']}", allow=True)
    assert waiting.finish()[-1]["status"] == "done" and app.errors.read_text() == ""


def scrape(ports):
    """Summed over the processes, as a dashboard would."""
    found = {}
    for port in ports:
        for family in text_string_to_metric_families(httpx2.get(f"http://127.0.0.1:{port}/metrics").text):
            for sample in family.samples:
                name = " ".join([sample.name.removeprefix("greenroom_"), *sample.labels.values()])
                found[name] = found.get(name, 0) + sample.value
    return found


def test_logs_and_metrics_tell_what_happened_and_nothing_private(app, model):
    ports, several, app._workers_wanted = [free_port()], "REDIS_URL" in app.environment, 0
    app.environment |= {"GREENROOM_LOG_LEVEL": "info", "GREENROOM_METRICS_PORT": str(ports[0])}
    ada = app.start().person("ada")
    if several:
        refused = app.command("worker")
        assert refused.returncode == 2 and "GREENROOM_METRICS_PORT of its own" in refused.stderr
        ports.append(free_port())
        app.environment["GREENROOM_METRICS_PORT"] = str(ports[1])
        app.workers.append(app.new_worker())
    talk, asking = ada.talk_to(WORKER), ada.talk_to(ASKING)
    model.will(shell("true"), says("A private reply"), fails(400), shell("true"))
    talk.turn("A private message")
    talk.turn("A private message")
    asking.send()
    asking.wait_for("approval_requested")
    assert httpx2.post(ada.link).status_code == 403 and httpx2.get(f"{app.url}/metrics").status_code == 404
    with talk.socket():
        until(lambda: scrape(ports)["sockets"])
        found = scrape(ports)
    ((name, cost),) = app.query("SELECT model, sum(cost) FROM budgets_charge GROUP BY model")
    usage = of_kind("usage", talk.events() + asking.events())
    assert found[f"spend_usd_total {name}"] == pytest.approx(int(cost) / 10**9) and cost
    assert found[f"tokens_total output {name}"] == sum(each["output_tokens"] for each in usage)
    assert (found[f"model_calls_total {name}"], found["request_seconds_count 403"]) == (4, 1)
    assert (found["live_conversations"], found["sockets"], found["sandboxes"]) == (2, 1, 1)
    assert found["waiting_approvals"] == len(ports) and found.get("workers") == (2 if several else None)
    assert (found["turns_total done"], found["turns_total failed"], found["first_text_seconds_count"]) == (1, 1, 1)

    text = app.errors.read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    turns = [(each["conversation"], each["status"]) for each in lines if each["message"] == "A turn ended"]
    assert turns == [(talk.id, "done"), (talk.id, "failed")] and any(each.get("status") == 403 for each in lines)
    private = ["private", ada.link.split("/")[-2], ada.headers["Authorization"].split()[1]]
    assert not any(each in text for each in private) and ("The worker takes jobs" in text) == several


def test_workers_do_the_chores_by_themselves(services, tmp_path):
    app = Installation(tmp_path / "home", services.environment())
    run_in(app, AGE.format(ages={}))
    with app:
        until(lambda: not app.query("SELECT 1 FROM django_session"))


def test_health_and_doctor_name_the_service_that_is_away(model, tmp_path):
    with Services() as own, Installation(tmp_path / "home", own.environment() | model.environment()) as app:
        well = app.command("doctor")
        assert well.returncode == 0 and "ok    Workers: 1 running" in well.stdout and "ok    Model" in well.stdout
        own.redis.stop()
        own.postgres.stop()
        ill, health = app.command("doctor"), httpx2.get(f"{app.url}/healthz", timeout=30)
        assert ill.returncode == 2 and "FAIL  PostgreSQL" in ill.stdout and "FAIL  Redis" in ill.stdout
        late = app.command("worker")
        assert late.returncode == 2 and "doctor" in late.stderr and "Traceback" not in late.stderr
        assert health.status_code == 503 and "database" in health.text
        own.postgres.start()
        until(lambda: httpx2.get(f"{app.url}/healthz", timeout=30).text == "ok", 60)
