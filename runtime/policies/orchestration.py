"""Built-in policies for agents that work on repositories and direct sub-agents."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from runtime.policies.risk import worst_risk
from runtime.policies.verdict import ALLOW, RESERVED, Check, Objection, Policy, Verdict
from runtime.spec.base import leads_out
from runtime.spec.os_env import SHELL, WRITE_TOOLS
from runtime.spec.problems import Location
from runtime.spec.tool_names import SEND
from runtime.spec.tool_specs import PYTHON
from runtime.tools.terminals.keys import pressed

TYPE = "sys_terminal_send"


class BlastRadius(Policy):
    """Denies commands that cannot be undone, and asks before a push, merge or deploy."""

    gate_pushes: bool = True
    risky_action: Objection = "ask"
    deny_reason: str | None = None

    async def judge(self, check: Check) -> Verdict:
        if check.call and check.call.name == PYTHON:
            return Verdict("ask", "Python code cannot be checked for commands that cannot be undone.")
        if check.call is None or check.call.name not in (SHELL, TYPE):
            return ALLOW
        arguments, state = check.call.arguments, dict[str, Any]()
        script = str(arguments.get("command", ""))
        if check.call.name == TYPE:
            # A line may be typed in several calls.
            key = f"{RESERVED}typed {check.turn.name} {arguments.get('terminal')} {arguments.get('session')}"
            earlier = check.state.get(key) or {}
            before = earlier.get("before" if earlier.get("call") == check.call.id else "line", "")
            script = before + _typed(arguments)
            line = script.replace("\\\n", "").rpartition("\n")[2]
            state = {key: {"call": check.call.id, "before": before, "line": line} if line or before else None}
        risk = worst_risk(script)
        if risk and risk.irreversible:
            return Verdict("deny", self.deny_reason or f"This command {risk.what}, which cannot be undone.")
        if risk and self.gate_pushes and self.risky_action == "deny":
            return Verdict("deny", self.deny_reason or f"This command {risk.what}.")
        if risk and self.gate_pushes:
            return Verdict("ask", f"This command {risk.what}.", state=state)
        return Verdict("allow", state=state)

    def promises(self) -> list[str]:
        gated = f"{'Asks you before' if self.risky_action == 'ask' else 'Refuses'} a push, a merge or a deploy"
        return ["Refuses well-known commands that cannot be undone, such as a force push", *[gated] * self.gate_pushes]


def _typed(arguments: dict[str, Any]) -> str:
    """Enter, and the keys that abandon a line, end it. Those that move the cursor are left out."""
    typed = str(arguments.get("text", "")) + pressed(str(arguments.get("keys", "Enter")))
    return re.sub(r"\x1b\[[\[\d]{0,3}.|[\0-\x08\x0b-\x1f\x7f]", "", re.sub(r"[\r\x03\x0f\x15]", "\n", typed))


class SpawnBounds(Policy):
    """Denies tasks for sub-agents beyond this many in one turn."""

    max_dispatches_per_turn: int = Field(5, ge=0)
    dispatch_tools: list[str] = Field([SEND], min_length=1)

    async def judge(self, check: Check) -> Verdict:
        if check.call is None or not check.concerns(*self.dispatch_tools):
            return ALLOW
        log, most = check.owner.log, self.max_dispatches_per_turn
        key = f"{RESERVED}dispatches {log.session} {' '.join(self.dispatch_tools)}"
        turn, kept = log.transcript.message.seq if log.transcript.message else 0, check.state.get(key) or {}
        # By id, since two policies may count the same call.
        others = [call for call in kept["calls"] if call != check.call.id] if kept.get("turn") == turn else []
        if len(others) >= most:
            return Verdict("deny", f"At most {most:,} tasks may be given out in one turn.")
        return Verdict("allow", state={key: {"turn": turn, "calls": [*others, check.call.id]}})

    def promises(self) -> list[str]:
        return [f"Gives out at most {self.max_dispatches_per_turn:,} tasks for each message"]

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        if "dispatch_tools" in self.model_fields_set:
            yield from ((("dispatch_tools", index), name) for index, name in enumerate(self.dispatch_tools))


class PurposeGuard(Policy):
    """Denies a task for a sub-agent unless its `args.purpose` is one of these."""

    allowed_purposes: list[str] = Field(["implement", "review", "explore", "search"], min_length=1)
    deny_reason: str | None = None

    async def judge(self, check: Check) -> Verdict:
        if check.call is None or check.call.name != SEND:
            return ALLOW
        task = check.call.arguments.get("args")
        if isinstance(task, dict) and task.get("purpose") in self.allowed_purposes:
            return ALLOW
        advice = f"Give args as {{input, purpose}}, with one of these purposes: {', '.join(self.allowed_purposes)}."
        return Verdict("deny", f"{self.deny_reason or ''} {advice}".strip())

    def promises(self) -> list[str]:
        return [f"Gives sub-agents only tasks that it marks as: {', '.join(self.allowed_purposes)}"]


class ReadOnlyOs(Policy):
    """Denies the write and edit tools. The shell can still write where the sandbox lets it."""

    deny_reason: str | None = None

    async def judge(self, check: Check) -> Verdict:
        writes = check.concerns(*WRITE_TOOLS)
        return Verdict("deny", self.deny_reason or "This agent may not write or edit files.") if writes else ALLOW

    def promises(self) -> list[str]:
        return ["Cannot use its write and edit tools, though a command still can change files"]


class WorktreeGuard(Policy):
    """Denies the write and edit tools on absolute paths and on those that lead upwards."""

    allowed_root: str = ".worktrees"
    deny_reason: str | None = None

    async def judge(self, check: Check) -> Verdict:
        if check.call is None or check.call.name not in WRITE_TOOLS:
            return ALLOW
        if leads_out(posixpath.normpath(str(check.call.arguments.get("path")))):
            return Verdict(
                "deny", self.deny_reason or f"Stay in {self.allowed_root}: use a relative path without '..'."
            )
        return ALLOW

    def promises(self) -> list[str]:
        return ["Uses its write and edit tools only on paths inside its working directory"]
