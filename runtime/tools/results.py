"""A result that is too large for the model is cut. The rest is kept in a file, with a tool to read on."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from runtime.attachments.showing import images_of
from runtime.attachments.stored import StoredAttachment
from runtime.entries import Attached
from runtime.events import ToolCall, ToolResult
from runtime.spec.tool_names import READ_ON
from runtime.tools.tool import TEXT, Output, Tool, ToolFailed, arguments_schema

if TYPE_CHECKING:
    from runtime.turn import Turn

MOST_SHOWN = 33_000
MOST_KEPT = 20_000_000
NOTE_ROOM = 200


async def cut(result: ToolResult, turn: "Turn") -> ToolResult:
    if len(result.output) <= _page_size(turn) + NOTE_ROOM:
        return result
    await asyncio.to_thread(_keep, _path(turn, result.id), result.output[:MOST_KEPT])
    offer_reading_on(turn)
    return result.model_copy(update={"output": _page(result.id, result.output, 0, turn), "cut": True})


def whole(result: ToolResult, turn: "Turn") -> str:
    return _path(turn, result.id).read_bytes().decode() if result.cut else result.output


def offer_reading_on(turn: "Turn") -> None:
    """It shows only what the policies have passed, so `allowed_tools` need not name it."""

    async def read_on(call: ToolCall) -> str | Output:
        call_id = call.arguments["id"]
        if attached := turn.log.transcript.find_attached(call_id):
            return await asyncio.to_thread(_read_attached, attached, int(call.arguments["offset"]), turn)
        if call_id not in turn.log.transcript.tree.call_ids or not _path(turn, call_id).exists():
            raise ToolFailed("No result with that id was cut.")
        text = (await asyncio.to_thread(_path(turn, call_id).read_bytes)).decode()
        return _page(call_id, text, int(call.arguments["offset"]), turn)

    schema = arguments_schema({"id": TEXT, "offset": {"type": "integer", "minimum": 0}})
    description = "Read on in a tool result that was cut, or in an attached file."
    turn.tools = {**turn.tools, READ_ON: Tool(READ_ON, description, schema, read_on)}


def _read_attached(attached: Attached, offset: int, turn: "Turn") -> Output:
    attachment = attached.attachment
    try:
        name, text = StoredAttachment(turn.host.results, attachment.id).name_and_text(attached.message)
        return Output(_page(attachment.id, text, offset, turn) if text else name, images_of(turn, attachment))
    except FileNotFoundError:
        raise ToolFailed("That file is no longer stored.") from None


def _page_size(turn: "Turn") -> int:
    """About a sixth of the model's window, at three characters a token."""
    return min(MOST_SHOWN, turn.model.window // 2)


def _page(call_id: str, text: str, offset: int, turn: "Turn") -> str:
    end = offset + _page_size(turn)
    note = f'\n[Cut at {end:,} of {len(text):,} characters. Read on with {READ_ON}(id="{call_id}", offset={end}).]'
    return text[offset:end] + (note if end < len(text) else "")


def _path(turn: "Turn", call_id: str) -> Path:
    return turn.host.results / call_id


def _keep(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
