"""The two commands, on both databases."""

import io
import json
import os
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest

from tests.stored.opening import VERSIONS, check_contents, open_stored
from tests.support.agents import PLAIN
from tests.support.inside import run_in
from tests.support.server import Conversation, Installation, Person
from tests.support.services import postgres_program

pytestmark = pytest.mark.slow

STORED = VERSIONS[-1]
BACKUP = STORED / "backup.tar.gz"
both = pytest.mark.parametrize("database", ["sqlite", "postgres"])


@pytest.fixture
def new(services, model, tmp_path):
    made = []

    def new(database):
        several = services.environment(migrated=False) if database != "sqlite" else {"DATABASE_URL": ""}
        environment = several if database == "cluster" else {"DATABASE_URL": several["DATABASE_URL"]}
        made.append(Installation(tmp_path / f"home-{len(made)}", model.environment() | environment))
        return made[-1]

    yield new
    for each in made:
        each.kill()


def run(installation, *arguments):
    result = installation.command(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def refusal(installation, *arguments):
    result = installation.command(*arguments)
    assert result.returncode == 2 and "Traceback" not in result.stderr, result.stderr
    return result.stderr


def backup_of(installation, *options):
    return Path(run(installation, "backup", installation.home.parent, *options).stdout.strip())


def go_back(installation, printed):
    """With the command that the restore printed."""
    path = f"{Path(installation.program).parent}:{os.environ['PATH']}"
    subprocess.run(printed.splitlines()[-1], shell=True, env=installation.environment | {"PATH": path}, check=True)


def files_in(backup):
    with tarfile.open(backup) as tar:
        return {entry.name: tar.extractfile(entry).read() for entry in tar if entry.isreg()}


def rows_in(backup):
    parts = {name: data for name, data in files_in(backup).items() if name.startswith("tables/")}
    rows = [(name, line) for name, data in parts.items() for line in data.splitlines()]
    # A restore adds an audit entry, and on several machines Django lists the queue's models.
    return sorted(row for row in rows if b"restored the backup" not in row[1] and b"procrastinate" not in row[1])


def rewritten(target, name, change):
    with tarfile.open(BACKUP) as source, tarfile.open(target, "w:gz") as tar:
        for entry in source:
            data = source.extractfile(entry).read() if entry.isreg() else b""
            data = change(data) if entry.name.startswith(name) else data
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return target


def names(installation):
    return [name for (name,) in installation.query("select name from accounts_person order by id")]


def test_to_postgresql_and_back_changes_nothing(new, model):
    first, middle, last = new("sqlite"), new("cluster"), new("sqlite")
    run(first, "restore", BACKUP)
    first.query("insert into budgets_tally values ('big', ?, ?, 0)", 2**63 - 1, -(2**63))
    first.query("update secrets_secret set destinations = 'null' where team_id is not null")
    first.query("update sqlite_sequence set seq = 5000000000 where name = 'accounts_person'")
    run(middle, "restore", there := backup_of(first))
    run(last, "restore", back := backup_of(middle))
    assert rows_in(there) == rows_in(back) == rows_in(again := backup_of(last)) and len(rows_in(there)) > 300
    kept = {name: data for name, data in files_in(there).items() if not name.endswith((".json", ".jsonl"))}
    assert kept.items() <= files_in(again).items() and there.stat().st_mode & 0o777 == 0o600
    for table in ("accounts_apitoken", "agents_agent", "budgets_tally", "budgets_total", "installation_modelprice"):
        assert set(first.query(f"select * from {table}")) == set(last.query(f"select * from {table}"))
    for each in (middle, last):
        assert each.query("select count(*) from secrets_secret where destinations is null") == [(1,)]
        run(each, "user", "add", "carol")
        assert each.query("select id from accounts_person where name = 'carol'") == [(5_000_000_001,)]
        check_contents(STORED, each.start(), model)
        each.kill()


@both
def test_a_backup_while_turns_write_is_of_one_moment(new, database):
    busy, copy, stop, ends = new(database).start(), new(database), threading.Event(), []
    ada = busy.person("ada", "--daily-budget", "1000")
    agent = ada.agent(PLAIN)
    (first := ada.open(agent=agent)).send()
    first.finish(seconds=120)

    def talk():
        while not stop.is_set():
            ends.append(ada.open(agent=agent).turn()[-1]["status"])

    talkers = [threading.Thread(target=talk) for _ in range(3)]
    for talker in talkers:
        talker.start()
    try:
        backup = backup_of(busy)
        assert "Stop it first" in refusal(busy, "restore", backup, "--replace")
        run(copy, "restore", backup)
    finally:
        stop.set()
        for talker in talkers:
            talker.join()
    assert set(ends) == {"done"} and busy.errors.read_text() == ""
    ((charged,),) = copy.query("select sum(cost) from budgets_charge")
    assert copy.query("select spent, held from budgets_tally order by spent desc limit 1") == [(charged, 0)]
    there = Person(copy.start(), ada.headers["Authorization"].removeprefix("Bearer "), None)
    newest = there.http.get("conversations").json()["conversations"][0]
    events = Conversation(there, newest["id"], agent).events()
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))


