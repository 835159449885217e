"""What a policy is asked, what it answers, and how several reach one verdict."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator

from runtime.events import EndTurn, ToolCall
from runtime.ledger import Limit
from runtime.spec.base import Strict
from runtime.spec.policy_spec import Phase, PolicySpec
from runtime.spec.problems import Finding, Location
from runtime.spec.schema import AgentBody
from runtime.spec.tool_names import HAND_OFF, SEND
from runtime.tools.tool import ToolFailed

if TYPE_CHECKING:
    from runtime.turn import Turn

logger = logging.getLogger(__name__)

DEADLINE_SECONDS = 30
DENIED = "Denied by the policy"
RESERVED = "_policy_"
"""Keys of the state that start with this belong to built-in policies."""
SERVERS_OWN = f"{RESERVED}server"
PHASES: tuple[Phase, ...] = get_args(Phase)
SUBJECTS = {"request": "messages", "response": "replies", "tool_call": "tool calls", "tool_result": "tool results"}

ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Objection = Annotated[Literal["ask", "deny"], ANY_CASE]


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
    diff: str = ""
    """With an ASK: what a yes would change, where the arguments do not show that."""
    broken: bool = False
    """It denies because the policy failed."""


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
    by_server: bool = False
    """Whether the policy that is asked is an admin's."""

    @property
    def sees_hidden_text(self) -> bool:
        """A denial here keeps the text from its reader, so the reason must not quote it."""
        return self.phase in ("response", "tool_result")

    def concerns(self, *patterns: str, ignore_case: bool = False) -> bool:
        """Whether one of these names the call's tool, its server, or the sub-agent that it goes to."""
        if self.call is None:
            return False
        names = [self.call.name]
        if self.call.name in (SEND, HAND_OFF):
            names.append(str(self.call.arguments.get("agent")))
        else:
            names += [name for tool in self.turn.tools.values() if tool.names[0] == names[0] for name in tool.aliases]
        fold = str.lower if ignore_case else str
        return any(fnmatchcase(fold(name), fold(pattern)) for name in names for pattern in patterns)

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

    @property
    def ignores_case(self) -> bool:
        """In the names of tools."""
        return False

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

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        """The tools that its parameters name, so that validation can report one that does not exist."""
        return iter(())

    def findings(self, agent: AgentBody) -> Iterator[Finding]:
        """What keeps it from working as written on this agent, by place among its parameters."""
        return iter(())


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
        on = self.declared.on or [check.phase]
        tools = [entry.partition(":")[2] for entry in on if entry.startswith(f"{check.phase}:")]
        return (
            self.applies_in(check.phase)
            and (check.phase in on or check.concerns(*tools))
            and all(
                label_value(check.labels.get(label))
                in map(label_value, [wanted] if isinstance(wanted, str) else wanted)
                for label, wanted in self.declared.condition.items()
            )
        )

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        """Those in its parameters and in `on`."""
        yield from ((("factory_params", *place), tool) for place, tool in self.policy.named_tools())
        for index, entry in enumerate(self.declared.on or ()):
            if ":" in entry:
                yield ("on", index), entry.partition(":")[2]

    def promises(self) -> list[str]:
        """The policy's promises, with whatever `on` and `condition` take away from them."""
        phases = [phase for phase in PHASES if self.applies_in(phase)]
        on, limits = self.declared.on or phases, []
        if any(self.policy.acts_in(phase) and phase not in on for phase in PHASES) and self.declared.on:
            places = [entry.partition(":") for entry in on if entry.partition(":")[0] in phases]
            limits.append("for " + ", ".join(SUBJECTS[at] + (tool and f" of {tool}") for at, _, tool in places))
        for label, wanted in self.declared.condition.items():
            limits.append(f"while {label} is {wanted if isinstance(wanted, str) else ' or '.join(wanted)}")
        only = f" (only {'; '.join(limits)})" if limits else ""
        return [promise + only for promise in self.policy.promises()] if phases else []


