"""Write this version's stored installation and its backup: `make fixture`. Those of released versions never change."""

import json
import os
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import django
import httpx2

from runtime.events import Event
from tests.stored.opening import AGENT, DOCUMENT, STORED, open_stored
from tests.support import stand_in_service
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.attachments import drawing
from tests.support.browser import sign_up, submit
from tests.support.schedules import Scheduled
from tests.support.script import calls, says, shell
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation
from tests.support.waiting import until

SECRET = "made-up-shop-token"
FAR_OFF = datetime(2100, 1, 1, tzinfo=UTC)
UNUSED_TABLES = {"auth_group", "auth_group_permissions", "account_emailaddress", "account_emailconfirmation"}
UNUSED_TABLES |= {"socialaccount_socialapp", "socialaccount_socialtoken"}
BUSY = (
    WORKER
    + """timers: true
async: true
params: {city: {default: Oslo}}
policies:
  mark:
    handler: cel_policy
    on: [request]
    factory_params: {expression: '{"result": "ALLOW", "set_labels": {"asked": "yes"}}'}
tools:
  billing: {type: handoff, description: Bills., prompt: Explain bills.}
"""
)


def done(response):
    assert response.status_code < 400, response.text
    return response


def people(server, browser):
    ada = server.person("ada", "--admin", "--daily-budget", "7.5", "--team", "support")
    bob = server.person("bob", "--daily-budget", "0", "--team", "support")
    sign_up(browser, ada.link)
    done(submit(browser, "/people/invites/", "/people/", days=7))
    done(submit(browser, "/model/prices/", "/model/", model="made-up", input_usd="0.123456", output_usd="99999.5"))
    done(submit(browser, "/harnesses/allow/", "/harnesses/", kind="remote"))
    done(ada.http.put("secrets/SHOP_TOKEN", json={"value": SECRET}))
    return ada, bob


def shared_agent(ada, bob, browser):
    agent = ada.agent(AGENT)
    done(ada.http.post(f"agents/{agent}/documents", files={"files": ("returns.txt", DOCUMENT)}))
    done(ada.http.post(f"agents/{agent}/publish", json={"note": "First"}))
    done(ada.http.post(f"agents/{agent}/shares", json={"team": "support", "role": "run"}))
    done(submit(browser, f"/agents/{agent}/tags/", "/", tags="shop"))
    token = {"csrfmiddlewaretoken": browser.cookies["greenroom_csrf"]}
    done(browser.post("/documents/add/", data=token, files={"file": ("later.txt", b"For an agent yet to be made.")}))
    run = done(ada.http.post(f"agents/{agent}/evals/runs", json={})).json()["id"]
    until(lambda: ada.installation.query("select 1 from evals_run where ended is not null"))

    done(bob.http.post(f"agents/{agent}/consent", json={"version": 2}))
    broke = bob.open(agent=agent)
    assert broke.turn()[-1]["status"] == "over_budget"
    with httpx2.Client(base_url=bob.installation.url) as bobs:
        sign_up(bobs, bob.link)
        done(submit(bobs, f"/conversations/{broke.id}/budget/ask/", "/", note="For the launch"))
    return {"agent": agent, "eval_run": run, "broke": broke.id}


