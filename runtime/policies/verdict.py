"""What a policy is asked, what it answers, and how several reach one verdict."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from runtime.events import EndTurn, ToolCall
from runtime.ledger import Limit
from runtime.spec.base import Strict
from runtime.spec.policy_spec import Phase, PolicySpec
from runtime.tools.tool import ToolFailed

if TYPE_CHECKING:
    from runtime.turn import Turn

logger = logging.getLogger(__name__)

DEADLINE_SECONDS = 30
RESERVED = "_policy_"
"""Keys of the state that start with this belong to built-in policies."""


@dataclass(frozen=True)
class Verdict:
    action: Literal["allow", "ask", "deny"]
    reason: str = ""
    remember: tuple[str, ...] = ()
    """Makes an ASK a question about going on at all: a yes is kept under these keys, and a no ends the turn."""
    data: str | dict[str, Any] | None = None
    """Replaces the call's arguments, or else the text, for later policies and for the action."""
    labels: dict[str, str] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    """New values for keys of the conversation's state. None deletes one."""


ALLOW = Verdict("allow")


@dataclass(frozen=True)
class Check:
    phase: Phase
    turn: "Turn"
    """Of the agent that acts."""
    owner: "Turn"
    """Of the agent whose policy this is: the same, or one above it. Its counts include its sub-agents'."""
    text: str = ""
    """The message, the reply or the tool's result."""
    call: ToolCall | None = None
    """With the tool's own name, which may not be the one that the model uses."""
    labels: dict[str, str] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)

    def changed_by(self, verdict: Verdict) -> "Check":
        changed = replace(self, labels=self.labels | verdict.labels, state=self.state | verdict.state)
        if verdict.data is None:
            return changed
        if self.phase == "tool_call" and self.call and isinstance(verdict.data, dict):
            return replace(changed, call=self.call.model_copy(update={"arguments": verdict.data}))
        if self.phase != "tool_call" and isinstance(verdict.data, str):
            return replace(changed, text=verdict.data)
        raise ToolFailed("Its replacement data has the wrong type.")


class Policy(Strict):
    """A policy's fields are its `factory_params`. Raise ToolFailed to deny with the cause."""

    phases: ClassVar[tuple[Phase, ...]] = ("tool_call",)

    def acts_in(self, phase: Phase) -> bool:
        """A policy that acts on `response` holds each reply back until it is whole."""
        return phase in self.phases

    async def judge(self, check: Check) -> Verdict:
        raise NotImplementedError

    def limits(self, key: str, model: str) -> list[Limit]:
        """Spending limits for the meter, which holds them whatever `on:` says. `key` tallies the owner's spend."""
        return []

    def promises(self) -> list[str]:
        """What the permission card says about this policy."""
        return []


@dataclass(frozen=True)
class Rule:
    name: str
    policy: Policy
    declared: PolicySpec = field(default_factory=lambda: PolicySpec(handler=""))
    waivable: bool = True
    """Whether "Allow for this conversation" can settle its questions. An admin's cannot be."""

    def applies_in(self, phase: Phase) -> bool:
        on = self.declared.on
        return self.policy.acts_in(phase) and (on is None or any(entry.partition(":")[0] == phase for entry in on))

    def applies_to(self, check: Check) -> bool:
        place = f"{check.phase}:{check.call.name if check.call else ''}"
        return (
            self.applies_in(check.phase)
            and any(entry == check.phase or fnmatchcase(place, entry) for entry in self.declared.on or [check.phase])
            and all(
                check.labels.get(label) in ([wanted] if isinstance(wanted, str) else wanted)
                for label, wanted in self.declared.condition.items()
            )
        )


@dataclass(frozen=True)
class Decision:
    check: Check
    """As the policies left it: with their replacements, labels and state."""
    denial: str | None = None
    asks: Sequence[tuple[Rule, Verdict]] = ()


async def decide(rules: Sequence[tuple[Rule, "Turn"]], check: Check) -> Decision:
    """The first DENY wins, ASKs are collected, and a policy that fails denies."""
    asks: list[tuple[Rule, Verdict]] = []
    before = check
    for rule, owner in rules:
        if not rule.applies_to(check):
            continue
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                verdict = _within_its_labels(await rule.policy.judge(replace(check, owner=owner)), rule, owner)
            check = check.changed_by(verdict)
        except EndTurn:
            raise
        except Exception as error:
            cause = "It took too long." if isinstance(error, TimeoutError) else str(error)
            if not isinstance(error, ToolFailed | TimeoutError):
                logger.exception("The policy %s failed", rule.name)
                cause = ""
            verdict = Verdict("deny", f"It could not reach a verdict. {cause}")
        if verdict.action == "deny":
            # What an ASK would write waits for a yes, and now there will be none.
            written = before.changed_by(replace(verdict, data=None)) if asks else check
            return Decision(written, f'Denied by the policy "{rule.name}". {verdict.reason}'.strip())
        if verdict.action == "ask":
            asks.append((rule, verdict))
    return Decision(check, asks=asks)


def _within_its_labels(verdict: Verdict, rule: Rule, owner: "Turn") -> Verdict:
    own, schema = rule.declared.set_labels, owner.top.label_schema
    labels = {
        name: value
        for name, value in verdict.labels.items()
        if (own is None or name in own) and (name not in schema or value in schema[name].values)
    }
    return replace(verdict, labels=labels)
