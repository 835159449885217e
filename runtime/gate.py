"""The one way to run a tool: check the arguments, get a verdict, ask where it says so, and only then run."""

import asyncio
import secrets
import time
from collections.abc import Mapping, Sequence

from runtime.events import ApprovalRequested, EndTurn, Message, ToolCall, ToolResult
from runtime.log import Log
from runtime.policies.verdict import Check, Rule, Verdict, decide
from runtime.tools.tool import Tool, ToolFailed

DECLINED = "The person did not allow this."


class Gate:
    def __init__(self, rules: Sequence[Rule], tools: Sequence[Tool], log: Log, model: str) -> None:
        self.rules, self.log, self.model = rules, log, model
        self.tools: Mapping[str, Tool] = {tool.name: tool for tool in tools}

    async def admit(self, message: Message) -> None:
        verdict = await self._verdict(Check("request", self.log.transcript, self.model), f"message-{message.seq}")
        if verdict.action != "allow":
            raise EndTurn("denied", verdict.reason)

    async def run_open_calls(self) -> None:
        """Give every call that lacks a result its result, all at once."""
        await self.log.flush()
        try:
            async with asyncio.TaskGroup() as group:
                for call in list(self.log.transcript.open_calls.values()):
                    group.create_task(self._answer(call))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _answer(self, call: ToolCall) -> None:
        self.log.append(await self.call_tool(call))

    async def call_tool(self, call: ToolCall) -> ToolResult:
        tool = self.tools.get(call.name)
        if tool is None:
            offered = ", ".join(self.tools) or "none"
            return refused(call, f'There is no tool "{call.name}". The tools on offer: {offered}.')
        if fault := "they are not one complete JSON object" if call.malformed else tool.fault_in(call.arguments):
            return refused(call, f"Nothing ran, because the arguments are wrong: {fault}.")
        verdict = await self._verdict(Check("tool_call", self.log.transcript, self.model, call), call.id)
        if verdict.action != "allow":
            return refused(call, verdict.reason)
        await self.log.until(lambda: not self._follows_a_write(call))
        started = time.monotonic()
        try:
            output, failed = await tool.run(call.arguments), False
        except ToolFailed as failure:
            output, failed = str(failure), True
        return ToolResult(id=call.id, output=output, is_error=failed, seconds=round(time.monotonic() - started, 3))

    def _follows_a_write(self, call: ToolCall) -> bool:
        earlier = (other.name for other in self.log.transcript.open_calls.values() if other.seq < call.seq)
        return any(name in self.tools and self.tools[name].ordered for name in earlier)

    async def _verdict(self, check: Check, subject: str) -> Verdict:
        verdict = await decide(self.rules, check)
        # After a restart the question may be in the log already, with its answer.
        approval = self.log.transcript.approval_for(subject)
        if verdict.action == "ask" and approval is None:
            approval = ApprovalRequested(
                id=secrets.token_hex(8),
                subject=subject,
                reason=verdict.reason,
                remember=list(verdict.remember),
                tool=check.call.name if check.call else None,
                arguments=check.call.arguments if check.call else {},
            )
            self.log.append(approval)
        if approval is None:
            return verdict
        answers = self.log.transcript.answers
        await self.log.until(lambda: approval.id in answers)
        await self.log.flush()
        if not answers[approval.id]:
            # Telling the model would take another paid call, just after the person said to spend no more.
            if approval.remember:
                raise EndTurn("denied", DECLINED)
            return Verdict("deny", DECLINED)
        # A yes answers the question. It does not outrank a limit that was reached during the wait.
        verdict = await decide(self.rules, check)
        return verdict if verdict.action == "deny" else Verdict("allow")


def refused(call: ToolCall, reason: str) -> ToolResult:
    return ToolResult(id=call.id, output=reason, is_error=True, refused=True)
