"""A turn on any metered harness: pass its request to the model, run the tools that are called, and repeat."""

import re
from collections.abc import Callable
from dataclasses import replace

from runtime.compaction import compact, is_full
from runtime.events import Context, EndTurn, Notice, Reasoning, new_call_id
from runtime.harnesses.api import Api, sees_images
from runtime.models.calls import RefusesImages, RefusesReasoning, Reply, Request, TooLong
from runtime.running import pause_with_sub_agents
from runtime.text.storable import storable
from runtime.turn import Turn

PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
NO_SIGHT = "The model {} does not take images, so it answers without seeing them."


async def run(turn: Turn, harness: Api, between_rounds: Callable[[], None] = lambda: None) -> None:
    transcript, limit = turn.log.transcript, turn.spec.executor.max_iterations
    if await _resume(turn):
        return
    if transcript.history[-1].role == "user" and transcript.history[-1].has_images and not sees_images(turn):
        turn.log.append(Notice(text=NO_SIGHT.format(turn.model.name)))
    for _ in range(limit):
        pause_with_sub_agents(turn.log)
        if turn.handed_over:
            return
        reply = await _ask(turn, harness)
        if reply.calls:
            _record_calls(turn, reply)
            await turn.gate.run_open_calls()
            between_rounds()
        elif not await turn.background.deliver():
            if not transcript.answered:
                turn.log.append(Notice(text="The model sent an empty reply. Try again, or reword the message."))
            return
    advice = "Ask it to continue, or raise executor.max_iterations."
    raise EndTurn("failed", f"The agent called the model {limit:,} times without finishing. {advice}")


async def _resume(turn: Turn) -> bool:
    """Take up whatever waited for a person through a restart. True when that was the end of the turn."""
    transcript = turn.log.transcript
    turn.background.resume()
    if transcript.open_calls:
        await turn.gate.run_open_calls()
    elif held := transcript.approval_for(reply_subject(turn, True)) or transcript.approval_for(reply_subject(turn)):
        await turn.gate.release(held.arguments["text"], held.subject)
        if held.subject.endswith("calls"):
            turn.log.append(
                Context(text="A restart lost the tool calls of your last reply, and none ran. Make them again.")
            )
        await turn.log.flush()
    return transcript.history[-1].role == "assistant" and not await turn.background.deliver()


async def _ask(turn: Turn, harness: Api) -> Reply:
    request = await harness.request(turn)
    if is_full(turn, request) and await compact(turn):
        request = await harness.request(turn)
    try:
        return await _call(turn, harness, request)
    except TooLong:
        if not await compact(turn, keep_recent=False):
            raise
        return await _call(turn, harness, await harness.request(turn))


async def _call(turn: Turn, harness: Api, request: Request) -> Reply:
    pieces: list[str] = []
    on_text = pieces.append if turn.gate.holds_replies else turn.log.say
    with turn.working():
        try:
            reply = await _metered(turn, request, on_text)
        except RefusesReasoning:
            # Anthropic ties thinking to all that came before it. A summary, a handoff or a new tool changes that.
            turn.log.transcript.drop_reasoning()
            reply = await _metered(turn, await harness.request(turn), on_text)
    shown = held = storable("".join(pieces))
    if held:
        shown = await turn.gate.release(held, reply_subject(turn, bool(reply.calls)))
        await turn.log.flush()
    _make_ids_unique(turn, reply)
    harness.take(reply, rewritten=shown != held)
    return reply


async def _metered(turn: Turn, request: Request, on_text: Callable[[str], None]) -> Reply:
    try:
        return await turn.meter.call(request, on_text)
    except RefusesImages as refusal:
        # The image stays in the history, so it would fail every later request too.
        turn.log.transcript.tree.without_sight.add(turn.model.name)
        turn.log.append(Notice(text=f"{NO_SIGHT.format(turn.model.name)} {refusal.reason}"))
        return await turn.meter.call(replace(request, takes_images=False), on_text)


def reply_subject(turn: Turn, with_calls: bool = False) -> str:
    return f"reply-{turn.log.session}-{turn.log.transcript.history_bytes}{'-calls' * with_calls}"


def _record_calls(turn: Turn, reply: Reply) -> None:
    for block in reply.reasoning:
        turn.log.append(Reasoning(block=block))
    for call in reply.calls:
        turn.log.append(call)


def _make_ids_unique(turn: Turn, reply: Reply) -> None:
    """Some servers number every reply's calls from one, or give them no id."""
    taken: set[str] = set()
    for call in reply.calls:
        if call.id in taken or call.id in turn.log.transcript.tree.call_ids or not PORTABLE_ID.fullmatch(call.id):
            call.id = new_call_id()
        taken.add(call.id)
