"""The one way to run a tool: check the arguments, get a verdict, run, and get a verdict on the result."""

import contextlib
import time
from typing import TYPE_CHECKING

from runtime.attachments import showing
from runtime.events import Admitted, Earlier, EndTurn, Message, ToolCall, ToolResult
from runtime.log import Branch
from runtime.policies.judging import Judge
from runtime.spec.tool_names import HAND_OFF, SEND
from runtime.tasks import side_by_side
from runtime.tools import unchecked
from runtime.tools.results import cut
from runtime.tools.tool import Output, Tool, ToolFailed

if TYPE_CHECKING:
    from runtime.turn import Turn


class Gate:
    def __init__(self, turn: "Turn", log: Branch) -> None:
        self.turn, self.log = turn, log
        self.judge = Judge(turn, log)

    async def admit(self) -> None:
        message = self.log.transcript.message
        if message and not self.log.transcript.admitted:
            await self._admit(message)
        await showing.load(self.turn)

    async def _admit(self, message: Message) -> None:
        given = self.log.transcript.tree.params if self.turn.parent is None and not self.log.transcript.history else {}
        typed = [v for name, v in given.items() if isinstance(v, str) and v != self.turn.top.params[name].default]
        if typed and (objection := await objection_to("\n".join(typed), self.judge, f"params-{message.seq}")):
            raise EndTurn("denied", f"The parameters cannot be used. {objection}")
        earlier = await self._admit_earlier(message)
        files = await showing.offered(self.turn, message)
        decision = await self.judge("request", f"message-{message.seq}", text=showing.for_policies(message, files))
        if decision.denial:
            raise EndTurn("denied", decision.denial)
        text, files = showing.as_passed(decision.check.text, message, files)
        shown = await showing.show(self.turn, message, files)
        self.log.append(Admitted(text=None if text == message.text else text, attachments=shown, earlier=earlier))

    async def _admit_earlier(self, message: Message) -> list[Earlier]:
        """The caller wrote all of them, whatever their roles. Empty when they pass as they are."""
        # A step is given them as the policies above it have passed them, so those are not asked and paid again.
        passed, judge = [], Judge(self.turn, self.log, only_its_own=self.turn.parent is not None)
        for number, each in enumerate(message.earlier, 1):
            decision = await judge("request", f"earlier-{message.seq}-{number}", text=each.text)
            if decision.denial:
                raise EndTurn("denied", f"Earlier message {number} cannot be used. {decision.denial}")
            passed.append(Earlier(role=each.role, text=decision.check.text))
        return [] if passed == message.earlier else passed

    @property
    def holds_replies(self) -> bool:
        return any(rule.applies_in("response") for rule, _ in self.turn.rules())

    async def release(self, reply: str, subject: str) -> str:
        """Show a reply that was held back, if the policies let it through. Returns what was shown."""
        decision = await self.judge("response", subject, text=reply)
        if decision.denial:
            raise EndTurn("denied", decision.denial)
        self.log.say(decision.check.text)
        return decision.check.text

    async def run_open_calls(self) -> None:
        """Give every call that lacks a result its result, all at once."""
        await self.log.flush()
        await side_by_side(map(self._answer, list(self.log.transcript.open_calls.values())))

    async def _answer(self, call: ToolCall) -> None:
        self.log.append(await self.call_tool(call))

    async def call_tool(self, call: ToolCall) -> ToolResult:
        tool, transcript = self.turn.tools.get(call.name), self.log.transcript
        if tool is None:
            offered = ", ".join(self.turn.tools) or "none"
            return refused(call, f'There is no tool "{call.name}". The tools on offer: {offered}.')
        named = call.model_copy(update={"name": tool.identity or tool.name})
        if held := transcript.approval_for(f"result-{call.id}"):
            # It ran before a restart, and its result has waited for the person since.
            return await self._screen(named, ToolResult(id=call.id, output=held.arguments["text"]))
        if transcript.tree.stages.get(call.id) == "kept":
            return await self._screen(named, unchecked.take(self.turn, call))
        if fault := "they are not one complete JSON object" if call.malformed else tool.fault_in(call.arguments):
            return refused(call, f"Nothing ran, because the arguments are wrong: {fault}.")
        transcript.tree.stages[call.id] = "waiting"
        rules_before = [rule.declared for rule, _ in self.turn.rules()]
        if call.id not in transcript.tree.session_of_call:
            decision = await self.judge("tool_call", call.id, call=named)
            named = decision.check.call or named
            if decision.denial:
                return refused(call, decision.denial)
            if named.arguments != call.arguments and (fault := tool.fault_in(named.arguments)):
                return refused(call, f"Nothing ran, because a policy made the arguments wrong: {fault}.")
        if self._follows_a_write(call):
            await self.log.until(lambda: not self._follows_a_write(call))
            if denial := await self.judge.added_since(rules_before, named):
                return refused(call, denial)
        return await self._screen(named, await self._run(tool, named))

    async def _run(self, tool: Tool, call: ToolCall) -> ToolResult:
        self.log.transcript.tree.stages[call.id] = "running"
        started = time.monotonic()
        try:
            # A sub-agent keeps the clock going itself, for as long as it works.
            with contextlib.nullcontext() if call.name in (SEND, HAND_OFF) else self.turn.working():
                output, failed = await tool.run(call), False
        except ToolFailed as failure:
            output, failed = str(failure), True
        text, images = (output.text, output.images) if isinstance(output, Output) else (output, [])
        return ToolResult(
            id=call.id,
            output=self.turn.host.masked(text),
            images=images,
            is_error=failed,
            seconds=round(time.monotonic() - started, 3),
        )

    async def _screen(self, call: ToolCall, result: ToolResult) -> ToolResult:
        self.log.transcript.tree.stages[call.id] = "ran"
        with unchecked.kept_if_stopped(self.turn, call, result):
            decision = await self.judge("tool_result", f"result-{call.id}", text=result.output, call=call)
        if decision.denial:
            withheld = f"The tool ran, and its result is withheld. {decision.denial}"
            return result.model_copy(update={"output": withheld, "images": [], "is_error": True})
        return await cut(result.model_copy(update={"output": decision.check.text}), self.turn)

    def _follows_a_write(self, call: ToolCall) -> bool:
        earlier = (other.name for other in self.log.transcript.open_calls.values() if other.seq < call.seq)
        return any(name in self.turn.tools and self.turn.tools[name].ordered for name in earlier)


async def objection_to(text: str, judge: Judge, subject: str) -> str | None:
    """The request policies' verdict on text that reaches a model as it stands."""
    decision = await judge("request", subject, text=text)
    return decision.denial or ("A policy would have to change this text." if decision.check.text != text else None)


def refused(call: ToolCall, reason: str) -> ToolResult:
    return ToolResult(id=call.id, output=reason, is_error=True, refused=True)
