from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, Team

View = TypeVar("View", bound=Callable[..., Any])


def admins_only(view: View) -> View:
    @wraps(view)
    def guarded(request: SignedIn, **route: Any) -> Any:
        if not request.user.is_admin:
            raise PermissionDenied
        return view(request, **route)

    return cast(View, guarded)


def teams_run_by(person: Person) -> QuerySet[Team]:
    """An admin of the installation is an admin of every team."""
    teams = Team.objects.order_by("name")
    return teams if person.is_admin else teams.filter(memberships__person=person, memberships__is_admin=True)
