"""Long conversations and long replies, made without a model."""

import random

from runtime import events
from runtime.knowledge.citations import SEARCH, Passage
from tests.support.inside import run_in

WORDS = "the quick service reads every order from a queue and writes its total back before anyone asks".split()  # noqa: SIM905
CENT = 0.01


def numbered(log):
    log = list(log)
    for seq, event in enumerate(log, 1):
        event.seq = events.unwrapped(event).seq = seq
    return log


def store(installation, conversation, log):
    path = installation.home.parent / f"{conversation.id}.jsonl"
    path.write_text("\n".join(event.model_dump_json() for event in numbered(log)))
    code = f"""
import uuid
from authoring.conversations.records import store_events
from runtime.events import EVENT
store_events(uuid.UUID({conversation.id!r}), [EVENT.validate_json(line) for line in open({str(path)!r})])
"""
    run_in(installation, code)


def usage(session=""):
    return events.Usage(model="m", input_tokens=900, output_tokens=90, cost_usd=CENT, session=session)


def command(name):
    yield events.ToolCall(id=name, name="sys_os_shell", arguments={"command": f"echo {name}."})
    yield events.ToolResult(id=name, output=f"Output of {name}.\n" * 10, seconds=0.1)


def search(name):
    passage = Passage(id=f"doc:{name}", file="documents/prices.md", place="", text="A pan costs five.")
    yield events.ToolCall(id=name, name=SEARCH, arguments={"query": "pan"})
    yield events.ToolResult(id=name, output=passage.model_dump_json())


def delegated(name, work, ends=True):
    yield events.ToolCall(id=name, name="sys_session_send", arguments={"agent": "helper", "args": "Help"})
    yield events.SessionOpened(session=name, parent="", call=name, agent="helper", title="")
    ending = [events.TurnEnded(status="done")] if ends else []
    for event in (events.Message(text=f"Task {name}."), events.Admitted(), *work, *ending):
        yield events.Nested(session=name, call=name, event=event)
    if ends:
        yield from (usage(name), events.ToolResult(id=name, output="Helped.", seconds=1))


def turn(text, *work):
    return [events.Message(text=text), events.Admitted(), *work, usage(), events.TurnEnded(status="done")]


def mixed_turns(count):
    """Whole turns, of at least so many events."""
    log, number = [], 0
    while len(log) < count:
        number += 1
        text = reply("prose with code", 120, seed=number) + f"Answer {number}."
        work = [*command(f"run{number}"), usage()] if number % 2 else []
        if number % 3 == 0:
            work += delegated(f"ask{number}", [*command(f"inner{number}"), events.Text(text="It is **done**.")])
        pieces = [events.Text(text=text[start : start + 200]) for start in range(0, len(text), 200)]
        log += turn(f"Question {number}.", *work, *pieces)
    return log


def reply(shape, words, seed=0):
    chance = random.Random(seed)

    def some(count):
        return " ".join(chance.choices(WORDS, k=count))

    def sentence():
        return f"{some(7).capitalize()} {chance.choice(['**{}**', '`{}`', '{}', '{}']).format(some(2))}, {some(6)}. "

    def code():
        name = chance.choice(WORDS)
        return f'def {name}_of(order, limit=10):\n    # {some(5)}\n    return order.get("{name}", 0) * limit\n\n'

    def section():
        listed = "".join(f"- {some(6)}\n" for _ in range(3))
        return f"## {some(3)}\n\n{sentence()}{sentence()}{sentence()}\n\n```python\n{code() * 3}```\n\n{listed}\n"

    start, more, end = {
        "prose with code": ("", section, ""),
        "one code block": ("```python\n", code, "```\n\n"),
        "one list": ("", lambda: f"1. {sentence()}\n", "\n"),
        "one table": ("| A | B | C |\n|---|---|---|\n", lambda: f"| {some(2)} | {some(3)} | **{some(5)}** |\n", "\n"),
        "one paragraph": ("", sentence, "\n\n"),
    }[shape]
    parts = [start]
    while words > 0:
        parts.append(more())
        words -= len(parts[-1].replace("|", "").split())
    return "".join(parts) + end


SHAPES = ("prose with code", "one code block", "one list", "one table", "one paragraph")
