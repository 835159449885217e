"""Daphne spools a whole body, and then holds it in memory, before an application hears of the request.

So its size is judged here, in Daphne's own request object, as soon as the headers have come.
"""

import asyncio
import io

from daphne import http_protocol

from authoring.limits import callers, numbers
from authoring.limits.wire import wire_form
from authoring.refusals import TooLarge

LINGER_SECONDS = 10
"""Most clients read no answer until they have sent everything. What they send for this long is thrown away."""


class BoundedRequest(http_protocol.WebRequest):  # type: ignore[misc]
    _size = 0
    _refused = _whole = False
    _vouching: asyncio.Task[None] | None = None

    def gotLength(self, length: int | None) -> None:
        # Twisted would parse every form in memory, on the event loop, for nobody.
        self._parsePOSTFormSubmission = False
        self._judge(length or 0)
        if self._refused:
            self.content = io.BytesIO()
        else:
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        self._size += len(data)
        self._judge(self._size)
        if not self._refused:
            super().handleContentChunk(data)

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        self._whole = True
        if self._refused:
            self.channel.loseConnection()
        else:
            super().requestReceived(command, path, version)

    def _judge(self, size: int) -> None:
        if self._refused or size <= min(numbers.SIGNED_OUT_BYTES, numbers.REQUEST_BYTES, numbers.UPLOAD_BYTES):
            return
        with_files = (self.getHeader(b"content-type") or b"").lower().startswith(b"multipart/form-data")
        if size > (most := numbers.UPLOAD_BYTES if with_files else numbers.REQUEST_BYTES):
            self._refuse(f"A request {'with files ' * with_files}can hold {most:,} bytes.")
        elif size > numbers.SIGNED_OUT_BYTES and self._vouching is None:
            self.channel.transport.pauseProducing()
            self._vouching = asyncio.get_event_loop().create_task(self._go_on_if_signed_in())

    async def _go_on_if_signed_in(self) -> None:
        headers = {name: self.getHeader(name) or b"" for name in (b"authorization", b"cookie")}
        person_id = await callers.person_of(callers.credential_in(headers), patience=None)
        if self.channel is None:
            return
        if person_id is None and not (self._whole or self._refused):
            self._refuse(f"You are not signed in, so a request can hold {numbers.SIGNED_OUT_BYTES:,} bytes.")
        self.channel.transport.resumeProducing()

    def _refuse(self, reason: str) -> None:
        self._refused = True
        transport = self.channel.transport
        path = self.channel._path.decode("latin-1").partition("?")[0]
        headers, body = wire_form(TooLarge(reason), path, self.getHeader(b"accept") or b"")
        self.requestHeaders.removeHeader(b"expect")
        self.channel.writeHeaders(b"HTTP/1.1", b"413", b"Content Too Large", [*headers, (b"Connection", b"close")])
        transport.write(body)
        asyncio.get_event_loop().call_later(LINGER_SECONDS, transport.abortConnection)


def bound_bodies() -> None:
    """Daphne has no setting for this, and builds its factory inside `run`."""
    http_protocol.WebRequest = BoundedRequest
