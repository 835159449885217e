from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, Team
from authoring.accounts.names import called
from authoring.refusals import Forbidden, Refused

View = TypeVar("View", bound=Callable[..., Any])


def check_admin(person: Person) -> None:
    if not person.is_admin:
        raise Forbidden("That is only for admins.")


def admins_only(view: View) -> View:
    @wraps(view)
    def guarded(request: SignedIn, **route: Any) -> Any:
        check_admin(request.user)
        return view(request, **route)

    return cast(View, guarded)


def teams_run_by(person: Person) -> QuerySet[Team]:
    """An admin of the installation is an admin of every team."""
    teams = Team.objects.order_by("name")
    return teams if person.is_admin else teams.filter(memberships__person=person, memberships__is_admin=True)


def teams_seen_by(person: Person) -> QuerySet[Team]:
    teams = Team.objects.order_by("name")
    return teams if person.is_admin else teams.filter(id__in=person.memberships.values("team"))


def person_or_team(user: str | None, team: str | None) -> tuple[Person | None, Team | None]:
    """Whom something is shared with. Just one of the two is given, and found."""
    if (user is None) == (team is None):
        raise Refused('Give either "user" or "team".')
    person = Person.objects.filter(called(user), is_active=True).first() if user else None
    group = Team.objects.filter(called(team)).first() if team else None
    if person is None and group is None:
        name = (user or team or "")[:80]
        raise Refused(f'There is {"nobody" if team is None else "no team"} called "{name}".')
    return person, group


def find_team(person: Person, team_id: int) -> Team:
    return get_object_or_404(teams_seen_by(person), id=team_id)


def runs(person: Person, team: Team) -> bool:
    return teams_run_by(person).filter(id=team.id).exists()


def find_team_to_run(person: Person, team_id: int) -> Team:
    team = find_team(person, team_id)
    if not runs(person, team):
        raise Forbidden("That is only for the team's admins.")
    return team
