from authoring.accounts.models import Person
from authoring.accounts.tokens import new_link
from tests.authoring.routes.table import OPEN, SIGNED_IN, Route


def link(world):
    return {"token": new_link(Person.objects.create(name="newcomer")).split("/")[-2]}


ROUTES = [
    Route("GET sign-in/", OPEN),
    Route("POST sign-out/", SIGNED_IN),
    Route("GET welcome/<token>/", OPEN, prepare=link),
]
