"""One run of a vendor's harness. It is of use only while it knows just what the log knows."""

import asyncio
import json
from typing import Any

from runtime.entries import HistoryEntry
from runtime.events import ToolCall, ToolResult
from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.bridge import Bridge, listing
from runtime.harnesses.door import HttpAnswer, HttpDoor, Post
from runtime.harnesses.gateway import Gateway, Unusable
from runtime.harnesses.vendor import Setup, Vendor
from runtime.harnesses.vendor_process import VendorProcess
from runtime.harnesses.wires import as_stream, set_call_ids
from runtime.models.calls import Reply, Request, Wire
from runtime.models.model import Model
from runtime.spec.tool_names import BACKGROUND_TOOLS

START_SECONDS = 90
STEP_SECONDS = 20
REFUSAL = json.dumps({"error": {"type": "not_found_error", "message": "Greenroom does not serve this."}}).encode()


class OutOfStep(Exception):
    """The harness did not make the request that was due. The message says what it did."""


class VendorRun:
    def __init__(self, vendor: Vendor, wire: Wire, model: Model, first: Request) -> None:
        self.gateway, self.bridge = Gateway(wire, vendor.tool_prefix, model, first), Bridge(first.tools)
        self.process = VendorProcess(vendor, Setup(model.id, wire, self.gateway.prompt_word, bool(first.tools)))
        self.door = HttpDoor(self._handle)
        self._made_for = first.system, model.id, model.provider.base_url
        self._asked: asyncio.Future[Post] = asyncio.Future()
        self._answer: asyncio.Future[HttpAnswer] = asyncio.Future()
        self._turn: asyncio.Task[None] | None = None
        self._known: tuple[int, HistoryEntry] | None = None
        self._due: str | None = None
        """The role of the entry that it waits for."""

    def follows(self, plain: Request, model: Model) -> bool:
        """Whether all that has happened since its last request is the reply, and the answer to that."""
        history = plain.transcript.history
        if self._known is None or self._asked.done() or len(history) != self._known[0] + 2:
            return False
        same = self._made_for == (plain.system, model.id, model.provider.base_url)
        same = same and self.bridge.listed == listing(plain.tools)
        # Some harnesses drop a result's pictures, and none knows whether the model takes them. The log's history does.
        same = same and not history[-1].has_images
        return same and history[-3] is self._known[1] and history[-1].role == self._due

    async def next_request(self, plain: Request) -> Request:
        history = plain.transcript.history
        try:
            async with asyncio.timeout(STEP_SECONDS if self._turn else START_SECONDS):
                request = self.gateway.relayed(await self._advance(history[-1]), plain)
        except TimeoutError:
            raise OutOfStep("it did not ask the model in time") from None
        except (HarnessFailed, Unusable) as failure:
            raise OutOfStep(str(failure)) from None
        self._known, self._due = (len(history), history[-1]), None
        return request

    def take(self, reply: Reply) -> bool:
        """Give the reply's calls their own names, and the reply to the harness. False if it must not see this one."""
        usable = all(call.name in self.gateway.own_names and not call.malformed for call in reply.calls)
        as_made = [self._rename(call) for call in reply.calls]
        if not usable or self._answer.done():
            return False
        if self.gateway.wire == "chat":
            set_call_ids(reply.events, [call.id for call in reply.calls])
        self.bridge.expect(as_made)
        self._due, self._asked = "tool" if reply.calls else "user", asyncio.Future()
        self._answer.set_result(HttpAnswer(200, as_stream(reply.events, self.gateway.wire), "text/event-stream"))
        return True

    def _rename(self, call: ToolCall) -> ToolCall:
        """Returns it with the arguments that the harness will send."""
        own_names = self.gateway.own_names
        call.name = own_names.get(call.name, call.name)
        call.provider_data.pop("namespace", None)
        as_made = call.model_copy()
        # The model knows the tool that it starts in the background by the harness's name for it.
        if call.name == BACKGROUND_TOOLS[0] and isinstance(tool := call.arguments.get("tool"), str):
            call.arguments = call.arguments | {"tool": own_names.get(tool, tool)}
        return as_made

    async def close(self) -> None:
        try:
            if self._turn:
                self._turn.cancel()
                await asyncio.gather(self._turn, return_exceptions=True)
        finally:
            await self.process.close()

    async def _advance(self, newest: HistoryEntry) -> Post:
        if self._turn is None:
            self._turn = asyncio.create_task(self.process.prompt(self.gateway.first_word))
        elif newest.role == "tool":
            self.bridge.deliver(part for part in newest.parts if isinstance(part, ToolResult))
        else:
            await self._asks_or_ends(self._turn)
            if self._asked.done():
                raise OutOfStep("it went on after its reply")
            self._turn = asyncio.create_task(self.process.prompt(self.gateway.word_for(newest.text)))
        await self._asks_or_ends(self._turn)
        if not self._asked.done():
            raise OutOfStep("it ended its turn without asking the model")
        if self.bridge.unclaimed:
            raise OutOfStep("it passed over a call")
        return self._asked.result()

    async def _asks_or_ends(self, turn: asyncio.Task[None]) -> None:
        either: list[asyncio.Future[Any]] = [self._asked, turn]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if turn.done():
            turn.result()

    async def _handle(self, post: Post) -> HttpAnswer:
        if post.path == "/mcp":
            try:
                return await self.bridge.handle(json.loads(post.body))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                return HttpAnswer(400)
        if not self.gateway.wants(post):
            return HttpAnswer(404, REFUSAL)
        if self._asked.done():
            # It has given up waiting, and asks again. The reply that is on its way goes to the log alone.
            self._answer.cancel()
            return HttpAnswer(404, REFUSAL)
        self._asked.set_result(post)
        self._answer = asyncio.Future()
        return await self._answer
