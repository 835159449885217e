import argparse
import shlex
from typing import TYPE_CHECKING

from authoring import startup
from authoring.cli.exits import SUCCESS, SetupError
from runtime.money import dollars, from_usd

if TYPE_CHECKING:
    from authoring.accounts.models import Person


def main(arguments: argparse.Namespace) -> int:
    startup.open_database()
    from django.core.exceptions import ValidationError
    from django.db import transaction

    try:
        with transaction.atomic():
            printed = _act(arguments)
    except ValidationError as error:
        raise SetupError(" ".join(error.messages)) from error
    print(printed)
    return SUCCESS


def _act(arguments: argparse.Namespace) -> str:
    from authoring.accounts.models import Person
    from authoring.accounts.tokens import new_link, new_token
    from authoring.audit.trail import record
    from authoring.budgets.limits import set_daily

    person = Person.objects.named(arguments.name)
    if person and not person.is_active:
        raise SetupError(f"{person.name} has been removed. An admin can bring them back on the People page.")
    if arguments.action == "add":
        if person:
            command = f"greenroom user link {shlex.quote(person.name)}"
            raise SetupError(f"{person.name} exists. For a new sign-in link, run: {command}")
        person = _add(arguments)
    if person is None:
        raise SetupError(f'There is nobody called "{arguments.name}". Add them with: greenroom user add NAME')
    if arguments.action in ("add", "budget") and arguments.daily_budget is not None:
        set_daily(person.id, from_usd(arguments.daily_budget))
        record(None, "budget", f"set {person.name}'s daily limit to ${arguments.daily_budget} on the command line")
    if arguments.action == "budget":
        return f"{person.name} can spend {dollars(from_usd(arguments.daily_budget))} a day."
    made = "an API token" if arguments.action == "token" else "a sign-in link"
    record(None, "people", f"made {made} for {person.name} on the command line")
    return new_token(person) if arguments.action == "token" else new_link(person)


def _add(arguments: argparse.Namespace) -> "Person":
    from authoring.accounts.models import Membership, Person, Team
    from authoring.accounts.names import called, team_name
    from authoring.audit.trail import record

    person = Person(name=arguments.name, is_admin=arguments.admin)
    person.set_unusable_password()
    person.full_clean()
    person.save()
    record(None, "people", f"added {person.name}{' as an admin' if person.is_admin else ''} on the command line")
    for name in map(team_name, arguments.team):
        team, _ = Team.objects.filter(called(name)).get_or_create(defaults={"name": name})
        Membership.objects.get_or_create(team=team, person=person)
        record(None, "people", f"added {person.name} to the team {team.name} on the command line")
    return person
