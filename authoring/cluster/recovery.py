"""What any worker does about those that have died. Every step is safe for several to take at once."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from procrastinate import App
from procrastinate.jobs import Status

from authoring.budgets.ledger import settle_abandoned
from authoring.cluster import orders, queue
from authoring.cluster.models import Order
from authoring.conversations.models import Conversation
from authoring.evals.records import close_abandoned
from authoring.refusals import Unavailable
from authoring.storage.database import in_database

LONGEST_TRIAL = timedelta(minutes=15)
"""A web process holds money only to try out a model."""
UNREAD_ORDERS = timedelta(hours=1)


async def clear_up_after_the_dead(app: App) -> None:
    # Pruned first, so that one which was only slow finds that it is dead before anything is taken from it.
    await app.job_manager.prune_stalled_workers(settings.WORKER_TIMEOUT_SECONDS)
    await in_database(_settle)
    for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=settings.WORKER_TIMEOUT_SECONDS):
        await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)
    await in_database(_hand_out)


def _settle() -> None:
    now, dead = timezone.now(), Q(worker__isnull=False) & ~Q(worker__in=queue.living_workers())
    settle_abandoned(dead | Q(worker=None, created__lt=now - LONGEST_TRIAL))
    close_abandoned(dead | Q(worker=None))
    Order.objects.filter(dead, outcome=None).update(outcome=orders.packed((None, Unavailable(orders.UNKNOWN))))
    Order.objects.filter(worker__isnull=False, created__lt=now - UNREAD_ORDERS).delete()


def _hand_out() -> None:
    wanted = {*Conversation.objects.filter(awake=True).values_list("id", flat=True)}
    wanted |= {*Order.objects.filter(worker=None).values_list("subject", flat=True)}
    for subject in wanted - queue.attended():
        queue.call_for_worker(subject)
