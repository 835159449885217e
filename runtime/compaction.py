"""Keep a long conversation inside the model's window, by replacing its older part with a stored summary."""

import asyncio
import contextlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from runtime.attachments.stored import StoredAttachment
from runtime.entries import HistoryEntry, in_words
from runtime.events import Compacted, EndTurn
from runtime.models.calls import CutOff, Request
from runtime.spec.tool_names import READ_ON
from runtime.text.storable import storable
from runtime.tools.results import offer_reading_on
from runtime.transcript import Transcript

if TYPE_CHECKING:
    from runtime.turn import Turn

FULL = 0.8
BYTES_A_TOKEN = 3
LONGEST_PART = 2000
MOST_PARTS = 8
LONGEST_RECAP = 100_000
MOST_FILES_NAMED = 30
INSTRUCTIONS = (
    "You summarise a conversation so that an assistant can carry on with it. Keep the person's goals and rules, "
    "decisions, names, numbers and paths, what has been done and what remains. Write only the summary."
)


def is_full(turn: "Turn", request: Request) -> bool:
    """An estimate that counts the prompt and the tools. If it is too low, the provider says so and we retry."""
    last, window = turn.log.transcript.last_counted, turn.model.window
    counted, at_size = (last.input_tokens, last.request_bytes or 0) if last else (0, 0)
    tokens = counted + (request.size - at_size) // BYTES_A_TOKEN
    return tokens > FULL * (window - min(request.max_output_tokens, window // 4))


async def compact(turn: "Turn", keep_recent: bool = True) -> bool:
    """False when there is nothing to leave out."""
    transcript, window = turn.log.transcript, turn.model.window
    history = transcript.history
    dropped = _cut_point(history, window // 2) if keep_recent else len(history) - (history[-1].role == "user")
    # Messages that got no answer stand together, and the earlier ones may be what does not fit.
    messages = sum(isinstance(part, str) for part in history[-1].parts)
    if history[-1].role == "user" and messages > 1 and history[-1].size > window:
        dropped = len(history)
    elif dropped < 2:
        return False
    summary = f"A summary of the conversation so far:\n{await _summarise(turn, history[:dropped], keep_recent)}"
    task = transcript.message
    if task and not any(task.text in entry.parts for entry in history[dropped:] if entry.role == "user"):
        summary += f"\n\nThe task in hand, in the person's own words:\n{task.text}"
    if transcript.attached:
        summary += await asyncio.to_thread(_attached_files, turn)
        offer_reading_on(turn)
    turn.log.append(Compacted(summary=summary, dropped=dropped))
    return True


def _attached_files(turn: "Turn") -> str:
    lines = [f"\n\nThe person has attached these files. Open one again with {READ_ON}(id, offset=0)."]
    for each in list(turn.log.transcript.attached.values())[-MOST_FILES_NAMED:]:
        with contextlib.suppress(FileNotFoundError):
            name, _ = StoredAttachment(turn.host.results, each.attachment.id).name_and_text(each.message)
            lines.append(f"{each.attachment.id}: {json.dumps(name, ensure_ascii=False)}")
    return "\n".join(lines)


async def _summarise(turn: "Turn", history: Sequence[HistoryEntry], window_is_known: bool) -> str:
    """In parts that each fit the window, carrying the summary forward."""
    window, summary = turn.model.window, ""
    part = window * 3 // 2 if window_is_known else window // 2
    text = as_text(history, part * MOST_PARTS)
    for start in range(0, len(text), part):
        earlier = f"A summary of what came before:\n{summary}\n\nWhat came next:\n" if summary else ""
        asked = Transcript.of(earlier + text[start : start + part])
        request = Request(INSTRUCTIONS, asked, min(2000, window // 8), cache_history=False)
        pieces: list[str] = []
        # A summary that ran into its length limit is still a summary.
        with contextlib.suppress(CutOff):
            await turn.meter.call(request, pieces.append)
        if not (summary := storable("".join(pieces)).strip()):
            raise EndTurn("failed", "The conversation is long, and the model gave no summary of it. Try again.")
    return summary


def _cut_point(history: Sequence[HistoryEntry], room: int) -> int:
    """Keep what the model has not yet seen, and the newest entries that fit. A call stays with its result."""
    point = len(history) - (2 if history[-1].role == "tool" else 1)
    for index in range(len(history) - 1, 1, -1):
        room -= history[index].size
        if room < 0:
            break
        if history[index].role != "tool":
            point = min(point, index)
    return point


def recap_of(history: Sequence[HistoryEntry]) -> str:
    """For a sub-agent or a harness that has not seen it."""
    return f"The conversation so far:\n<conversation>\n{as_text(history, LONGEST_RECAP)}\n</conversation>"


def as_text(history: Sequence[HistoryEntry], most: int) -> str:
    """The history for a model to read, with its middle left out if it is too long."""
    lines = (
        f"{entry.role}: {part}" if isinstance(part, str) else in_words(part, LONGEST_PART)
        for entry in history
        for part in entry.parts
    )
    text = "\n".join(line for line in lines if line)
    return text if len(text) <= most else f"{text[: most // 3]}\n[…]\n{text[-2 * most // 3 + 8 :]}"
