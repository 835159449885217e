import hmac
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.agents import ASKING, PLAIN
from tests.support.schedules import Scheduled
from tests.support.script import says, shell
from tests.support.server import of_kind, until


def test_a_retried_delivery_runs_once_with_its_body_as_data(ada, model, server):
    source = PLAIN.replace("Be brief.", "Cover {{ area }}.") + "params: {area: {type: string}}\n"
    hook = Scheduled(ada, source, webhook=True, params={"area": "Wales"})
    model.will(says("Noted."))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(hook.deliver, ['{"order": "é17"}'] * 4))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 202]
    [run] = hook.ended()
    assert run["status"] == "done" and run["cost_usd"] > 0 and len(model.requests) == 1 and "Wales" in model.sent()
    [message] = of_kind("message", hook.conversation(run).events())
    assert "data from outside" in message["text"] and '\n{"order": "é17"}\n</webhook-data-' in message["text"]
    assert run["conversation"] not in ada.http.get("conversations").text
    stored = str(server.query("SELECT * FROM schedules_schedule"))
    assert hook.made["secret"][6:] not in ada.http.get(hook.path).text + stored


def test_only_a_fresh_signature_with_the_present_secret_gets_in(ada, model):
    hook = Scheduled(ada, webhook=True)
    refused = [hook.call("x", {}), hook.deliver("x", age=400), hook.deliver("x", age=-400), hook.deliver("x", sent="y")]
    secret = hook.post("secret").json()["secret"]
    assert [answer.status_code for answer in (*refused, hook.deliver("x"))] == [401] * 5
    assert hook.deliver("x" * 75_001, secret=secret).status_code == 413
    hook.post("pause", paused=True)
    assert hook.deliver("x", secret=secret).status_code == 409 and hook.runs() == []
    hook.post("pause", paused=False)

    def from_github(event, delivery, key=secret):
        signature = "sha256=" + hmac.new(key.encode(), b"{}", "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": signature, "X-GitHub-Event": event, "X-GitHub-Delivery": delivery}
        return hook.call("{}", headers).status_code

    assert [from_github("push", "a", "wrong"), from_github("ping", "a")] == [401, 200] and hook.runs() == []
    assert [from_github("push", "b"), from_github("push", "c")] == [202, 200]
    assert len(hook.ended()) == 1 and "GitHub event: push" in model.sent()


def test_an_approval_is_refused_at_once_or_waits_in_the_inbox(ada, model):
    model.will(shell("touch marker"), says("I could not."), shell("touch marker"), says("Done."))
    hasty = Scheduled(ada, ASKING, every_minutes=600)
    hasty.post("runs")
    [run] = hasty.ended()
    assert run["detail"] == "1 approval was refused." and not (hasty.conversation(run).workspace / "marker").exists()

    patient = Scheduled(ada, ASKING, every_minutes=600, approval_wait_seconds=900)
    chat = patient.conversation(patient.post("runs").json())

    def with_its_deadline():
        waiting = ada.http.get("inbox").json()["approvals"]
        return [each for each in waiting if each["conversation"] == chat.id and each["expires_at"] < time.time() + 901]

    chat.post(f"approvals/{until(with_its_deadline)[0]['id']}", allow=True)
    chat.finish()
    assert (chat.workspace / "marker").exists()
