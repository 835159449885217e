"""Fills an installation with many of everything, and lists the address of every GET route in it."""

import random
import re
import string
import time
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from uuid import UUID

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from authoring.accounts.models import Membership, Person, Team
from authoring.accounts.tokens import new_invite, new_link, new_token
from authoring.agents import drafts, sharing
from authoring.agents.models import Agent, Consent, Release, Role, Share, Tag, Version
from authoring.audit.models import Entry
from authoring.budgets.models import Budget, Charge, TopUpRequest
from authoring.connections.store import Records
from authoring.conversations.models import Conversation, Reader, SearchText
from authoring.conversations.records import store_events
from authoring.conversations.starting import start_talking
from authoring.documents.holding import store as documents
from authoring.documents.models import PendingDocument
from authoring.evals import records
from authoring.evals.models import Outcome
from authoring.evals.planning import plan_for
from authoring.schedules import plans
from authoring.schedules.models import Run
from authoring.secrets import store as secrets
from authoring.secrets.models import Grant, Use
from authoring.urls import APPS
from runtime.events import ApprovalRequested, Message, Text, TurnEnded

PROMPT = "Mind the details. " * 200
DOCUMENT = "documents/0.txt"
TOTALS = """
INSERT INTO budgets_total (kind, period, payer, start, name, cost)
SELECT '{}', '{}', {} + 0, {}, {}, sum(cost) FROM budgets_charge GROUP BY 4, 3, 5
"""
VARIANTS = (
    "library/?q=area+group1",
    "library/?tag=kind1&page=9",
    "library/<agent_id>/history/?from=1",
    "conversations/?q=nowhere-at-all",
    "conversations/?q=title",
    "conversations/?shared=1",
    "conversations/?automatic=1",
    "conversations/?page=500",
    "usage/?first=<month_ago>",
    "usage/?first=<year_ago>",
    "usage/charges/?first=<year_ago>",
    "audit/?text=nowhere-at-all",
)
# Two answer only a provider's redirect, and the others send one file from the disk.
LEFT_OUT = ("callback/", "/<attachment_id>", "files/<name>")


@dataclass
class Size:
    people: int
    agents: int
    conversations: int
    charges: int
    """And a fifth as many entries in the audit log."""
    versions: int
    """Of the busy agent."""
    each: int
    """Of its documents, cases and runs, of a team's members, and of a person's schedules, approvals and secrets."""


@transaction.atomic
def fill(size):
    """For an admin and a member: headers that sign them in, and an address for each route.

    The member owns the busy agent, which has most of the conversations, and most of those are the member's.
    """
    chance = random.Random(0)
    people = [Person.objects.create(name=f"person{n}", is_admin=n == 0) for n in range(size.people)]
    admin, member = people[:2]
    teams = _teams(people, size)
    agents = _agents(people, size)
    busy = _busy_agent(member, people, size)
    _conversations(people, busy, agents, size, chance)
    _charges(people, [busy, *agents], size, chance)
    shared = _evals(busy, size, chance) | {
        "agent_id": busy.id,
        "number": 2,
        "seq": 3,
        "link": busy.link,
        "path": DOCUMENT,
        "model": f"{member.name}/busy",
        "person_id": member.id,
        "team_id": teams[0].id,
        "charge_id": Charge.objects.latest("id").id,
        "handler": "blast_radius",
        "month_ago": timezone.localdate() - timedelta(days=29),
        "year_ago": timezone.localdate() - timedelta(days=364),
    }
    tokens = {"welcome": new_link(people[-1]), "join": new_invite(admin, None)}
    found = {}
    for role, person in (("admin", admin), ("member", member)):
        client = Client()
        client.force_login(person)
        headers = {
            "Authorization": f"Bearer {new_token(person)}",
            "Cookie": f"greenroom_session={client.session.session_key}",
        }
        values = shared | _belongings(person, people, teams[0], busy, agents, size, chance)
        found[role] = {"headers": headers, "addresses": _addresses(person, values, tokens)}
    return {"people": found, "busy": str(busy.id)}


def _addresses(person, values, tokens):
    routes = [route for app in APPS for route in import_module(f"tests.authoring.routes.{app}").ROUTES]
    for_admins = {route.request[4:] for route in routes if route.who["owner"] == 403}
    paths = [
        route.request[4:] + ("?path=<path>" if route.form else "")
        for route in routes
        if route.request.startswith("GET ") and not any(part in route.request for part in LEFT_OUT)
    ]
    addresses = {}
    for path in (*paths, *VARIANTS):
        if person.is_admin or path.partition("?")[0] not in for_admins:
            first = path.partition("/")[0]
            own = {"name": "pi" if first == "harnesses" else "KEY0", "token": tokens.get(first, "/").split("/")[-2]}
            addresses[f"/{path}"] = "/" + re.sub(r"<(\w+)>", r"{\1}", path).format_map(values | own)
    return addresses


