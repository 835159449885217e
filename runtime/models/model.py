"""A model that can be called: its provider and its price."""

from dataclasses import dataclass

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

    async def prepare(self) -> None:
        await self.provider.prepare()

    async def stream(self, request: Request, reply: Reply) -> None:
        await self.provider.stream(self.id, request, reply)
