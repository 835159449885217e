"""What happens before the app takes its first request."""

import contextlib
import fcntl
import os
import resource
from collections.abc import Iterable, Iterator

import django
from filelock import FileLock, Timeout

from authoring import home
from authoring.environment import refuse

OPEN_FILES = 10_240
"""The most that macOS gives."""
NO_POSTGRES = "Cannot connect to the PostgreSQL of DATABASE_URL. `greenroom doctor` says why."


class AlreadyServing(Exception):
    pass


def open_database() -> None:
    """Load Django, and bring the database up to date."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    from authoring.storage import outages

    with FileLock(home.folder() / "migrate.lock"):
        refuse_half_restored()
        if home.secret_key() != settings.SECRET_KEY:
            refuse("A backup was restored while this was starting. Start it again.")
        # An empty one would offer a link that makes an admin, and would be what the next backup saves.
        if connection.vendor == "sqlite" and home.workspaces().exists() and not home.database().exists():
            refuse(
                f"{home.folder()} has been used, but has no SQLite database. Set DATABASE_URL if it is used with "
                "PostgreSQL. Otherwise restore a backup, or begin anew with another GREENROOM_HOME."
            )
        # The database holds private conversations, whatever the mode of a folder that someone else made.
        if connection.vendor == "sqlite":
            home.database().touch(mode=0o600)
        try:
            connection.ensure_connection()
        except DatabaseError as error:
            cause = outages.cause_of(error) if connection.vendor == "sqlite" else NO_POSTGRES
            refuse(cause or f"The database cannot be opened: {error}")
        home.workspaces().mkdir(mode=0o700, exist_ok=True)
        executor = MigrationExecutor(connection)
        if newer := from_newer_version(executor.loader.applied_migrations.keys() - executor.loader.disk_migrations):
            refuse(
                f"The database is from a newer version of Greenroom, or from another program: it has {newer[0]}. "
                "Install that version, or restore a backup from before the upgrade. Nothing was changed."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def from_newer_version(unknown_migrations: Iterable[tuple[str, str]]) -> list[str]:
    """A library's do not count, since its version is not tied to Greenroom's."""
    from django.apps import apps

    libraries = {
        "procrastinate",
        *(app.label for app in apps.get_app_configs() if not app.name.startswith("authoring.")),
    }
    return sorted(f"{app}.{name}" for app, name in unknown_migrations if app not in libraries)


def refuse_half_restored() -> None:
    if home.unfinished_restore().exists():
        refuse("A restore into this data folder has not finished. Run `greenroom restore FILE --replace` again.")


@contextlib.contextmanager
def taking_over() -> Iterator[None]:
    """On one machine, become the one server of this data folder, and clear up after the last."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    from django.conf import settings
    from django.db.models import Q

    with contextlib.ExitStack() as held:
        if alone := not settings.SEVERAL_MACHINES:
            try:
                held.enter_context(FileLock(home.create() / "serve.lock", thread_local=False).acquire(timeout=0))
            except Timeout:
                raise AlreadyServing(f"Greenroom is already running on this data folder, at {home.address()}") from None
        held.enter_context(keeping_restores_out())
        allow_many_sockets()
        open_database()
        from authoring.budgets.ledger import settle_abandoned
        from authoring.evals.records import close_abandoned
        from authoring.pages.assets import collect

        collect()
        offer_metrics()
        if alone:
            settle_abandoned(Q())
            close_abandoned(Q())
        yield


@contextlib.contextmanager
def keeping_restores_out() -> Iterator[None]:
    """Every server and worker shares this lock, whichever database it uses. A restore needs it to itself."""
    home.create()
    with home.running_lock().open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield


def allow_many_sockets() -> None:
    """Most systems start a process with room for 1,024 open files or fewer, and let it ask for more."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, most)), most))


def offer_metrics() -> None:
    from django.conf import settings

    if not settings.METRICS_PORT:
        return
    from authoring.observing import gauges, metrics

    try:
        metrics.offer(gauges.Gauges())
    except (OSError, OverflowError) as error:
        refuse(f"Cannot offer metrics ({error}). Each process on a machine needs a GREENROOM_METRICS_PORT of its own.")


def greeting(url: str, on_network: str | None = None) -> tuple[str, str]:
    """What to print once the app listens, and the page to open."""
    from authoring.accounts.models import Person
    from authoring.accounts.tokens import new_link

    home.remember_address(url, on_network)
    # A provider sends a sign-in back to plain HTTP only on loopback, so this machine's own browser stays there.
    here = url if on_network else home.address()
    running = f"Greenroom is running at {here}"
    if on_network:
        running += f"\nOthers on this network reach it at {on_network}. That is plain HTTP, for a network you trust."
    if Person.objects.filter(is_admin=True).exists():
        return running, here
    link = new_link(None)
    text = f"{running}\nOpen this link, which works once, to become its first admin:\n{link}"
    return text, link.replace(home.address(), here)
