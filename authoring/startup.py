"""What happens before the app takes its first request."""

import os

import django
from filelock import FileLock, Timeout

from authoring import home


class AlreadyServing(Exception):
    pass


def open_database() -> None:
    """Load Django, and bring the database up to date."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    django.setup()
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with FileLock(home.folder() / "migrate.lock"):
        # The database holds private conversations, whatever the mode of a folder that someone else made.
        home.database().touch(mode=0o600)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def take_over() -> FileLock:
    """Become the one server of this data folder, and clear up after the last. Keep the lock while serving."""
    lock = FileLock(home.create() / "serve.lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise AlreadyServing(f"Greenroom is already running on this data folder, at {home.address()}") from None
    open_database()
    home.workspaces().mkdir(mode=0o700, exist_ok=True)
    from django.core.management import call_command

    from authoring.budgets.ledger import settle_abandoned
    from authoring.evals.records import close_abandoned

    call_command("collectstatic", interactive=False, clear=True, verbosity=0, skip_checks=True)
    settle_abandoned()
    close_abandoned()
    return lock


def greeting(url: str) -> tuple[str, str]:
    """What to print once the app listens, and the page to open."""
    from authoring.accounts.models import Person
    from authoring.accounts.tokens import new_link

    home.remember_address(url)
    running = f"Greenroom is running at {home.address()}"
    if Person.objects.filter(is_admin=True).exists():
        return running, home.address()
    link = new_link(None)
    return f"{running}\nOpen this link, which works once, to become its first admin:\n{link}", link
