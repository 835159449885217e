"""An agent that leads members. They are its sub-agents, under the team's rules for sessions and for how many tasks."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from runtime import events
from runtime.log import Branch
from runtime.spec import orchestration
from runtime.spec.schema import AgentBody
from runtime.spec.tool_names import SEND
from runtime.tools.sub_agents import SubAgents
from runtime.tools.tool import ToolFailed
from runtime.transcript import Transcript
from runtime.turn import Turn

if TYPE_CHECKING:
    from runtime.agent import AgentRunner

BRIEFING = (
    f"To give work to a member, or to route a request to one, call {SEND} (also known as run_sub_agent). "
    "Naming a member in your reply does nothing. Your last reply is the answer that the person reads."
)


class TeamLead(SubAgents):
    def __init__(
        self, turn: Turn, agent_named: Callable[[str], "AgentRunner"], plan: orchestration.SubAgentsSpec
    ) -> None:
        super().__init__(turn, agent_named)
        self.plan = plan
        turn.system += f"\n\n{BRIEFING}"
        self.on_sessions = (
            "A member remembers its earlier tasks, and does one at a time."
            if plan.session_mode == "persistent"
            else "A member starts each task afresh."
        )

    def _open(self, call: events.ToolCall) -> Branch:
        if call.arguments["agent"] in self.plan.names and self._tasks_given() >= self.plan.most_tasks:
            raise ToolFailed(f"The members have had their {self.plan.most_tasks} tasks (maxTurns). Answer now.")
        return super()._open(call)

    def _continued(self, name: str, title: str) -> Transcript | None:
        if name not in self.plan.names:
            return super()._continued(name, title)
        return next(iter(self._sessions_of(name)), None) if self.plan.session_mode == "persistent" else None

    def _tasks_given(self) -> int:
        message = self.log.transcript.message
        opened = (e for e in self.log.root.events[message.seq if message else 0 :] if e.kind == "session_opened")
        return sum(event.parent == self.log.session and event.agent in self.plan.names for event in opened)


def as_member(leader: AgentBody, name: str, member: AgentBody) -> AgentBody:
    """With the team's time limit, unless its own is shorter."""
    plan = leader.plan
    if not (isinstance(plan, orchestration.SubAgentsSpec) and plan.member_timeout and name in plan.names):
        return member
    limit = min(orchestration.seconds_in(plan.member_timeout), member.executor.timeout_seconds or math.inf)
    return member.model_copy(update={"executor": member.executor.model_copy(update={"timeout_seconds": limit})})
