"""A turn of a workflow. Each step starts once those before it are done, as a call to a sub-agent through the gate."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from runtime import events
from runtime.events import EndTurn, ToolCall
from runtime.log import Branch
from runtime.spec.orchestration import Step, Workflow
from runtime.spec.tool_names import SEND
from runtime.tools.results import whole
from runtime.tools.sub_agents import SubAgents
from runtime.turn import Turn
from runtime.workflows import human_gates
from runtime.workflows.passing import Passing
from runtime.workflows.progress import TO_GO_ON, paused_by, progress_of

if TYPE_CHECKING:
    from runtime.agent import AgentRunner

MOST_AT_ONCE = 16
REASON_CHARACTERS = 500


class WorkflowRunner(SubAgents):
    def __init__(self, turn: Turn, agent_named: Callable[[str], "AgentRunner"], plan: Workflow) -> None:
        super().__init__(turn, agent_named)
        self.plan, self.run = plan, progress_of(turn.log)
        self.passing = Passing(plan, self.run, lambda name: whole(self.run.results[name], turn))
        self.working: dict[asyncio.Task[None], Step] = {}
        self.pause: events.TurnEnded | None = None

    async def reply(self) -> None:
        if self.run.reply:
            return
        # `allowed_tools` limits what the steps may use, and not whether they run.
        self.turn.tools = {tool.name: self.turn.host.stand_in(tool) for tool in self.tools()}
        try:
            await self._run_steps()
        except asyncio.CancelledError:
            if self.run.results and self.turn.parent is None:
                self.log.append(events.Notice(text=TO_GO_ON, good=True))
            raise
        finally:
            for task in self.working:
                task.cancel()
            await asyncio.gather(*self.working, return_exceptions=True)
        if self.pause:
            raise EndTurn(self.pause.status, self.pause.reason, self.pause.limit)
        self._end_if_any_failed()
        await self.turn.gate.release(self.passing.reply(), f"reply-{self.log.session}-run-{len(self.run.earlier)}")
        await self.log.flush()

    async def _run_steps(self) -> None:
        while True:
            for step in () if self.pause else self.plan.steps:
                if self._can_start(step):
                    self.working[asyncio.create_task(self._do(step, self._call_for(step)))] = step
            # A pause does not wait for a person. Their question is asked again when the run is resumed.
            if not any(not (self.pause and step.hitl) for step in self.working.values()):
                return
            done, _ = await asyncio.wait(self.working, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                del self.working[task]
            await asyncio.gather(*done)

    def _can_start(self, step: Step) -> bool:
        results, busy = self.run.results, self.working.values()
        if step.name in results or any(step is other for other in busy):
            return False
        if not all(name in results and not results[name].is_error for name in self.plan.waits[step.name]):
            return False
        agents = [other.sub_agent for other in busy if not other.hitl]
        return bool(step.hitl) or (
            len(agents) < MOST_AT_ONCE and agents.count(step.sub_agent) < self.declared[step.sub_agent].max_sessions
        )

    def _call_for(self, step: Step) -> ToolCall:
        if (call := self.run.calls.get(step.name)) and call.id in self.log.transcript.open_calls:
            return call
        task = {} if step.hitl else {"agent": step.sub_agent, "args": self.passing.task(step)}
        call = ToolCall(
            id=events.new_call_id(),
            name=human_gates.ASK_PERSON if step.hitl else SEND,
            arguments={"title": step.name, **task},
            progress=f"{self.plan.order.index(step.name) + 1} of {len(self.plan.steps)}",
        )
        self.log.append(call)
        return call

    async def _do(self, step: Step, call: ToolCall) -> None:
        await self.log.flush()
        if step.hitl:
            shown = self.passing.given(step, [*step.inputs, *step.hitl.display])
            result = await human_gates.ask(self.turn, call, step.hitl, shown)
        else:
            result = await self.turn.gate.call_tool(call)
        self.log.append(result)
        self.run.results[step.name] = result
        self.pause = self.pause or paused_by(result, self.log)
        # A long workflow would otherwise hold every step's sandbox, servers and harness at once.
        at_work = (
            each.opened.agent for each in self.log.transcript.tree.sessions.values() if each.busy and each.opened
        )
        if not step.hitl and step.sub_agent not in at_work:
            await asyncio.shield(self.agent_named(step.sub_agent).close())

    def _open(self, call: ToolCall) -> Branch:
        """A step that was cut short carries on in its session, so that its own calls are not repeated either."""
        name, title = call.arguments["agent"], call.arguments["title"]
        before = self.log.transcript.tree.sessions.get(self.run.sessions.get(title, ""))
        if before is None or before.ended is None or before.ended.status == "denied":
            return self._begin(call, None)
        was_done = before.ended.status == "done"
        child = self.log.open_session(call.id, before.session, name, title)
        if not was_done:
            child.append(events.Resumed())
        return child

    def _message(self, text: str) -> events.Message:
        """With whatever came with the person's own."""
        first = self.run.message
        return first.model_copy(update={"text": text, "timer": None}) if first else super()._message(text)

    def _end_if_any_failed(self) -> None:
        results = self.run.results
        failed = {name: result for name, result in results.items() if result.is_error}
        if not failed:
            return
        lines = [
            f'The step "{name}" {"stopped the run" if self.plan.by_name[name].hitl else "failed"}: '
            + result.output[-REASON_CHARACTERS:].strip()
            for name, result in failed.items()
        ]
        if left := [name for name in self.plan.order if name not in results]:
            lines.append(f"So these did not run: {', '.join(left)}.")
        refused = all(result.refused or self.plan.by_name[name].hitl for name, result in failed.items())
        raise EndTurn("denied" if refused else "failed", " ".join([*lines, *([] if self.turn.parent else [TO_GO_ON])]))
