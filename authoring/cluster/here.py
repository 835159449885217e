"""What this process is, among several."""

import contextlib
from collections.abc import Iterator
from uuid import UUID

from django.conf import settings

worker_id: int | None = None
"""Procrastinate's, while this process works. Whatever bears the id of a worker that has died is cleared up."""
attending: set[UUID] = set()
in_hand: list[UUID] = []


def runs(subject: UUID) -> bool:
    return not settings.SEVERAL_MACHINES or subject in attending


@contextlib.contextmanager
def keeping(subject: UUID) -> Iterator[None]:
    """The worker keeps its lock meanwhile, though the conversation may not be in memory yet."""
    in_hand.append(subject)
    try:
        yield
    finally:
        in_hand.remove(subject)
