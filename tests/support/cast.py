"""Several signed-in people on a running server. One process makes them all, where the command needs two for each."""

import json
import subprocess
import sys
from functools import cache
from types import SimpleNamespace

from tests.support.server import Person

ROLES = ("owner", "editor", "viewer", "runner", "stranger", "admin", "reader")
SCRIPT = """
import json, sys, django
django.setup()
from django.test import Client
from authoring.accounts.models import Person
from authoring.accounts.tokens import new_token

def made(role):
    person, client = Person.objects.create(name=f"cast-{role}", is_admin=role == "admin"), Client()
    client.force_login(person)
    return person.id, new_token(person), client.session.session_key

print(json.dumps({role: made(role) for role in sys.argv[1:]}))
"""


@cache
def cast_of(server):
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "authoring.settings"}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *ROLES], env=environment)
    cast = SimpleNamespace()
    for role, (id, token, session) in json.loads(printed).items():
        person = Person(server, token, None)
        person.id, person.name, person.session = id, f"cast-{role}", session
        person.cookie = {"Cookie": f"greenroom_session={session}"}
        setattr(cast, role, person)
    return cast


def sign_in(page, person):
    page.context.add_cookies([{"name": "greenroom_session", "value": person.session, "url": person.installation.url}])