def finished_conversations(ada, browser, model):
    chat = ada.talk_to(WORKER)
    files = (("dot.png", drawing((2, 2))), ("note.txt", b"Attached."))
    ids = [ada.http.post(f"conversations/{chat.id}/attachments", files={"file": file}).json()["id"] for file in files]
    model.will(says("Looking.", thinking="Hm.") + shell("echo 17 > días.txt"), says("Seventeen días ☕"))
    done(chat.post("messages", text="How long for a kettle?", attachments=ids))
    chat.finish()
    done(chat.post("shares", user="bob"))

    busy = ada.open(agent=ada.agent(BUSY), params={"city": "Bergen"})
    done(busy.post("policies", handler="max_tool_calls_per_session", factory_params={"limit": 50}))
    model.will(calls("sys_timer_set", seconds=1, note="Oven"))
    busy.send()
    busy.wait_for("turn_ended", 2)
    model.will(calls("sys_call_async", tool="sys_os_shell", args=json.dumps({"command": "echo behind"})))
    busy.turn()
    model.will(calls("sys_handoff", agent="billing"))
    busy.turn()

    long = ada.talk_to(PLAIN + "executor: {context_window: 4000}\n")
    while not any(event["kind"] == "compacted" for event in long.turn("word " * 400)):
        assert long.events()[-1]["status"] == "done", long.events()[-1]

    model.will(calls("write_agent", yaml=PLAIN), says("Made it."), calls("write_agent", yaml="name: a\n"))
    building = ada.open(build=None)
    building.turn("An agent. Its api_key=sk-made-up-0a1B2c3D4e5F6g7H8i9J0k")
    building.turn("Break it")

    with stand_in_service.serving() as service:
        host = f"127.0.0.1:{service.server_port}"
        done(submit(browser, "/access/hosts/", "/access/", host=host))
        end = ada.talk_to(PLAIN + f"executor: {service.executor}\n").turn()[-1]
        assert end["status"] == "done", end
        done(submit(browser, "/access/hosts/remove/", "/access/", host=host))

    done(submit(browser, "/policies/save/blast_radius/", "/policies/", name="careful"))
    hook = Scheduled(ada, webhook=True)
    done(hook.deliver("{}"))
    hook.ended()
    return {"chat": chat.id, "attachment": ids[1], "hook": {key: hook.made[key] for key in ("id", "secret")}}


def unfinished_conversations(ada, model, release):
    """They end with the server killed in the middle of a reply."""
    waiting, flying = ada.talk_to(ASKING), ada.talk_to(PLAIN)
    model.will(shell("echo first > first.txt"), shell("echo once >> approved.txt"))
    waiting.send()
    done(waiting.post(f"approvals/{waiting.wait_for('approval_requested')[0]['id']}", allow=True))
    approval = waiting.wait_for("approval_requested", 2)[1]
    model.will(says("First ", release))
    flying.send()
    flying.wait_for("text")
    ada.installation.restart()
    flying.wait_for("turn_ended")
    flying.seen = len(flying.events())
    done(flying.post("resume"))
    flying.finish(seconds=60)
    model.will(says("Half a ", release))
    flying.send()
    flying.wait_for("text")
    return {"waiting": waiting.id, "approval": approval["id"], "flying": flying.id}


def rows_of_outside_services(agent_id):
    """These would take a provider, an OAuth server or a second machine. Nothing here is ever contacted."""
    from allauth.socialaccount.models import SocialAccount

    from authoring.accounts.models import Cached, Person, SignOn, Team
    from authoring.cluster.models import Order, Stamp
    from authoring.connections.models import Record, digest_of
    from authoring.connections.store import Records
    from authoring.installation.models import ModelChoice, StoredProvider
    from authoring.secrets import store
    from authoring.secrets.models import Grant, Secret, Use
    from authoring.storage.encryption import cipher

    ada, team, url = Person.objects.get(name="ada"), Team.objects.get(name="support"), "https://shop.invalid/mcp"
    sealed = cipher().encrypt(b"made-up").decode()
    provider = SignOn.objects.create(label="Acme", issuer="https://id.invalid", client_id="a", encrypted_secret=sealed)
    SocialAccount.objects.create(user=ada, provider=provider.key, uid="7")
    Cached.objects.get_or_create(cache_key="made-up", defaults={"value": "", "expires": FAR_OFF})
    Records(ada.id, url).want("shop", agent_id, {})
    Record.objects.create(key="made-up", person=ada, server=digest_of(url), encrypted=cipher().encrypt(b"{}").decode())
    StoredProvider.objects.create(name="openai", base_url="https://models.invalid/v1", encrypted_key=sealed)
    ModelChoice.objects.create(model="anthropic/claude-sonnet-4-6")
    store.store(ada.id, "TEAM_TOKEN", SECRET, team)
    ours = Secret.objects.get(team=team)
    Grant.objects.create(secret=ours, agent_id=agent_id, destinations=[])
    Use.objects.create(secret=ours, person=ada, agent_id=agent_id, at=datetime.now(UTC))
    Order.objects.create(subject=agent_id, call="", worker=1, outcome="")
    Stamp.objects.get_or_create(topic="settings")


