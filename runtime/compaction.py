"""Keep a long conversation inside the model's window, by replacing its older part with a stored summary."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from runtime.events import Compacted, EndTurn
from runtime.models.calls import Request
from runtime.transcript import Entry, Transcript, in_words

if TYPE_CHECKING:
    from runtime.turn import Turn

FULL = 0.8
BYTES_A_TOKEN = 3
LONGEST_PART = 2000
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
    dropped = _cut_point(history, room=window // 2 if keep_recent else 0)
    # Messages that got no answer stand together, and the earlier ones may be what does not fit.
    if history[-1].role == "user" and len(history[-1].parts) > 1 and history[-1].size > window:
        dropped = len(history)
    elif dropped < 2:
        return False
    source = Transcript.of(as_text(history[:dropped], window * (3 if keep_recent else 1) // 2))
    pieces: list[str] = []
    try:
        await turn.meter.call(Request(INSTRUCTIONS, source, min(2000, window // 8)), pieces.append)
    except EndTurn as end:
        # A summary that ran into its length limit is still a summary.
        if end.status != "failed" or not pieces:
            raise
    summary = f"A summary of the conversation so far:\n{''.join(pieces).encode(errors='replace').decode()}"
    task = transcript.message
    if task and not any(task.text in entry.parts for entry in history[dropped:] if entry.role == "user"):
        summary += f"\n\nThe task in hand, in the person's own words:\n{task.text}"
    turn.log.append(Compacted(summary=summary, dropped=dropped))
    return True


def _cut_point(history: Sequence[Entry], room: int) -> int:
    """Keep the newest entries that fit, and a last message of any size. A call stays with its result."""
    point = len(history) - (history[-1].role == "user")
    for index in range(len(history) - 1, 1, -1):
        room -= history[index].size
        if room < 0:
            break
        if history[index].role != "tool":
            point = index
    return point


def as_text(history: Sequence[Entry], most: int) -> str:
    """The history for a model to read, with its middle left out if it is too long."""
    lines = (
        f"{entry.role}: {part}" if isinstance(part, str) else in_words(part, LONGEST_PART)
        for entry in history
        for part in entry.parts
    )
    text = "\n".join(line for line in lines if line)
    return text if len(text) <= most else f"{text[: most // 3]}\n[…]\n{text[-2 * most // 3 :]}"
