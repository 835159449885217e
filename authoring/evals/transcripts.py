"""As much of a case's conversation as is kept: one event a line."""

from collections.abc import Sequence

from runtime.events import EVENT, Event, Nested, Notice, Reasoning, ToolResult, unwrapped

LONGEST = 100_000
LONGEST_OUTPUT = 4000
CUT = "The rest of this transcript is too long to keep."


def packed(events: Sequence[Event]) -> str:
    lines, room = [], LONGEST
    for event in events:
        if isinstance(unwrapped(event), Reasoning):
            continue
        line = _shortened(event).model_dump_json()
        if (room := room - len(line)) < 0:
            lines.append(Notice(seq=event.seq, text=CUT).model_dump_json())
            break
        lines.append(line)
    return "\n".join(lines)


def unpacked(text: str) -> list[Event]:
    return [EVENT.validate_json(line) for line in text.split("\n") if line]


def _shortened(event: Event) -> Event:
    if isinstance(event, Nested):
        return event.model_copy(update={"event": _shortened(event.event)})
    if isinstance(event, ToolResult):
        more = "\n[The rest is not kept.]" if len(event.output) > LONGEST_OUTPUT or event.images else ""
        return event.model_copy(update={"output": event.output[:LONGEST_OUTPUT] + more, "images": []})
    return event
