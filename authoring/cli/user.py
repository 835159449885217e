import argparse

from authoring import startup
from authoring.cli.exits import SUCCESS, SetupError
from runtime.money import from_usd


def main(arguments: argparse.Namespace) -> int:
    startup.open_database()
    from django.core.exceptions import ValidationError

    from authoring.accounts.models import Person
    from authoring.accounts.tokens import new_link, new_token

    person = Person.objects.filter(name__iexact=arguments.name).first()
    if arguments.action == "add":
        if person:
            raise SetupError(f"{person.name} exists. For a new sign-in link, run: greenroom user link {person.name}")
        person = Person(name=arguments.name, is_admin=arguments.admin)
        person.set_unusable_password()
    if person is None:
        raise SetupError(f'There is nobody called "{arguments.name}". Add them with: greenroom user add NAME')
    if arguments.action in ("add", "budget"):
        if arguments.daily_budget is not None:
            person.daily_budget = from_usd(arguments.daily_budget)
        try:
            person.full_clean()
        except ValidationError as error:
            raise SetupError(" ".join(error.messages)) from error
        person.save()
    if arguments.action != "budget":
        print(new_token(person) if arguments.action == "token" else new_link(person))
    return SUCCESS
