"""What SQLite and PostgreSQL must do alike. `--on-postgres` runs these on the second."""

from django.test import Client

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Version
from authoring.audit.models import Entry
from authoring.audit.trail import record
from authoring.schedules.models import Schedule
from tests.support.agents import PLAIN
from tests.support.people import sign_in, who, with_password


def test_a_nul_is_stored_and_searched_for_without_an_error(owner):
    record(owner.id, "people", "before\0after")
    assert Entry.objects.get(text="before\0after").text in ("before\0after", "before\ufffdafter")
    assert not Person.objects.filter(name="owner\0").exists()


def test_files_keep_their_order(owner):
    files = {"zebra/long-name.md": "z", "b.md": "b", "a.md": "a"}
    agent = drafts.create(owner, PLAIN, "agent.yaml", files)
    assert list(Version.objects.get(agent=agent).files) == list(files)


def test_json_comes_back_as_it_was_given(owners, agent):
    body = {"agent": str(agent.id), "name": "Report", "message": "Go", "webhook": True}
    assert owners.post("/api/v1/schedules", body, "application/json").status_code == 201
    params = {"later": "a\0b", "a": 1e22}
    Schedule.objects.update(params=params)
    assert repr(Schedule.objects.get().params) == repr(params)


def test_a_name_that_differs_by_a_dot_locks_nobody_out(db):
    with_password("ali")
    Person.objects.create(name="al\N{LATIN SMALL LETTER DOTLESS I}")
    sign_in("ALI", client=(client := Client()))
    assert who(client) == "ali"
