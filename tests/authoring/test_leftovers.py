"""The clean-up of what nothing refers to."""

import os
import time
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from authoring import home
from authoring.accounts.models import Cached
from authoring.documents.holding import store
from authoring.documents.models import Held
from authoring.housekeeping import leftovers


@pytest.fixture(autouse=True)
def in_use_for_100_days(db, monkeypatch, tmp_path):
    monkeypatch.setenv("GREENROOM_HOME", str(tmp_path))
    # Only this thread sees the test's transaction.
    monkeypatch.setattr(leftovers, "in_database", lambda work, *arguments: sync_to_async(work)(*arguments))
    age(leftovers.note_of_database(), 100)


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def document(data, days):
    age(store().path(pointer := store().put(data)), days)
    return pointer


def clean_up():
    return async_to_sync(leftovers.remove_unused_documents)() + async_to_sync(leftovers.remove_orphaned_folders)()


def test_a_document_that_was_never_saved_goes_well_after_its_receipt(agent):
    unsaved, saved, recent, again = document(b"a", 3), document(b"b", 3), document(b"c", 1.5), document(b"d", 3)
    Held.objects.create(agent=agent, sha256=saved.sha256)
    store().put(b"d")
    assert clean_up() == 1
    assert [store().has(each) for each in (unsaved, saved, recent, again)] == [False, True, True, True]


@pytest.mark.parametrize("older_copy", [False, True], ids=["another database", "an older copy"])
def test_a_database_takes_no_file_that_it_cannot_know_of(older_copy):
    copied = list(Cached.objects.all())
    clean_up()
    (workspace := home.workspaces() / uuid4().hex).mkdir(parents=True)
    age(workspace, 5)
    pointer = document(b"a", 5)
    Cached.objects.all().delete()
    Cached.objects.bulk_create(copied if older_copy else [])
    assert clean_up() == clean_up() == 0 and workspace.exists() and store().has(pointer)


def test_a_copy_from_after_the_last_clean_up_takes_no_file_that_came_later(monkeypatch):
    clean_up()
    (orphan := home.workspaces() / uuid4().hex).mkdir(parents=True)
    age(orphan, 5)
    # The copy was taken here, so the database has no row for these.
    (workspace := home.workspaces() / uuid4().hex).mkdir()
    pointer = document(b"a", 0)
    monkeypatch.setattr(leftovers, "STARTED", time.time() + 1)
    monkeypatch.setattr(leftovers, "GRACE_SECONDS", -60)
    assert clean_up() == 1 and not orphan.exists() and workspace.exists() and store().has(pointer)
