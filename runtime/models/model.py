"""A model that can be called: its provider and its price."""

from collections.abc import Callable
from dataclasses import dataclass

from runtime.events import EndTurn
from runtime.models.calls import Reply, Request
from runtime.models.prices import Price
from runtime.models.provider import Provider


@dataclass(frozen=True)
class Model:
    name: str
    id: str
    provider: Provider
    price: Price
    window: int
    """In tokens."""
    refusal: Callable[[], str | None] = lambda: None
    """Why it may not be called just now, if it may not."""

    async def prepare(self) -> None:
        if refusal := self.refusal():
            raise EndTurn("failed", refusal)
        await self.provider.prepare()

    async def stream(self, request: Request, reply: Reply) -> None:
        # A call can wait a long time for its budget, or for a retry.
        if refusal := self.refusal():
            reply.billable = False
            raise EndTurn("failed", refusal)
        await self.provider.stream(self.id, request, reply)