def keep_from_expiring():
    from django.contrib.sessions.models import Session
    from django.db.models import F, Value
    from django.db.models.functions import Replace

    from authoring.budgets.models import TopUpRequest
    from authoring.conversations.models import OpenApproval, StoredEvent

    Session.objects.update(expire_date=FAR_OFF)
    TopUpRequest.objects.update(lapses=FAR_OFF.date())
    later = Replace(F("json"), Value(repr(OpenApproval.objects.get().expires_at)), Value(repr(FAR_OFF.timestamp())))
    StoredEvent.objects.update(json=later)
    OpenApproval.objects.update(json=later, expires_at=FAR_OFF.timestamp())


def check_complete(server):
    tables = {name for (name,) in server.query("select name from sqlite_master where type = 'table'")}
    empty = {name for name in tables - UNUSED_TABLES if not server.query(f"select 1 from {name} limit 1")}
    kinds = {kind.model_fields["kind"].default for kind in get_args(get_args(Event)[0])}
    events = [json.loads(text) for (text,) in server.query("select json from conversations_storedevent")]
    missing = kinds - {event.get("event", event)["kind"] for event in events} - {event["kind"] for event in events}
    assert not empty and not missing, f"Have this script make: {sorted(empty | missing)}"


def store(server, known, target):
    shutil.rmtree(target, ignore_errors=True)
    (home := target / "home").mkdir(parents=True)
    shutil.copyfile(server.home / "secret_key", home / "secret_key")
    for name in ("documents", "results", "workspaces"):
        # An index is made again from its document.
        shutil.copytree(server.home / name, home / name, ignore=shutil.ignore_patterns("*.sqlite*", "*.lock"))
    for folder in sorted(home.rglob("*/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
    with closing(sqlite3.connect(server.home / "greenroom.sqlite3")) as database:
        (target / "database.sql").write_text("\n".join(database.iterdump()) + "\n", "utf-8")
    (target / "known.json").write_text(json.dumps(known, indent=2) + "\n")
    for file in filter(Path.is_file, target.rglob("*")):
        assert not any(os.fsencode(path) in file.read_bytes() for path in (server.home.parent, Path.cwd())), file

    open_stored(target, (copy := Installation(server.home.with_name("copy"))).home)
    assert copy.command("backup", target / "backup.tar.gz").returncode == 0


def main():
    model, release = ScriptedModel(), threading.Event()
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "home"), model.environment())
        server.home.mkdir()
        (server.home / "secret_key").write_text("a-made-up-key-that-only-this-stored-installation-has-ever-used")
        with server, httpx2.Client(base_url=server.url) as browser:
            ada, bob = people(server, browser)
            known = shared_agent(ada, bob, browser) | finished_conversations(ada, browser, model)
            known |= unfinished_conversations(ada, model, release)
            known["tokens"] = {"ada": ada.headers["Authorization"][7:], "bob": bob.headers["Authorization"][7:]}
            known["session"] = browser.cookies["greenroom_session"]
        release.set()
        os.environ.update(GREENROOM_HOME=str(server.home), DJANGO_SETTINGS_MODULE="authoring.settings")
        os.environ.update(DATABASE_URL="", REDIS_URL="")
        django.setup()
        rows_of_outside_services(known["agent"])
        keep_from_expiring()
        check_complete(server)
        store(server, known, STORED / version("greenroom"))
    model.stop()


if __name__ == "__main__":
    main()
