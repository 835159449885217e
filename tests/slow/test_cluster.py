"""Two web processes and two workers, on real PostgreSQL and Redis."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from runtime import money
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.browser import sign_up
from tests.support.cluster import Cluster, seen_by
from tests.support.inside import PRELUDE
from tests.support.script import numbers, says, shell
from tests.support.server import ended, of_kind, receive_until, reply, until

pytestmark = pytest.mark.slow

QUICK = {"GREENROOM_WORKER_TIMEOUT": "3", "GREENROOM_STOP_SECONDS": "60"}


@pytest.fixture(scope="module")
def shared_cluster(services, model_server, tmp_path_factory):
    with Cluster(
        tmp_path_factory.mktemp("cluster") / "home", services.environment() | model_server.environment()
    ) as cluster:
        cluster.ada = cluster.person("ada", "--admin", "--daily-budget", "100")
        yield cluster


@pytest.fixture
def cluster(shared_cluster, model):
    yield shared_cluster
    assert shared_cluster.errors.read_text() == ""


@pytest.fixture
def own(services, model, tmp_path):
    """One worker, so that the test knows which one has the conversation."""
    with Cluster(tmp_path / "home", services.environment() | model.environment() | QUICK, webs=1, workers=1) as cluster:
        (cluster.ada,) = cluster.person("ada")
        yield cluster


def test_a_message_an_approval_and_stop_cross_processes(cluster, model):
    first, second = cluster.ada
    here = first.talk_to(ASKING)
    there = seen_by(second, here)
    model.will(says("On it.") + shell("echo x >> x"), says("Done."), says("Wait", threading.Event()))
    with there.socket() as socket:
        here.send()
        assert there.post("messages", text="Me too").status_code == 409
        asked = receive_until(socket, lambda events: of_kind("approval_requested", events))
        answers = [each.post(f"approvals/{asked[-1]['id']}", allow=True).status_code for each in (there, here)]
        assert answers == [200, 409] and reply(asked + receive_until(socket, ended)) == "On it.Done."
        socket.send(json.dumps({"kind": "message", "text": "Again"}))
        receive_until(socket, reply)
        assert here.post("cancel").status_code == 202 and receive_until(socket, ended)[-1]["status"] == "cancelled"
    assert (here.workspace / "x").read_text() == "x\n"
    assert second.http.delete(f"conversations/{here.id}").status_code == 204 and not here.workspace.exists()


def test_racing_turns_never_pass_a_budget(cluster, model):
    people = cluster.person("racer", "--daily-budget", "0.25")
    model.otherwise = lambda request: says(*numbers(1, 900)) + shell("true")
    agent = people[0].agent(WORKER + "executor: {max_output_tokens: 1000}\n")
    talks = [people[number % 2].open(agent=agent) for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        assert {events[-1]["status"] for events in pool.map(lambda talk: talk.turn(), talks)} == {"over_budget"}
    charges = "FROM budgets_charge c JOIN accounts_person p ON p.id = c.payer_id WHERE p.name = 'racer'"
    [(spent, workers)] = cluster.query(f"SELECT sum(cost), count(DISTINCT worker) {charges}")
    assert money.from_usd(0.2) < spent == model.bill <= money.from_usd(0.25) and workers == 2


def test_an_admins_stop_reaches_every_process(cluster, model):
    first, second = cluster.ada
    talk = second.talk_to(PLAIN)
    model.will(says("Wait", threading.Event()))
    talk.send()
    talk.wait_for("text")
    with httpx2.Client(base_url=first.installation.url) as browser:
        sign_up(browser, first.link)
        assert "Working" in browser.get("/activity/").text
        form = {"agent": talk.agent, "csrfmiddlewaretoken": browser.cookies["greenroom_csrf"]}
        browser.post("/activity/agent/stop/", data=form)
    assert talk.finish()[-1]["status"] == "cancelled"
    assert {second.open(agent=talk.agent).turn()[-1]["status"] for _ in range(6)} == {"denied"}


def test_evals_run_on_a_worker(cluster, model):
    first, second = cluster.ada
    agent = first.agent(PLAIN + "evals: [{name: greets, input: Hi, expect: {type: contains, value: hello}}]\n")
    run = first.http.post(f"agents/{agent}/evals/runs", json={}).json()
    until(lambda: second.http.get(f"agents/{agent}/evals/runs/{run['id']}").json()["cases"][0]["status"] == "pass")
    assert cluster.query("SELECT count(*) FROM evals_run WHERE worker IS NULL") == [(0,)]


def test_another_worker_recovers_what_a_dead_one_had(own, model):
    streaming, asking = own.ada.talk_to(PLAIN), own.ada.talk_to(ASKING)
    model.will(says("Half", threading.Event()), shell("echo x >> x"))
    streaming.send()
    streaming.wait_for("text")
    asking.send()
    (approval,) = asking.wait_for("approval_requested")
    own.add_worker()
    own.workers[0].kill()
    assert asking.post(f"approvals/{approval['id']}", allow=True).status_code == 200
    assert asking.finish()[-1]["status"] == "done" and (asking.workspace / "x").read_text() == "x\n"
    assert reply(events := streaming.finish()) == "Half" and events[-1]["status"] == "interrupted"
    assert own.query("SELECT count(*) FROM budgets_charge WHERE cost IS NULL") == [(0,)]
    assert streaming.turn()[-1]["status"] == "done"


def test_a_worker_that_was_taken_for_dead_does_nothing_more(own, model):
    talk, go_on = own.ada.talk_to(WORKER), threading.Event()
    model.will(says("Half", go_on) + shell("touch late"))
    talk.send()
    talk.wait_for("text")
    own.add_worker()
    own.workers[0].send_signal(signal.SIGSTOP)
    before = talk.finish()
    go_on.set()
    own.workers[0].send_signal(signal.SIGCONT)
    assert "ready" in own.workers[0].stdout.readline()
    assert talk.events() == before and before[-1]["status"] == "interrupted" and not (talk.workspace / "late").exists()
    own.workers[1].terminate()
    assert own.workers[1].wait(20) == 0 and talk.turn()[-1]["status"] == "done"


FREEZE = """
import os, signal
from django.db import transaction
from authoring.conversations.models import Conversation
with transaction.atomic():
    list(Conversation.objects.select_for_update())
    print(flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""


def test_a_machine_that_froze_in_a_transaction_does_not_keep_its_locks(own):
    talk = own.ada.talk_to(PLAIN)
    command = [sys.executable, "-c", PRELUDE + FREEZE]
    with subprocess.Popen(command, env=own.webs[0].environment, stdout=subprocess.PIPE) as frozen:
        try:
            assert frozen.stdout.readline() == b"\n"
            assert talk.turn()[-1]["status"] == "done"
        finally:
            frozen.kill()


def test_a_worker_that_is_told_to_stop_finishes_its_turn_and_hands_on_its_question(own, model):
    streaming, asking, go_on = own.ada.talk_to(PLAIN), own.ada.talk_to(ASKING), threading.Event()
    model.will(says("Half", go_on, " and half"), shell("touch x"))
    streaming.send()
    streaming.wait_for("text")
    asking.send()
    (approval,) = asking.wait_for("approval_requested")
    own.add_worker()
    own.workers[0].terminate()
    assert own.ada.talk_to(PLAIN).turn()[-1]["status"] == "done"
    go_on.set()
    assert own.workers[0].wait(20) == 0 and reply(streaming.finish()) == "Half and half"
    assert asking.post(f"approvals/{approval['id']}", allow=True).status_code == 200
    assert asking.finish()[-1]["status"] == "done" and (asking.workspace / "x").exists()
    own.workers[1].terminate()
    assert own.workers[1].wait(20) == 0 and own.errors.read_text() == ""
    refused = asking.post("messages", text="Anyone?")
    assert refused.status_code == 503 and "greenroom worker" in refused.text


def test_nothing_is_lost_with_redis(own, model, services):
    talk, go_on = own.ada.talk_to(PLAIN), threading.Event()
    model.will(says(*numbers(1, 50), go_on, *numbers(51, 100)))
    with talk.socket() as socket:
        talk.send()
        events = receive_until(socket, reply)
        services.redis.stop()
        try:
            go_on.set()
            assert reply(events + receive_until(socket, ended)) == "".join(numbers(1, 100))
            assert own.ada.talk_to(PLAIN).turn()[-1]["status"] == "done"
        finally:
            services.redis.start()
        talk.send()
        assert reply(receive_until(socket, ended)) == "Hello there."


def test_a_lost_database_ends_the_turn_and_the_next_message_works(own, model, services):
    talk, go_on, finish = own.ada.talk_to(PLAIN), threading.Event(), threading.Event()
    # A reply that had ended could still be stored whole, by the write that waits for a connection.
    model.will(says("Half", go_on, " and half", finish, "."))
    talk.send()
    talk.wait_for("text")
    services.postgres.stop()
    try:
        go_on.set()
        until(lambda: "lost touch with the database" in own.errors.read_text(), 30)
    finally:
        services.postgres.start()
    until(lambda: own.ada.http.get("me").status_code == 200, 30)
    assert talk.finish(40)[-1]["status"] == "interrupted"
    finish.set()
    assert talk.turn()[-1]["status"] == "done"
    until(lambda: own.query("SELECT count(*) FROM budgets_charge WHERE cost IS NULL") == [(0,)])