def test_a_running_cluster_is_noticed_by_its_database_or_by_its_data_folder(new):
    running, beside = new("cluster").start(), new("sqlite")
    forgetful = Installation(running.home, {"DATABASE_URL": ""})
    beside.environment["DATABASE_URL"] = running.environment["DATABASE_URL"]
    assert "is using this database" in refusal(beside, "restore", BACKUP, "--replace")
    running.process.kill()
    running.process.wait()
    assert "running on this data folder" in refusal(forgetful, "restore", BACKUP, "--replace"), "A worker is left"
    assert not (running.home / "greenroom.sqlite3").exists()


def test_undoing_a_restore_without_workspaces_leaves_them_in_place(new):
    old = new("sqlite")
    run(old, "user", "add", "zoe")
    backup = backup_of(old, "--no-workspaces")
    old.query("update accounts_person set name = 'later'")
    (mine := old.home / "workspaces/mine").write_text("Mine")
    go_back(old, run(old, "restore", backup, "--replace").stdout)
    assert names(old) == ["later"] and mine.read_text() == "Mine"


CLEAN_UP = """
import asyncio, os, time
from authoring import home
from authoring.housekeeping import leftovers
(orphan := home.workspaces() / ("a" * 32)).mkdir()
os.utime(orphan, (time.time() - 5 * 86400,) * 2)
print(asyncio.run(leftovers.remove_orphaned_folders()))
"""


def test_the_clean_up_spares_files_that_a_database_put_back_by_pg_restore_cannot_know(services, tmp_path):
    app, dump = Installation(tmp_path / "home", services.environment()), tmp_path / "dump"
    url = app.environment["DATABASE_URL"]
    in_use_for_long = "import os\nfrom authoring.housekeeping.leftovers import *\nos.utime(note_of_database(), (1, 1))"
    assert run_in(app, in_use_for_long + CLEAN_UP) == 1
    subprocess.run([postgres_program("pg_dump"), "-Fc", "-f", dump, url], check=True)
    subprocess.run([postgres_program("pg_restore"), "--clean", "-d", url, dump], check=True)
    assert run_in(app, CLEAN_UP) == 0


@pytest.mark.parametrize("database", ["sqlite", "cluster"])
def test_what_was_there_is_replaced_only_when_asked_and_is_kept(new, database):
    old = new(database)
    run(old, "user", "add", "zoe")
    (old.home / "workspaces/mine").write_text("Mine")
    key = (old.home / "secret_key").read_text()
    assert "--replace" in refusal(old, "restore", BACKUP)
    printed = run(old, "restore", BACKUP, "--replace").stdout
    (aside,) = old.home.glob("replaced-*")
    assert names(old) == ["ada", "bob"] and str(aside) in printed and not (old.home / "workspaces/mine").exists()
    assert ((aside / "secret_key").read_text(), (aside / "workspaces/mine").read_text()) == (key, "Mine")
    go_back(old, printed)
    assert names(old) == ["zoe"] and (old.home / "workspaces/mine").exists()


@both
def test_a_bad_backup_changes_nothing(new, database, tmp_path):
    old = new(database)
    run(old, "user", "add", "zoe")
    key = (old.home / "secret_key").read_text()
    (tmp_path / "cut").write_bytes(BACKUP.read_bytes()[:-4])
    newer = rewritten(tmp_path / "newer", "manifest", lambda data: data.replace(b'"agents","0001', b'"agents","0999'))
    short = rewritten(tmp_path / "short", "tables/budgets_charge", lambda data: data.partition(b"\n")[2])
    twice = rewritten(tmp_path / "twice", "tables/secrets_use", lambda data: data * 2)
    causes = {"cut": "cut short", newer: "newer version", short: "are missing", twice: "secrets_use", "no": "No such"}
    for file, cause in causes.items():
        assert cause in refusal(old, "restore", file, "--replace")
    assert names(old) == ["zoe"] and (old.home / "secret_key").read_text() == key
    assert not [*old.home.glob("restore.*"), *old.home.glob("replaced-*")]


