"""Ends a model's stream that stalls, or that would never end."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from runtime.models.calls import ProviderError, Reply

SILENCE_SECONDS = 300
# A model may think unseen for many minutes, while its provider sends only pings.
STALL_SECONDS = 900
LONGEST_CALL_SECONDS = 3600
MOST_BYTES_A_TOKEN = 32
SPARE_BYTES = 2**20
MOST_BYTES_WITHOUT_CONTENT = 8 * 2**20


class Bounds:
    def __init__(self, host: str, reply: Reply, cap: int) -> None:
        self.host, self.reply, self.most = host, reply, cap * MOST_BYTES_A_TOKEN + SPARE_BYTES
        self._now = asyncio.get_running_loop().time
        self._put_off = self._last_content = self._now()
        self._latest = self._now() + LONGEST_CALL_SECONDS
        self.deadline = asyncio.timeout_at(self._next_deadline())

    def watch(self, response: Any) -> None:
        """Below the SDK's decoder, which hides pings and gathers a line however long it is."""
        read = response.aiter_bytes
        response.aiter_bytes = lambda *args, **options: self._bounded(read(*args, **options))

    def overdue(self) -> ProviderError:
        if self.deadline.when() == self._latest:
            return self._cut_off(f"was still sending after {LONGEST_CALL_SECONDS / 60:g} minutes")
        return self._cut_off("stalled")

    async def _bounded(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        content, without_content = 0, 0
        async for chunk in chunks:
            yield chunk
            without_content += len(chunk)
            if self.reply.bytes_received > content:
                content, without_content, self._last_content = self.reply.bytes_received, 0, self._now()
            self._put_off_deadline()
            if content > self.most or without_content > MOST_BYTES_WITHOUT_CONTENT:
                raise self._cut_off("sent far more than was asked for")

    def _put_off_deadline(self) -> None:
        """Not for every piece, since each time leaves a cancelled timer in the event loop."""
        if self._now() - self._put_off > min(SILENCE_SECONDS, STALL_SECONDS) / 100 and not self.deadline.expired():
            self._put_off = self._now()
            self.deadline.reschedule(self._next_deadline())

    def _next_deadline(self) -> float:
        return min(self._now() + SILENCE_SECONDS, self._last_content + STALL_SECONDS, self._latest)

    def _cut_off(self, what_it_did: str) -> ProviderError:
        return ProviderError(f"The reply was cut off: {self.host} {what_it_did}. Send a message to carry on.")
