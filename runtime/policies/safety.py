"""Built-in policies that limit tool calls."""

from collections.abc import Iterator
from itertools import islice
from typing import Self

from pydantic import Field, model_validator

from runtime.events import ToolCall
from runtime.policies.verdict import ALLOW, Check, Policy, Verdict
from runtime.spec.os_env import OS_TOOLS, TERMINAL_TOOLS
from runtime.spec.problems import Location
from runtime.spec.tool_names import SKILL_TOOLS, TIMER_TOOLS
from runtime.spec.tool_specs import PYTHON

ADD_POLICY = "sys_add_policy"


class AskOnOsTools(Policy):
    """Asks the person before every file, shell or terminal tool, reads included."""

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.call.name in (*OS_TOOLS, *TERMINAL_TOOLS, PYTHON):
            return Verdict("ask", "This agent asks before it uses a file or runs a command.")
        return ALLOW

    def promises(self) -> list[str]:
        return ["Asks you before it uses a file or runs a command"]


class AskOnScheduledTaskChange(Policy):
    """Asks the person before a timer is set or cancelled."""

    async def judge(self, check: Check) -> Verdict:
        asks = check.concerns(*TIMER_TOOLS)
        return Verdict("ask", "This agent asks before it sets or cancels a timer.") if asks else ALLOW

    def promises(self) -> list[str]:
        return ["Asks you before it sets or cancels a timer"]


class AskOnAddPolicy(Policy):
    """Asks before a tool named `sys_add_policy`. Greenroom gives agents no such tool."""

    async def judge(self, check: Check) -> Verdict:
        return Verdict("ask", "This agent asks before it adds a policy.") if check.concerns(ADD_POLICY) else ALLOW

    def promises(self) -> list[str]:
        return ["Adds no policy without asking you"]

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        yield (), ADD_POLICY


class MaxToolCallsPerSession(Policy):
    """Denies tool calls once the conversation has made this many."""

    limit: int = Field(100, ge=0)

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.owner.log.transcript.calls_before(check.call) >= self.limit:
            return Verdict("deny", f"All {self.limit:,} tool calls of this conversation are used or waiting to run.")
        return ALLOW

    def promises(self) -> list[str]:
        return [f"Makes at most {self.limit:,} tool calls in a conversation"]


class DetectLoop(Policy):
    """Asks when the same call is made `threshold` times among the last `window`."""

    window: int = Field(10, ge=2, le=1000)
    threshold: int = Field(3, ge=2)

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.threshold > self.window:
            raise ValueError("threshold cannot be more than window")
        return self

    async def judge(self, check: Check) -> Verdict:
        assert check.call
        parts = (part for entry in reversed(check.turn.log.transcript.history) for part in reversed(entry.parts))
        calls = (part for part in parts if isinstance(part, ToolCall) and part.seq <= check.call.seq)
        recent = list(islice(calls, self.window))
        # A background call is not in the history. The call that started it is, and has been judged.
        if not recent or recent[0].id != check.call.id:
            return ALLOW
        times = sum((call.name, call.arguments) == (recent[0].name, recent[0].arguments) for call in recent)
        reason = f"The agent may be stuck: it has asked for this same call {times} times."
        return Verdict("ask", reason) if times >= self.threshold else ALLOW

    def promises(self) -> list[str]:
        return [f"Asks you when it makes the same call {self.threshold} times"]


class BlockSkills(Policy):
    """Denies loading these skills, or reading their files."""

    blocked: list[str] = Field(min_length=1)

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.call.name in SKILL_TOOLS:
            named = {str(check.call.arguments.get(key, "")).strip().casefold() for key in ("name", "skill_name")}
            if skill := next((skill for skill in self.blocked if skill.casefold() in named), None):
                return Verdict("deny", f'The skill "{skill}" is blocked.')
        return ALLOW

    def promises(self) -> list[str]:
        return [f"Cannot load these skills: {', '.join(self.blocked)}"]
