"""No page or list asks the database once for each thing that it shows."""

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.support.crowd import Size, fill


def counts_with(many):
    counts = {}
    with transaction.atomic():
        size = Size(people=many, agents=many, conversations=5 * many, charges=20 * many, versions=many, each=many)
        for role, person in fill(size)["people"].items():
            client = Client(headers=person["headers"])
            for route, address in person["addresses"].items():
                client.get(address)  # The first visit may fill a cache, or begin a conversation.
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(address).status_code < 400, (role, route)
                counts[role, route] = len(queries)
        transaction.set_rollback(True)
    return counts


def test_no_route_needs_more_queries_for_more_things(db):
    few, more = counts_with(3), counts_with(6)
    assert len(few) > 150
    assert {route: (few[route], more[route]) for route in few if more[route] > few[route]} == {}