@dataclass(frozen=True)
class Decision:
    check: Check
    """As the policies left it: with their replacements, labels and state."""
    denial: str | None = None
    asks: Sequence[tuple[Rule, Verdict]] = ()
    broken: bool = False
    denied_by: Rule | None = None

    @property
    def objectors(self) -> list[str]:
        return [self.denied_by.name] if self.denied_by else [rule.name for rule, _ in self.asks]


async def decide(rules: Sequence[tuple[Rule, "Turn"]], check: Check) -> Decision:
    """The first DENY wins, ASKs are collected, and a policy that fails denies."""
    asks: list[tuple[Rule, Verdict]] = []
    before, last_replacement = check, 0
    for index, (rule, owner) in enumerate(rules):
        verdict, check = await _consult(rule, owner, check)
        if verdict.action == "deny":
            # What an ASK would write waits for a yes, and now there will be none.
            kept = before.changed_by(replace(verdict, data=None)) if asks else check
            return _denied(kept, rule, verdict)
        asks += [(rule, verdict)] if verdict.action == "ask" else []
        last_replacement = last_replacement if verdict.data is None else index
    # A replacement must not carry something past the policies that had already spoken.
    for rule, owner in rules[:last_replacement]:
        verdict, _ = await _consult(rule, owner, replace(check, labels=before.labels, state=before.state))
        if verdict.action == "deny":
            return _denied(before, rule, verdict)
        asks += [(rule, verdict)] if verdict.action == "ask" else []
    return Decision(check, asks=asks)


async def _consult(rule: Rule, owner: "Turn", check: Check) -> tuple[Verdict, Check]:
    seen = _as_seen_by(rule, replace(check, owner=owner))
    if not rule.applies_to(seen):
        return ALLOW, check
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            verdict = _as_kept(await rule.policy.judge(seen), rule, seen, check.state)
        return verdict, check.changed_by(verdict)
    except EndTurn:
        raise
    except (ToolFailed, TimeoutError) as error:
        cause = "It took too long." if isinstance(error, TimeoutError) else str(error)
    except Exception:
        logger.exception("The policy %s failed", rule.name)
        cause = ""
    return Verdict("deny", f"It could not reach a verdict. {cause}", broken=True), check


def _denied(check: Check, rule: Rule, verdict: Verdict) -> Decision:
    denial = f'{DENIED} "{rule.name}". {verdict.reason}'.strip()
    return Decision(check, denial, broken=verdict.broken, denied_by=rule)


def _own_key(rule: Rule, owner: "Turn") -> str | None:
    """The server's policies, and each sub-agent's, write labels and state apart. Or one could switch another off."""
    if not rule.waivable:
        return SERVERS_OWN
    return f"{RESERVED}of {'/'.join(turn.name for turn in owner.lineage())}" if owner.parent else None


def _as_seen_by(rule: Rule, check: Check) -> Check:
    if (key := _own_key(rule, check.owner)) is None:
        return check
    own, shared = check.state.get(key, {}), check.labels if rule.waivable else {}
    return replace(
        check, by_server=not rule.waivable, labels=shared | own.get("labels", {}), state=own.get("state", {})
    )


def _as_kept(verdict: Verdict, rule: Rule, seen: Check, state: dict[str, Any]) -> Verdict:
    own, schema = rule.declared.set_labels, {} if seen.by_server else seen.owner.top.label_schema
    labels = {
        name: value
        for name, value in verdict.labels.items()
        if (own is None or name in own) and (name not in schema or value in schema[name].values)
    }
    if (key := _own_key(rule, seen.owner)) and (labels or verdict.state):
        kept = {"labels": state.get(key, {}).get("labels", {}) | labels, "state": seen.state | verdict.state}
        return replace(verdict, labels={}, state={key: kept})
    return replace(verdict, labels=labels)


def label_value(value: str | None) -> str | None:
    """Omnigent spells an unquoted `true` as Python does, so files have both spellings."""
    return value.lower() if value in ("True", "False") else value
