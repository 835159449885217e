"""What an unmetered harness says that it did, as events of the log. All of it is untrusted."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from runtime.events import HarnessSession, Image, Notice, ToolCall, ToolResult, new_call_id
from runtime.harnesses.acp import HarnessFailed
from runtime.text.storable import is_shallow
from runtime.tools.results import MOST_SHOWN
from runtime.turn import Turn

MOST_CHARACTERS = 20_000_000
LONGEST_REPLY = 1_000_000
MOST_CALLS = 2000
LONGEST_SESSION_ID = 500
LONGEST_ERROR = 1000
DEEPEST_ARGUMENTS = 20
NO_RESULT = "The harness reported no result."


@dataclass
class Call:
    name: str = "tool"
    arguments: str = ""
    """As JSON, if the harness is well-behaved."""
    logged_as: str = ""
    output: str = ""
    """The latest that was reported before its end."""


class Retelling:
    def __init__(self, turn: Turn, key: str, recheck: Callable[[], None]) -> None:
        self.turn, self.log, self.key, self.recheck = turn, turn.log, key, recheck
        self.holds, self._heeded = turn.gate.holds_replies, self._policies()
        self.held: list[str] = []
        self._calls: dict[str, Call] = {}
        self._unsaid = ""
        self._heard = self._said = self._logged = 0
        # A secret may arrive in pieces, and escaped, so this much of a reply waits for what follows it.
        self._lag = 3 * max((len(value.encode(errors="replace")) for value in turn.host.secrets.values()), default=0)

    def hear(self, line: bytes) -> bool:
        """Take in one event of the HTTP protocol. True when it was the last. What cannot be read is passed over."""
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            return False
        if not isinstance(event, dict):
            return False
        call_id, content = _text(event.get("toolCallId")), _text(event.get("content"))
        match event.get("type"):
            case "text":
                self.say(content)
            case "tool_call_start":
                self.describe(call_id, event.get("toolName"))
            case "tool_call_args":
                self.describe(call_id).arguments += self._counted(_text(event.get("toolArgs")))
            case "tool_call_end":
                self.describe(call_id, event.get("toolName"), event.get("toolArgs"))
                self.begin(call_id)
            case "tool_call_result":
                self.finish(call_id, content, failed=event.get("isError") is True)
            case "image":
                self.show(event.get("imageMediaType"), _text(event.get("imageData")))
            case "error":
                raise self.failure(_text(event.get("error")) or "no reason was given")
            case "done":
                self.remember(_text(event.get("sessionId")))
                return True
        return False

    def failure(self, reason: str) -> HarnessFailed:
        return HarnessFailed(f"failed: {self.turn.host.masked(reason)[:LONGEST_ERROR]}")

    def remember(self, session: str) -> None:
        """Note that the harness now knows this conversation, and by which id if it gives one."""
        known = self.log.transcript.harness_sessions.get(self.key)
        if len(session) > LONGEST_SESSION_ID or self.turn.host.masked(session) != session:
            raise HarnessFailed("sent a session id that cannot be kept.")
        if known is None or session not in ("", known):
            self.log.append(HarnessSession(key=self.key, id=session))

    def say(self, piece: str) -> None:
        self._said += len(piece)
        if self._said > LONGEST_REPLY:
            raise HarnessFailed(f"sent a reply of more than {LONGEST_REPLY:,} characters.")
        if piece:
            self._give_up_on_calls()
            self._unsaid += piece
            self.pass_on(keeping=self._lag)

    def describe(self, call_id: str, name: object = None, arguments: object = None) -> Call:
        call = self._calls.get(call_id) or self._calls.setdefault(self._counted(call_id), Call())
        call.name = self._counted(_text(name)) or call.name
        call.arguments = self._counted(_text(arguments)) or call.arguments
        if len(self._calls) + self._logged > 2 * MOST_CALLS or self._logged > MOST_CALLS:
            raise HarnessFailed(f"made more than {MOST_CALLS:,} tool calls in one turn.")
        return call

    def keep_output(self, call: Call, output: object) -> None:
        """Only its growth counts towards the limit, since a harness may send all of it again with each new line."""
        if text := _text(output):
            self._counted(text[len(call.output) :])
            call.output = text

    def begin(self, call_id: str) -> None:
        call, transcript = self.describe(call_id), self.log.transcript
        # Nothing may come between the results of one batch, or no model would take this history later.
        if not call.logged_as and not (transcript.open_calls and transcript.history[-1].role == "tool"):
            self._log(call)

    def finish(self, call_id: str, output: object, failed: bool = False, images: tuple[Image, ...] = ()) -> None:
        call, transcript = self.describe(call_id), self.log.transcript
        if call.logged_as not in transcript.open_calls:
            if transcript.history[-1].role == "tool":
                self._give_up_on_calls()
            self._log(call)
        del self._calls[call_id]
        self.keep_output(call, output)
        shown = _cut(self.turn.host.masked(call.output))
        self.log.append(ToolResult(id=call.logged_as, output=shown, is_error=failed, images=list(images)))

    def show(self, media_type: object, data: str) -> None:
        try:
            base64.b64decode(self._counted(data), validate=True)
            image = Image.model_validate({"media_type": media_type, "data": data})
        except ValueError:
            self.describe(call_id := new_call_id(), "image")
            return self.finish(call_id, "This is no PNG, JPEG, GIF or WebP image.", failed=True)
        self.describe(call_id := new_call_id(), "image")
        return self.finish(call_id, "", images=(image,))

    def end(self) -> None:
        self._give_up_on_calls()
        for call_id in [call_id for call_id, call in self._calls.items() if not call.logged_as]:
            self.finish(call_id, NO_RESULT)
        self.pass_on()
        if not (self.held or self.log.transcript.answered):
            self.log.append(Notice(text="The harness sent an empty reply. Try again, or reword the message."))

    def _log(self, call: Call) -> None:
        self.pass_on()
        self.held += ["\n\n"] if self.held and self.held[-1] != "\n\n" else []
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", self.turn.host.masked(call.name)).strip("_")[:64] or "tool"
        call.logged_as, self._logged = new_call_id(), self._logged + 1
        self.log.append(ToolCall(id=call.logged_as, name=name, arguments=self._arguments(call.arguments)))

    def _arguments(self, text: str) -> dict[str, Any]:
        try:
            parsed = from_json(text or "{}", allow_inf_nan=False) if len(text) <= MOST_SHOWN else None
        except (ValueError, TypeError):
            parsed = None
        if isinstance(parsed, dict) and is_shallow(parsed, DEEPEST_ARGUMENTS):
            return dict(self.turn.kit.masked(parsed))
        return {"text": _cut(self.turn.host.masked(text))}

    def _give_up_on_calls(self) -> None:
        for call_id in list(self.log.transcript.open_calls):
            self.log.append(ToolResult(id=call_id, output=NO_RESULT))

    def pass_on(self, keeping: int = 0) -> None:
        self._heed_new_policies()
        if len(self._unsaid) <= 2 * keeping:
            return
        text = self.turn.host.masked(self._unsaid) if self._lag else self._unsaid
        ready = max(0, len(text) - keeping)
        self._unsaid = text[ready:]
        (self.held.append if self.holds else self.log.say)(text[:ready])

    def _heed_new_policies(self) -> None:
        """A turn can last for hours, and the harness need not report a call in all that time."""
        if (policies := self._policies()) != self._heeded:
            self.recheck()
            self.holds, self._heeded = self.holds or self.turn.gate.holds_replies, policies

    def _policies(self) -> list[object]:
        return [dict(self.log.transcript.tree.policies), dict(self.turn.host.settings().policies)]

    def _counted(self, text: str) -> str:
        self._heard += len(text)
        if self._heard > MOST_CHARACTERS:
            raise HarnessFailed(f"sent more than {MOST_CHARACTERS:,} characters of calls and images in one turn.")
        return text


def _text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cut(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else f"{text[:MOST_SHOWN]}\n[{len(text) - MOST_SHOWN:,} more characters.]"
