"""What is read afresh for each scrape. It is imported only when metrics are offered."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from authoring.conversations import consumers, live
from authoring.conversations.models import OpenApproval


class Gauges(Collector):
    def describe(self) -> list[GaugeMetricFamily]:
        """Without this, registering would query the database."""
        return []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _gauge("live_conversations", "Conversations in this process's memory", len(live.in_memory()))
        yield _gauge("sockets", "Open websockets of this process", len(consumers.open_sockets))
        yield _gauge("sandboxes", "Sandboxes that this process has running", _sandboxes())
        try:
            shared = list(_of_the_installation())
        except Error:
            shared = []
        finally:
            connection.close()
        yield _gauge("database_up", "Whether this process reaches the database", bool(shared))
        yield from shared


def _of_the_installation() -> Iterator[GaugeMetricFamily]:
    waiting = OpenApproval.objects.filter(expires_at__gt=time.time()).count()
    yield _gauge("waiting_approvals", "Approvals that wait, in the whole installation", waiting)
    if settings.SEVERAL_MACHINES:
        from authoring.cluster.queue import living_workers

        yield _gauge("workers", "Living workers, in the whole installation", living_workers().count())


def _sandboxes() -> int:
    """By the kernel's list, so that one which Greenroom has lost track of still counts."""
    count = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, rest = stat.read_bytes().rpartition(b") ")
            count += name.endswith(b"(bwrap") and int(rest.split()[1]) == os.getpid()
    return count


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"greenroom_{name}", meaning, value)
