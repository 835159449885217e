"""What this process is, among several."""

from uuid import UUID

from django.conf import settings

worker_id: int | None = None
"""Procrastinate's, while this process works. Whatever bears the id of a worker that has died is cleared up."""
attending: set[UUID] = set()


def runs(subject: UUID) -> bool:
    return not settings.SEVERAL_MACHINES or subject in attending
