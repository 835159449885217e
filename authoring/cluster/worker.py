"""A worker attends to conversations, one job each, and carries out the orders for them."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Callable
from uuid import UUID

from django.conf import settings
from django.db import Error
from django.db.models import Exists
from procrastinate import App
from procrastinate.exceptions import ProcrastinateException
from procrastinate.worker import Worker as Jobs

from authoring.cluster import bells, changes, here, orders, queue
from authoring.cluster.models import Order
from authoring.cluster.recovery import clear_up_after_the_dead
from authoring.conversations import handover, live
from authoring.conversations.models import Conversation
from authoring.refusals import Refused, Unavailable
from authoring.schedules.ticking import clock
from authoring.storage.database import in_database
from runtime.log import LogBroken

logger = logging.getLogger(__name__)

MOST_ATTENDED = 2000
POLL_SECONDS = 0.5


class Worker:
    """One life of a worker. If it is taken for dead, it drops all that it has, and the process begins another."""

    def __init__(self, app: App) -> None:
        self.app = app
        beat = settings.WORKER_TIMEOUT_SECONDS / 5
        self.jobs = Jobs(
            app,
            concurrency=MOST_ATTENDED,
            fetch_job_polling_interval=POLL_SECONDS,
            delete_jobs="always",
            additional_context={"worker": self},
            install_signal_handlers=False,
            update_heartbeat_interval=beat,
            stalled_worker_timeout=settings.WORKER_TIMEOUT_SECONDS,
        )
        self._left: dict[UUID, asyncio.Event] = {}
        self._calls: dict[asyncio.Task[None], UUID] = {}
        self._arriving: set[UUID] = set()
        self._bell = bells.Bell()
        self._leaving = False

    async def work(self, stop: asyncio.Event, ready: Callable[[], None]) -> None:
        async with bells.listening(orders.BELL) as self._bell:
            jobs = asyncio.create_task(self.jobs.run())
            while self.jobs.worker_id is None and not jobs.done():
                await asyncio.sleep(0.01)
            here.worker_id = self.jobs.worker_id
            ticking = asyncio.create_task(clock.run())
            watches = [ticking, *map(asyncio.create_task, (self._dispatch(), self._watch(), stop.wait()))]
            try:
                if here.worker_id:
                    ready()
                await asyncio.wait([jobs, *watches], return_when=asyncio.FIRST_COMPLETED)
                if stop.is_set():
                    # The heartbeat and the orders go on, so that a turn which is finishing can still be stopped.
                    self._leaving, self.jobs.queues = True, ["none"]
                    ticking.cancel()
                    await handover.wind_down()
            finally:
                for watch in watches:
                    watch.cancel()
                await self._drop_all()
                self.jobs.stop()
                ends = await asyncio.gather(jobs, *watches, return_exceptions=True)
            for error in (end for end in ends if isinstance(end, Exception)):
                logger.error("The worker starts again", exc_info=error)

    async def attend(self, subject: UUID) -> None:
        if self._leaving:
            return await in_database(queue.call_for_worker, subject)
        left = self._left[subject] = asyncio.Event()
        here.attending.add(subject)
        self._arriving.add(subject)
        self._bell.rung.set()
        await left.wait()
        return None

    async def _dispatch(self) -> None:
        while True:
            try:
                await self._take_orders()
            except Error as error:
                logger.warning("The database did not answer (%s).", type(error).__name__)
            await self._bell.wait(POLL_SECONDS)

    async def _take_orders(self) -> None:
        for subject in list(self._arriving):
            await _take_up(subject)
            self._arriving.discard(subject)
        served = set(self._left) - self._arriving
        waiting = await in_database(_waiting, served) if served else []
        if waiting:
            # An order that follows a change, such as an admin's stop on an agent, must find it made.
            await changes.catch_up()
        for order in waiting:
            if await in_database(_take, order.id):
                call = asyncio.create_task(_carry_out(order), context=contextvars.Context())
                self._calls[call] = order.subject
                call.add_done_callback(self._calls.pop)
        for subject in served - set(self._calls.values()):
            if self._leaving and await handover.hand_back(subject):
                await in_database(queue.call_for_worker, subject)
            if not (live.holds(subject) or subject in here.in_hand):
                self._leave(subject)

    async def _watch(self) -> None:
        """Returns if this worker has been taken for dead, or has been out of touch for so long that it may be."""
        loop, limit = asyncio.get_running_loop(), settings.WORKER_TIMEOUT_SECONDS
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(limit) as in_touch:
                while True:
                    with contextlib.suppress(Error, ProcrastinateException):
                        if not await in_database(queue.living_workers().filter(id=here.worker_id).exists):
                            break
                        in_touch.reschedule(loop.time() + limit)
                        await clear_up_after_the_dead(self.app)
                    await asyncio.sleep(limit / 5)
        logger.error("This worker lost touch with the database, so it gives up its conversations.")

    async def _drop_all(self) -> None:
        self._leaving = True
        # An order that went on would load its conversation again, and run it while another worker has the lock.
        if self._calls:
            for call in (await asyncio.wait(list(self._calls), timeout=POLL_SECONDS))[1]:
                call.cancel()
        await handover.abandon_all()
        for subject in list(self._left):
            self._leave(subject)

    def _leave(self, subject: UUID) -> None:
        here.attending.discard(subject)
        self._left.pop(subject).set()


async def _take_up(subject: UUID) -> None:
    unfinished = Conversation.objects.filter(id=subject, awake=True).select_related("agent", "version")
    if conversation := await in_database(unfinished.first):
        await handover.take_up(conversation)


def _waiting(subjects: set[UUID]) -> list[Order]:
    ids = [id for id, subject in Order.objects.filter(worker=None).values_list("id", "subject") if subject in subjects]
    return list(Order.objects.filter(id__in=ids).order_by("id"))


def _take(order_id: int) -> bool:
    alive = Exists(queue.living_workers().filter(id=here.worker_id))
    return bool(Order.objects.filter(alive, id=order_id, worker=None).update(worker=here.worker_id))


async def _carry_out(order: Order) -> None:
    try:
        function, arguments = orders.unpacked(order.call)
        outcome = orders.packed((await function(*arguments), None))
    except (Refused, LogBroken) as refusal:
        outcome = orders.packed((None, refusal))
    except Exception:
        logger.exception("An order for %s failed", order.subject)
        outcome = orders.packed((None, Unavailable("The worker hit an error. Its log has the details.")))
    with contextlib.suppress(Error):
        await in_database(Order.objects.filter(id=order.id).update, outcome=outcome)
    bells.ring(orders.bell_of(order.id))
