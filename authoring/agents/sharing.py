"""Publishing an agent, and who may use it."""

import re
import secrets

from django.db import transaction

from authoring.accounts.access import person_or_team
from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.agents.models import Agent, Release, Role, Share, Tag
from authoring.audit.trail import record
from authoring.conversations.revoking import rights_changed
from authoring.evals.requirement import check_may_publish, check_may_share
from authoring.evals.state import EvalState, state_with
from authoring.refusals import Conflict, NoFileYet, Refused

ROLES = {role.label: role for role in (Role.RUN, Role.VIEW, Role.EDIT)}
LONGEST_NOTE = 2000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
MOST_TAGS, LONGEST_TAG = 10, 30


def publish(agent: Agent, publisher: Person, number: int, note: str) -> EvalState:
    """From now on, colleagues' new conversations begin with this version."""
    if agent.draft is None:
        raise NoFileYet
    if (version := agent.versions.filter(number=number).first()) is None:
        raise Refused(f"This agent has no version {number}.")
    if len(note) > LONGEST_NOTE:
        raise Refused(f"A note holds up to {LONGEST_NOTE:,} characters.")
    if UNSTORABLE.search(note):
        raise Refused("A note cannot hold a NUL or half of a character.")
    spec = drafts.valid_spec(agent, version)
    state = state_with(version, spec)
    if agent.published_id == version.id:
        return state
    check_may_publish(agent, publisher, version, state)
    verb = "rolled back to" if agent.published and number < agent.published.number else "published"
    with transaction.atomic():
        Release.objects.create(version=version, publisher=publisher, note=note.strip())
        agent.published = version
        agent.save(update_fields=["published", "updated"])
        tested = f", {'tested' if state.tested else 'not tested'}" if state.enabled else ""
        record(publisher.id, "publish", f"{verb} version {number} of {version.name}{tested}", agent.id)
    return state


def accept_card(agent: Agent, person: Person, number: int) -> None:
    """Only of the version that they would run, since that is the card which they were shown."""
    if agent.current is None or agent.current.number != number:
        raise Conflict("The agent has changed since you saw its permissions. Look at them again.")
    spec = drafts.valid_spec(agent, agent.current)
    consent.accept(person.id, agent.id, spec)
    record(person.id, "share", f"accepted the permissions of version {number} of {agent.name}", agent.id)


def share(agent: Agent, role: str, user: str | None = None, team: str | None = None) -> Share:
    """Sharing again with the same person or team changes their role."""
    if role not in ROLES:
        raise Refused("The role is run, view or edit.")
    person, group = person_or_team(user, team)
    if person == agent.owner:
        raise Refused("You own this agent already.")
    if group:
        check_may_share(agent, group)
    with transaction.atomic():
        shared, new = agent.shares.update_or_create(person=person, team=group, defaults={"role": ROLES[role]})
        record(agent.owner_id, "share", f"shared {agent.name} with {shared.whom} to {role}", agent.id)
    if not new:
        rights_changed(shared.person_id)
    return shared


def unshare(agent: Agent, shared: Share) -> None:
    with transaction.atomic():
        record(agent.owner_id, "share", f"stopped sharing {agent.name} with {shared.whom}", agent.id)
        shared.delete()
    rights_changed(shared.person_id)


@transaction.atomic
def set_link(agent: Agent, on: bool) -> None:
    agent.link = secrets.token_urlsafe(24) if on else ""
    agent.save(update_fields=["link"])
    record(agent.owner_id, "share", f"{'made a' if on else 'revoked the'} download link for {agent.name}", agent.id)


@transaction.atomic
def set_tags(agent: Agent, text: str) -> None:
    names = {" ".join(name.casefold().split()) for name in text.replace("\0", "").split(",")} - {""}
    if len(names) > MOST_TAGS or any(len(name) > LONGEST_TAG for name in names):
        raise Refused(f"An agent takes up to {MOST_TAGS} tags of up to {LONGEST_TAG} characters, between commas.")
    Agent.objects.select_for_update(no_key=True).filter(id=agent.id).exists()
    agent.tags.all().delete()
    Tag.objects.bulk_create(Tag(agent=agent, name=name) for name in names)