def _insert(like, columns, rows):
    """Copies of `like` that differ in these columns. The ORM would take a minute over a million."""
    fields = [field for field in like._meta.concrete_fields if field is not like._meta.auto_field]
    same = {f.column: f.get_db_prep_save(f.pre_save(like, True), connection) for f in fields if f.column not in columns}
    names, rest = [*columns, *same], tuple(same.values())
    sql = f"INSERT INTO {like._meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    with connection.cursor() as cursor:
        cursor.executemany(sql, (row + rest for row in rows))


def _new_id(chance):
    return UUID(int=chance.getrandbits(128))


def _teams(people, size):
    teams = [Team.objects.create(name=f"team{n}") for n in range(size.each)]
    Membership.objects.bulk_create(
        Membership(team=teams[0], person=person, is_admin=True) for person in people[: size.each]
    )
    Membership.objects.bulk_create(Membership(team=team, person=people[1]) for team in teams[1:])
    Budget.objects.bulk_create(Budget(holder=f"team/{team.id}", team=team, daily=10**15) for team in teams)
    Budget.objects.bulk_create(Budget(holder=f"person/{person.id}", daily=10**15) for person in people)
    lapses = timezone.localdate() + timedelta(days=2)
    TopUpRequest.objects.bulk_create(
        TopUpRequest(person=person, holder=f"person/{person.id}", period="day", lapses=lapses)
        for person in people[: size.each]
    )
    for team in teams:
        new_invite(people[0], teams[0], team.name)
    return teams


def _agents(people, size):
    """All are shared with everyone, and the first two people have accepted them."""
    everyone = Team.objects.get(name="everyone")
    agents = Agent.objects.bulk_create(Agent(owner=people[n % len(people)]) for n in range(size.agents))
    for n, agent in enumerate(agents):
        name, about = f"agent{n}", f"Looks after area {n}."
        agent.draft = agent.published = Version(
            agent=agent,
            number=1,
            name=name,
            about=about,
            keywords=f"{name} {about}".casefold(),
            source=f"name: {name}\ndescription: {about}\nprompt: {PROMPT}\n",
            author=agent.owner,
        )
    Version.objects.bulk_create(agent.draft for agent in agents)
    Agent.objects.bulk_update(agents, ["draft", "published"], batch_size=200)
    Release.objects.bulk_create(Release(version=agent.draft, publisher=agent.owner) for agent in agents)
    Share.objects.bulk_create(Share(agent=agent, team=everyone, role=Role.VIEW) for agent in agents)
    Share.objects.bulk_create(
        Share(agent=agent, person=people[(n + 1) % len(people)], role=Role.EDIT) for n, agent in enumerate(agents)
    )
    Tag.objects.bulk_create(
        Tag(agent=agent, name=name) for n, agent in enumerate(agents) for name in (f"group{n % 40}", f"kind{n % 7}")
    )
    powers = Consent.objects.get(agent=drafts.create(people[1], "name: a\nprompt: B\n", "agent.yaml", {})).powers
    Consent.objects.bulk_create(Consent(agent=a, person=p, powers=powers) for a in agents for p in people[:2])
    Budget.objects.bulk_create(Budget(holder=f"agent/{agent.id.hex}", daily=10**15) for agent in agents[: size.each])
    return agents


def _busy_agent(owner, people, size):
    cases = "".join(f"  - {{name: case{n}, input: Say hello}}\n" for n in range(size.each))
    source = f"name: busy\nprompt: {PROMPT}\nknowledge: [documents/]\nevals:\n{cases}"
    files = {f"documents/{n}.txt": f"Kettles may be returned within {n} days." for n in range(size.each)}
    agent = drafts.create(owner, source, "agent.yaml", files)
    kept = {name: getattr(agent.draft, name) for name in ("agent", "name", "keywords", "files")}
    versions = Version.objects.bulk_create(
        Version(number=n, source=f"{source}# Change {n}\n", note="Changed", author=people[n % len(people)], **kept)
        for n in range(2, size.versions + 1)
    )
    Release.objects.bulk_create(Release(version=each, publisher=each.author, note="Better") for each in versions)
    agent.draft = agent.published = versions[-1]
    agent.save()
    Share.objects.bulk_create(Share(agent=agent, person=each, role=Role.EDIT) for each in people if each != owner)
    sharing.set_link(agent, True)
    for person in people[:2]:
        sharing.accept_card(agent, person, agent.version)
    return agent


