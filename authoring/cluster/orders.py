"""Has a worker make a call, and gives back what it returned or raised. The database carries both."""

import pickle
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings

from authoring.cluster import bells
from authoring.cluster.models import Order
from authoring.refusals import Unavailable
from authoring.storage.database import in_database
from authoring.storage.encryption import cipher

T = TypeVar("T")

BELL = "orders"
POLL_SECONDS = 0.25
SPARE_SECONDS = 20
"""How long an order waits, beyond the time that it takes to notice that a worker has died."""
NO_WORKER = "No worker is running, so nothing was done. An admin can start one with: greenroom worker"
UNKNOWN = "The worker stopped while it dealt with this. Look at the conversation before you try again."


async def order(subject: UUID, function: Callable[..., Awaitable[T]], *arguments: Any, lasting: bool = False) -> T:
    """A `lasting` order, such as one to stop, is not withdrawn when no worker takes it in time."""
    deadline = time.monotonic() + settings.WORKER_TIMEOUT_SECONDS + SPARE_SECONDS
    order_id = await in_database(_place, subject, packed((function, arguments)), lasting)
    async with bells.listening(bell_of(order_id)) as bell:
        bells.ring(BELL)
        while True:
            unheard = not await bell.wait(POLL_SECONDS)
            late = time.monotonic() > deadline
            if outcome := await in_database(_collect, order_id, unheard, late, lasting):
                break
    returned: T
    returned, raised = unpacked(outcome)
    if raised:
        raise raised
    return returned


def bell_of(order_id: int) -> str:
    return f"order.{order_id}"


def packed(value: object) -> str:
    """Signed, so that writing to the database is not enough to run code. Encrypted, since a message may hold a key."""
    return cipher(__name__).encrypt(pickle.dumps(value)).decode()


def unpacked(text: str) -> Any:
    return pickle.loads(cipher(__name__).decrypt(text))


def _place(subject: UUID, call: str, lasting: bool) -> int:
    from authoring.cluster import queue

    if not (lasting or queue.living_workers().exists()):
        raise Unavailable(NO_WORKER)
    placed = Order.objects.create(subject=subject, call=call)
    if not queue.is_attended(subject):
        queue.call_for_worker(subject)
    return placed.id


def _collect(order_id: int, unheard: bool, late: bool, lasting: bool) -> str | None:
    from authoring.cluster import queue

    rows = Order.objects.filter(id=order_id)
    subject, worker, outcome = rows.values_list("subject", "worker", "outcome").get()
    if outcome:
        rows.delete()
    elif worker is None and (late or not queue.living_workers().exists()):
        if lasting or rows.filter(worker=None).delete()[0]:
            raise Unavailable(NO_WORKER)
    elif late:
        raise Unavailable(UNKNOWN)
    elif worker is None and unheard:
        # Its worker may have been just about to leave.
        queue.call_for_worker(subject)
    return outcome
