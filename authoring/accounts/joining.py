"""How somebody gets an account, and a password."""

from datetime import timedelta

from django.db import IntegrityError, transaction

from authoring.accounts.access import teams_run_by
from authoring.accounts.models import Invite, Membership, Person, SignInLink, Team
from authoring.accounts.tokens import new_invite
from authoring.agents.models import Agent, Role
from authoring.audit.trail import record
from authoring.refusals import Conflict


class UsedUp(Conflict):
    def __init__(self) -> None:
        super().__init__("This link no longer works. Ask for a new one.")


@transaction.atomic
def invite(inviter: Person, team: Team | None, note: str, days: int, agent: Agent | None = None) -> str:
    team = None if team and team.is_everyone else team
    record(inviter.id, "people", f"made an invite{_details(team, note)}")
    return new_invite(inviter, team, note, timedelta(days=days), agent.id if agent else None)


def agent_shared_by(invite: Invite) -> Agent | None:
    """Only while it is the inviter's to share."""
    agents = Agent.objects.filter(owner=invite.inviter, deleted=False).exclude(published=None)
    return agents.filter(id=invite.agent_id).first() if invite.agent_id else None


@transaction.atomic
def revoke(actor: Person, invite: Invite) -> None:
    invite.delete()
    record(actor.id, "people", f"revoked an invite{_details(invite.team, invite.note)}")


def drop_invites_beyond_rights(person: Person) -> None:
    if not person.is_admin:
        person.invites.exclude(team__in=teams_run_by(person)).delete()


@transaction.atomic
def accept(invite: Invite, person: Person) -> None:
    _use_up(invite)
    add(person)
    if invite.team:
        Membership.objects.create(team=invite.team, person=person)
    record(person.id, "people", f"joined with {invite.inviter.name}'s invite{_details(invite.team, invite.note)}")
    if agent := agent_shared_by(invite):
        agent.shares.create(person=person, role=Role.RUN)
        record(agent.owner_id, "share", f"shared {agent.name} with {person.name} to run", agent.id)


@transaction.atomic
def use_link(link: SignInLink, person: Person) -> None:
    if link.person_id is None:
        # Each web process may have printed one, and the first to be used ends them all.
        first_links = SignInLink.objects.filter(person=None)
        if link not in first_links.select_for_update().order_by("id"):
            raise UsedUp
        first_links.delete()
        add(person)
        record(person.id, "people", "became the first admin")
    else:
        Person.objects.lock(link.person_id)  # Before the link, in the order in which an admin's reset takes them.
        _use_up(link)
        person.save(update_fields=["password"])
        record(person.id, "people", "set their password with a sign-in link")


def add(person: Person) -> None:
    try:
        person.save()
    except IntegrityError:
        raise Conflict("That name is taken.") from None


def _use_up(link: Invite | SignInLink) -> None:
    # Of two requests at once, only one deletes the row.
    if not link.delete()[0]:
        raise UsedUp


def _details(team: Team | None, note: str) -> str:
    return (f" to the team {team.name}" if team else "") + (f" for {note}" if note else "")