def test_a_later_migration_of_a_library_stops_neither_a_backup_nor_a_restore(new, tmp_path):
    old, copy = new("sqlite"), new("sqlite")
    run(old, "user", "add", "zoe")
    old.query("INSERT INTO django_migrations (app, name, applied) VALUES ('socialaccount', '0999_x', '2040-01-01')")
    run(old, "restore", backup_of(old), "--replace")
    assert names(old) == ["zoe"]
    later = b'"migrations":[["socialaccount","0999_x"],'
    run(copy, "restore", rewritten(tmp_path / "later", "manifest", lambda data: data.replace(b'"migrations":[', later)))
    assert "ada" in names(copy)


def test_a_damaged_database_can_be_replaced_and_an_unfinished_restore_serves_nothing(new):
    (broken := new("sqlite")).home.mkdir()
    (broken.home / "greenroom.sqlite3").write_text("Not a database. " * 100)
    (broken.home / "restore.unfinished").touch()
    assert all("has not finished" in refusal(broken, *words) for words in (["serve", "--port", "0"], ["backup"]))
    run(broken, "restore", BACKUP, "--replace")
    assert names(broken) == ["ada", "bob"] and len(list(broken.home.glob("replaced-*/greenroom.sqlite3"))) == 1


def test_moving_in_place_through_a_file_without_workspaces(new):
    moving = new("sqlite")
    assert "No installation" in refusal(moving, "backup") and not moving.home.exists()
    open_stored(STORED, moving.home)
    moving.query("update agents_release set note = ?", "a\0b")
    moving.query("update schedules_schedule set params = ?", params := json.dumps({"nul": "\0"}))
    backup = backup_of(moving, "--no-workspaces")
    assert not any(name.startswith("workspaces") for name in files_in(backup))
    assert "overwrites nothing" in refusal(moving, "backup", backup)
    moving.environment["DATABASE_URL"] = new("postgres").environment["DATABASE_URL"]
    assert run(moving, "restore", backup, "--replace").stderr.count("NUL") == 1
    assert moving.query("select note from agents_release") == [("a\ufffdb",)]
    assert moving.query("select params from schedules_schedule") == [(params,)]
    assert list(moving.home.glob("workspaces/*/días.txt")) and not (moving.home / "greenroom.sqlite3").exists()


def test_through_a_pipe_and_onto_a_full_disk(new, tmp_path):
    source, target = new("sqlite"), new("sqlite")
    open_stored(STORED, source.home)
    piped = subprocess.check_output([source.program, "backup", "-"], env=source.environment)
    subprocess.run([target.program, "restore", "-"], env=target.environment, input=piped, check=True)
    assert names(target) == ["ada", "bob"]
    (source.home / "workspaces/big").write_bytes(os.urandom(2_000_000))
    (folder := tmp_path / "backups").mkdir()
    limited = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", source.program, "backup", folder]
    failed = subprocess.run(limited, env=source.environment, capture_output=True, text=True)
    assert failed.returncode == 2 and "too large" in failed.stderr and not any(folder.iterdir())


LATER = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("audit", "{last}")]
    operations = [
        migrations.RenameField("entry", "text", "words"),
        migrations.RunSQL("update audit_entry set words = upper(words)"),
        migrations.RenameField("entry", "words", "text"),
        migrations.AddField("entry", "extra", models.IntegerField(db_default=7)),
    ]
"""


@both
def test_a_later_version_loads_it_as_it_was_and_then_migrates(new, database, tmp_path):
    root, code = Path(__file__).parents[2], tmp_path / "later"
    shutil.copytree(root / "authoring", code / "authoring")
    for name in ("runtime", "templates", "static", "manage.py"):
        (code / name).symlink_to(root / name)
    last = max((code / "authoring/audit/migrations").glob("0*.py"))
    last.with_name("0999_later.py").write_text(LATER.format(last=last.stem))
    later = new(database)
    later.environment["PYTHONPATH"] = str(code)
    run(later, "restore", BACKUP)
    assert later.query("select extra from audit_entry where text like 'ADDED BOB ON%'") == [(7,)]
