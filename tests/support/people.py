"""Steps with Django's test client."""

from django.test import Client

from authoring.accounts.models import Person
from authoring.audit.models import Entry
from tests.support.browser import PASSWORD


def with_password(name, **fields):
    person = Person(name=name, **fields)
    person.set_password(PASSWORD)
    person.save()
    return person


def sign_in(name, password=PASSWORD, client=None, **request):
    return (client or Client()).post("/sign-in/", {"username": name, "password": password}, **request)


def who(client):
    page = client.get("/account/")
    return page.context["user"].name if page.status_code == 200 else None


def shown(response):
    """The link or token on a page that shows it once."""
    assert "no-store" in response["Cache-Control"]
    ((_, value),) = response.context["values"]
    return value


def audited():
    return "\n".join(Entry.objects.values_list("text", flat=True))
