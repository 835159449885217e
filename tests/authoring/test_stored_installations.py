"""What each version left on disk, and its backup, still open. If these fail, write a migration."""

import pytest

from tests.stored.opening import VERSIONS, check_contents, open_stored

each_version = pytest.mark.parametrize("stored", VERSIONS, ids=lambda stored: stored.name)


def test_there_is_one():
    assert VERSIONS


@each_version
@pytest.mark.one_machine
def test_the_data_folder_opens(stored, fresh, model):
    open_stored(stored, fresh.home)
    check_contents(stored, fresh.start(), model)


@each_version
def test_the_backup_restores(stored, fresh, model):
    restored = fresh.command("restore", stored / "backup.tar.gz")
    assert (restored.returncode, restored.stderr) == (0, "")
    assert not [*fresh.home.glob("restore.*"), *fresh.home.glob("replaced-*")]
    check_contents(stored, fresh.start(), model)