def _conversations(people, busy, agents, size, chance):
    def row(n, id):
        agent = busy if n % 3 else chance.choice(agents)
        person = people[1] if n % 5 < 3 else chance.choice(people)
        when = connection.ops.adapt_datetimefield_value(start + timedelta(minutes=n))
        return id, person.id, agent.id.hex, agent.draft_id, when, when

    start = timezone.now() - timedelta(minutes=size.conversations)
    ids = [_new_id(chance).hex for _ in range(size.conversations)]
    columns = ("id", "person_id", "agent_id", "version_id", "created", "active")
    _insert(Conversation(title="A title"), columns, (row(n, id) for n, id in enumerate(ids)))
    texts = ["".join(chance.choices(string.ascii_lowercase + " " * 5, k=1000)) for _ in range(50)]
    said = ((id, seq, chance.choice(texts) if seq else "a title") for id in ids for seq in range(4))
    _insert(SearchText(), ("conversation_id", "seq", "text"), said)


def _charges(people, agents, size, chance):
    """Everyone uses every agent over a year, in no pattern. That leaves the sums as many rows as they can have."""
    days = [str(timezone.localdate() - timedelta(days=n)) for n in range(365)]
    who = chance.choices([person.id for person in people], k=size.charges)
    what = chance.choices([agent.id.hex for agent in agents], k=size.charges)
    when = [days[(size.charges - 1 - n) * min(365, size.charges // 20) // size.charges] for n in range(size.charges)]
    charges = ((who[n], what[n], when[n], f"model-{n % 3}", 1000 * (n % 9973)) for n in range(size.charges))
    _insert(Charge(keys=[], held=0), ("payer_id", "agent_id", "day", "model", "cost"), charges)
    agent, month = "replace(CAST(agent_id AS text), '-', '')", "date(substr(CAST(day AS text), 1, 8) || '01')"
    with connection.cursor() as cursor:
        for kind, payer, name in (("model", "payer_id", "model"), ("agent", "payer_id", agent), ("agent", 0, agent)):
            for period, start in (("day", "day"), ("month", month)):
                cursor.execute(TOTALS.format(kind, period, payer, start, name))
    _insert(
        Entry(kind="publish", text="published a version"),
        ("actor_id", "agent_id"),
        zip(who[::5], what[::5], strict=True),
    )


def _evals(agent, size, chance):
    for n in range(size.each):
        records.open_run(run_id := _new_id(chance), plan_for(agent.owner_id, agent.id, agent.version - n % 2, None))
        records.close_run(run_id, "Stopped.")
    return {"run_id": run_id, "outcome_id": Outcome.objects.latest("id").id}


def _belongings(person, people, team, busy, agents, size, chance):
    now, pointer = timezone.now(), documents().put(b"Kettles may be returned.")
    for n in range(size.each):
        asking = start_talking(person, agents[n], accepted=True)
        asked = ApprovalRequested(seq=2, id="a", reason="Go on?", subject="message-1", expires_at=time.time() + 10**6)
        store_events(asking.id, [Message(seq=1, text="Hi"), asked])
        Reader.objects.create(conversation=asking, team=team)
        schedule, _ = plans.create(
            person, agents[n], plans.SchedulePlan(name=f"Report {n}", message="Go", webhook=True)
        )
        ran = [start_talking(person, agents[n], origin="webhook", accepted=True)] + [None] * (4 * size.each)
        Run.objects.bulk_create(
            Run(schedule=schedule, key=key, cause="webhook", due=now, status="done", conversation=each, cost=5)
            for key, each in enumerate(ran)
        )
        for secret in (secrets.store(person.id, f"KEY{n}", "x"), secrets.store(person.id, f"KEY{n}", "x", team)):
            Use.objects.create(secret=secret, person=person, agent_id=agents[n].id, at=now)
        Grant.objects.get_or_create(secret=secret, agent=agents[n], defaults={"destinations": []})
        Records(person.id, f"https://shop{n}.invalid/mcp").want("shop", agents[n].id, {})
        PendingDocument.objects.create(
            person=person, path=f"documents/{n}.txt", sha256=pointer.sha256, size=pointer.size
        )
        new_token(person, f"Token {n}")
    own = start_talking(person, busy)
    store_events(own.id, [Message(seq=1, text="Hi"), Text(seq=2, text="Hello"), TurnEnded(seq=3, status="done")])
    Reader.objects.bulk_create(Reader(conversation=own, person=each) for each in people[2:])
    return {"conversation_id": own.id, "schedule_id": schedule.id}
