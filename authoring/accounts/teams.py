from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Count, Q, QuerySet

from authoring.accounts.access import teams_seen_by
from authoring.accounts.joining import drop_invites_beyond_rights
from authoring.accounts.models import EVERYONE, Membership, Person, Team
from authoring.accounts.names import called, team_name
from authoring.audit.trail import record
from authoring.conversations.revoking import rights_changed
from authoring.refusals import Conflict, Refused
from authoring.secrets.revoking import forget


def with_sizes(person: Person) -> QuerySet[Team]:
    return teams_seen_by(person).annotate(size=Count("memberships", filter=Q(memberships__person__is_active=True)))


def members(team: Team) -> QuerySet[Membership]:
    return team.memberships.filter(person__is_active=True).select_related("person").order_by("person__name")


@transaction.atomic
def create(actor: Person, name: str) -> Team:
    team = Team()
    _name(team, name)
    record(actor.id, "people", f"made the team {team.name}")
    return team


@transaction.atomic
def rename(actor: Person, team: Team, name: str) -> None:
    _check_changeable(team)
    before = team.name
    _name(team, name)
    record(actor.id, "people", f"renamed the team {before} to {team.name}")


@transaction.atomic
def require_pass(actor: Person, team: Team, required: bool) -> None:
    if Team.objects.filter(id=team.id).exclude(requires_pass=required).update(requires_pass=required):
        verb = "required" if required else "stopped requiring"
        record(actor.id, "publish", f"{verb} passing evals to publish, for the team {team.name}")
    team.requires_pass = required


def delete(actor: Person, team: Team) -> None:
    _check_changeable(team)
    for secret in team.secret_set.all():
        forget(actor.id, secret)
    with transaction.atomic():
        team.delete()
        record(actor.id, "people", f"deleted the team {team.name}")
    rights_changed()


@transaction.atomic
def set_member(actor: Person, team: Team, person: Person, is_admin: bool | None = None) -> None:
    """Adds them if need be. Without `is_admin`, a member keeps their role."""
    _check_changeable(team)
    membership, added = Membership.objects.get_or_create(team=team, person=person)
    if added:
        record(actor.id, "people", f"added {person.name} to the team {team.name}")
    if is_admin is not None and is_admin != membership.is_admin:
        membership.is_admin = is_admin
        membership.save(update_fields=["is_admin"])
        drop_invites_beyond_rights(person)
        role = "an admin" if is_admin else "no longer an admin"
        record(actor.id, "people", f"made {person.name} {role} of the team {team.name}")


def remove_member(actor: Person, team: Team, person: Person) -> None:
    _check_changeable(team)
    if person == actor and not actor.is_admin:
        raise Refused("You cannot take yourself out of a team, because its budget covers you. Ask another admin.")
    with transaction.atomic():
        if not team.memberships.filter(person=person).delete()[0]:
            raise Conflict(f"{person.name} is not in {team.name}.")
        drop_invites_beyond_rights(person)
        record(actor.id, "people", f"took {person.name} out of the team {team.name}")
    rights_changed(person.id)


def _check_changeable(team: Team) -> None:
    if team.is_everyone:
        raise Conflict(f'The team "{EVERYONE}" always holds all people, and cannot be changed.')


def _name(team: Team, name: str) -> None:
    try:
        team.name = team_name(name)
        if Team.objects.filter(called(team.name)).exclude(id=team.id).exists():
            raise IntegrityError
        team.save(update_fields=["name"] if team.id else None)
    except ValidationError as error:
        raise Refused(error.messages[0]) from None
    except IntegrityError:
        raise Conflict(f'There is already a team called "{team.name}".') from None
