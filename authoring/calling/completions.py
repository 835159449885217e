"""An agent's answer in the shapes of OpenAI's chat completions."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from authoring.calling import talking
from authoring.calling.answers import Answer, Approvals, Tell, nobody
from authoring.calling.chat_request import ChatRequest
from authoring.conversations import commands
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from authoring.storage import outages

KEEP_ALIVE_SECONDS = 5
# Clients retry after 408, 409, 429 and 5xx, and would pay for the turn again.
STATUSES = {"denied": 403, "over_budget": 402}
CODES = {
    401: "invalid_api_key",
    403: "forbidden",
    404: "model_not_found",
    413: "too_large",
    424: "agent_not_ready",
    429: "rate_limit_exceeded",
    503: "unavailable",
}
TYPES = {
    401: "authentication_error",
    402: "insufficient_quota",
    403: "permission_error",
    424: "agent_error",
    429: "rate_limit_error",
    503: "server_error",
}


class TurnFailed(Refused):
    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.failure)
        self.answer, self.status = answer, STATUSES.get(answer.status, 424)


def error_of(refusal: Refused) -> tuple[int, dict[str, Any]]:
    status = 400 if refusal.status in (409, 422) else refusal.status
    param = getattr(refusal, "param", None)
    error: dict[str, Any] = {
        "message": str(refusal),
        "type": TYPES.get(status, "invalid_request_error"),
        "param": param,
    }
    if isinstance(refusal, TurnFailed):
        error |= {"code": refusal.answer.status, "greenroom": refusal.answer.details()}
    elif isinstance(refusal, talking.NeedsConsent):
        error["code"] = "consent_required"
    else:
        error["code"] = "unsupported_parameter" if param else CODES.get(status, "invalid_request")
    return status, {"error": error}


@dataclass
class Completion:
    request: ChatRequest
    conversation: Conversation
    approvals: Approvals
    attachments: list[str]

    async def whole(self) -> dict[str, Any]:
        answer = await self._answer(nobody)
        message = {"role": "assistant", "content": (answer.text + answer.notes).lstrip("\n"), "refusal": None}
        choice = {"index": 0, "message": message, "finish_reason": "stop", "logprobs": None}
        return self._shaped("chat.completion", [choice]) | {"usage": _usage(answer)} | self._details(answer)

    async def stream(self) -> AsyncIterator[str]:
        frames: asyncio.Queue[str | None] = asyncio.Queue()

        async def say(text: str) -> None:
            frames.put_nowait(_frame(self._chunk({"content": text})))

        answering = asyncio.create_task(self._answer(say))
        answering.add_done_callback(lambda _: frames.put_nowait(None))
        # When a client is cut off while it is being sent to, Django leaves this generator unclosed.
        if sending := asyncio.current_task():
            sending.add_done_callback(lambda _: answering.cancel())
        try:
            yield _frame(self._chunk({"role": "assistant", "content": ""}))
            while frame := await _next(frames):
                yield frame
            answer = answering.result()
        except Refused as refusal:
            yield _frame(error_of(refusal)[1])
            return
        finally:
            answering.cancel()
        if answer.notes:
            yield _frame(self._chunk({"content": answer.notes}))
        yield _frame(self._chunk({}, "stop") | self._details(answer))
        if self.request.stream_options and self.request.stream_options.include_usage:
            yield _frame(self._shaped("chat.completion.chunk", []) | {"usage": _usage(answer)})
        yield "data: [DONE]\n\n"

    async def _answer(self, say: Tell) -> Answer:
        request = self.request
        with outages.as_refusals():
            answer = await talking.ask(
                self.conversation, request.text, self.approvals, say, nobody, request.earlier(), self.attachments
            )
        # The client's next message begins another conversation, so nothing waits for these sandboxes.
        await commands.rest(self.conversation)
        if answer.status != "done":
            raise TurnFailed(answer)
        return answer

    def _chunk(self, delta: dict[str, str], ending: str | None = None) -> dict[str, Any]:
        return self._shaped("chat.completion.chunk", [{"index": 0, "delta": delta, "finish_reason": ending}])

    def _shaped(self, kind: str, choices: list[Any]) -> dict[str, Any]:
        return {
            "id": f"chatcmpl-{self.conversation.id.hex}",
            "object": kind,
            "created": int(self.conversation.created.timestamp()),
            "model": self.request.model,
            "choices": choices,
        }

    def _details(self, answer: Answer) -> dict[str, Any]:
        return {"greenroom": answer.details() | {"ignored": self.request.ignored}}


async def _next(frames: asyncio.Queue[str | None]) -> str | None:
    try:
        async with asyncio.timeout(KEEP_ALIVE_SECONDS):
            return await frames.get()
    except TimeoutError:
        return ": working\n\n"


def _frame(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _usage(answer: Answer) -> dict[str, int]:
    read, written = sum(each.input_tokens for each in answer.usage), sum(each.output_tokens for each in answer.usage)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
