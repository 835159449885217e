"""One turn on a harness that calls its own model and runs its own tools."""

import hashlib
from functools import partial

from runtime.compaction import recap_of
from runtime.entries import Attached
from runtime.events import EndTurn, Notice, ToolCall, new_call_id
from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.loop import reply_subject
from runtime.harnesses.outside.container import Container
from runtime.harnesses.outside.driver import Driver, Task
from runtime.harnesses.outside.kinds import AS_A_TOOL, Kind, kind_of
from runtime.harnesses.outside.lacks import lacks
from runtime.harnesses.outside.programs import Cursor, Extension
from runtime.harnesses.outside.registered import Registered
from runtime.harnesses.outside.retelling import Retelling
from runtime.harnesses.outside.service import Remote
from runtime.policies.builtins import rules_from
from runtime.spec.checks.outside import objections, out_of_reach
from runtime.text.storable import storable
from runtime.tools.tool import Tool, ToolFailed
from runtime.transcript import CARRY_ON
from runtime.turn import Turn

DRIVERS: dict[Kind | None, type[Driver]] = {
    "remote": Remote,
    "docker": Container,
    "devcontainer": Container,
    "acp": Registered,
    "ext": Extension,
    "cursor": Cursor,
}


async def run(turn: Turn) -> None:
    transcript = turn.log.transcript
    if held := transcript.approval_for(reply_subject(turn)):
        # The harness had finished before a restart, and its reply has waited for the person since.
        await turn.gate.release(held.arguments["text"], held.subject)
        return
    _refuse_if_unbound(turn)
    _say_what_it_misses(turn)
    told = Retelling(turn, _key(turn), partial(_refuse_if_unbound, turn))
    try:
        with turn.working():
            told.say(str(await turn.host.stand_in(_as_a_tool(turn, told)).run(_as_a_call())))
        told.end()
    except (HarnessFailed, ToolFailed) as failure:
        told.pass_on()
        how = failure if isinstance(failure, HarnessFailed) else f"cannot run. {failure}"
        raise EndTurn("failed", turn.host.masked(f'The harness "{turn.spec.executor.harness}" {how}')) from None
    if reply := "".join(told.held).strip():
        await turn.gate.release(storable(reply), reply_subject(turn))


def _refuse_if_unbound(turn: Turn) -> None:
    harness, lineage = turn.spec.executor.harness, [each.spec for each in turn.lineage()]
    found = [*lacks(turn.spec, turn.host.settings(), turn.host.harnesses), *objections(turn.spec, lineage, turn.top)]
    reasons = [finding.message for finding in found]
    for rule in [*rules_from(turn.log.transcript.tree.policies), *turn.extra_rules]:
        if reason := out_of_reach(rule, harness):
            reasons.append(f'This conversation\'s policy "{rule.name}" {reason} Start a new conversation.')
    if reasons:
        raise EndTurn("failed", " ".join(["This agent cannot run.", *reasons]))


def _say_what_it_misses(turn: Turn) -> None:
    for part in turn.log.transcript.history[-1].parts:
        if isinstance(part, Attached) and (part.images or part.shown.cut):
            gets = "is sent only text, so it does not see" if part.images else "is sent only the start of"
            turn.log.append(Notice(text=f'The harness "{turn.spec.executor.harness}" {gets} {part.attachment.name}.'))


def _as_a_tool(turn: Turn, told: Retelling) -> Tool:
    """So that an eval guards it, or stubs it, as it does any tool that could change something outside."""

    async def converse(call: ToolCall) -> str:
        await _converse(turn, told)
        return ""

    os_env, kind = turn.spec.os_env, kind_of(turn.spec.executor.harness)
    outside = "changes" if kind in ("remote", "cursor") else os_env.outside() if os_env else None
    return Tool(AS_A_TOOL, "", {}, converse, outside=outside)


def _as_a_call() -> ToolCall:
    return ToolCall(id=new_call_id(), name=AS_A_TOOL, arguments={})


async def _converse(turn: Turn, told: Retelling) -> None:
    async def make() -> Driver:
        made = DRIVERS[kind_of(turn.spec.executor.harness)](turn.kit, told.key)
        turn.kit.exits.push_async_callback(made.close)
        return made

    driver = await turn.kit.once(f"harness {told.key}", make)
    try:
        await driver.run(_task(turn, told.key), told)
    except BaseException:
        await driver.close()
        raise
    # Most sessions of a sub-agent get one task, and there is no limit on their number.
    if turn.log.session:
        await driver.close()


def _task(turn: Turn, key: str) -> Task:
    history, session = turn.log.transcript.history, turn.log.transcript.harness_sessions.get(key)
    earlier, message = (history[:-1], history[-1].text) if history[-1].role == "user" else (history, CARRY_ON)
    if turn.handoffs and history[-1].role != "user" and session is None:
        message = "This conversation has been handed to you. Answer its last message."
    recap = f"{recap_of(earlier)}\n\n{message}" if earlier else message
    return Task(recap if session is None else message, recap, session or "", turn.system, turn.spec.executor.model)


def _key(turn: Turn) -> str:
    """A session's id goes back only to where it came from, and not from a fork, whose history is shorter."""
    executor = turn.spec.executor
    whose = (turn.log.name, turn.handoffs, executor.harness, executor.host, executor.port, executor.image)
    return hashlib.sha256(repr(whose).encode()).hexdigest()[:16]
