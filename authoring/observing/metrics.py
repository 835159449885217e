"""Prometheus metrics. Each process counts its own work, and offers it on a port of its own, if it is asked to."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, get_args

from django.conf import settings

from runtime.events import TurnStatus
from runtime.ledger import Bill
from runtime.money import to_usd

if TYPE_CHECKING:
    from prometheus_client.registry import Collector, CollectorRegistry

SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

App = Callable[[Any, Any, Any], Awaitable[None]]


class Meters:
    def __init__(self, registry: "CollectorRegistry") -> None:
        from prometheus_client import Counter, Histogram

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"greenroom_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str, *labels: str) -> Histogram:
            return Histogram(f"greenroom_{name}_seconds", meaning, labels, registry=registry, buckets=SECONDS)

        self.turns = counter("turns", "Turns that have ended", "status")
        self.turn_time = histogram("turn", "From a message to the end of its turn")
        self.first_text = histogram("first_text", "From a message to the first piece of its reply")
        self.call_time = histogram("model_call", "From a call's reservation to its settlement", "model")
        self.calls = counter("model_calls", "Settled calls to models", "model")
        self.tokens = counter("tokens", "Tokens of settled calls", "model", "kind")
        self.spend = counter("spend_usd", "What settled calls cost", "model")
        self.requests = histogram("request", "From an HTTP request to the start of its answer", "status")
        # A series that begins at 1 would hide its first failure from `rate`.
        for status in get_args(TurnStatus):
            self.turns.labels(status)


_meters: list[Meters] = []


def offer(gauges: "Collector") -> None:
    """Raises OSError if the port is taken."""
    import prometheus_client as prometheus

    prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
    prometheus.REGISTRY.register(gauges)
    _meters.append(Meters(prometheus.REGISTRY))
    prometheus.start_http_server(settings.METRICS_PORT, settings.METRICS_HOST)


def count_turn(status: TurnStatus, seconds: float, first_text_seconds: float | None) -> None:
    for meters in _meters:
        meters.turns.labels(status).inc()
        meters.turn_time.observe(seconds)
        if first_text_seconds is not None:
            meters.first_text.observe(first_text_seconds)


def count_call(model: str, bill: Bill, seconds: float) -> None:
    for meters in _meters:
        meters.calls.labels(model).inc()
        meters.call_time.labels(model).observe(seconds)
        meters.spend.labels(model).inc(to_usd(bill.cost))
        for kind, count in bill.tokens.items():
            meters.tokens.labels(model, kind).inc(count)


def timed(app: App) -> App:
    async def timing(scope: Any, receive: Any, send: Any) -> None:
        began = time.monotonic()

        async def sending(message: Mapping[str, Any]) -> None:
            for meters in _meters if message["type"] == "http.response.start" else ():
                meters.requests.labels(message["status"]).observe(time.monotonic() - began)
            await send(message)

        await app(scope, receive, sending)

    return timing if settings.METRICS_PORT else app
