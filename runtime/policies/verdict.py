"""How policies reach one verdict."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from runtime.events import ToolCall
from runtime.ledger import Limit
from runtime.spec.schema import Phase, Strict
from runtime.transcript import Transcript

logger = logging.getLogger(__name__)

DEADLINE_SECONDS = 30


@dataclass(frozen=True)
class Verdict:
    action: Literal["allow", "ask", "deny"]
    reason: str = ""
    remember: tuple[str, ...] = ()


ALLOW = Verdict("allow")


@dataclass(frozen=True)
class Check:
    phase: Phase
    transcript: Transcript
    model: str
    call: ToolCall | None = None


class Policy(Strict):
    """A policy's fields are its `factory_params`."""

    phases: ClassVar[tuple[Phase, ...]] = ("tool_call",)

    async def judge(self, check: Check) -> Verdict:
        raise NotImplementedError

    def limits(self, key: str, model: str) -> list[Limit]:
        """Spending limits for the meter, which holds them whatever `on:` says."""
        return []

    def promises(self) -> list[str]:
        """What the permission card says about this policy."""
        return []


@dataclass(frozen=True)
class Rule:
    name: str
    policy: Policy
    on: Sequence[Phase] | None = None

    def applies_in(self, phase: Phase) -> bool:
        return phase in self.policy.phases and (self.on is None or phase in self.on)


async def decide(rules: Sequence[Rule], check: Check) -> Verdict:
    """The first DENY wins, ASKs merge into one question, and a policy that fails denies."""
    asks: list[Verdict] = []
    for rule in rules:
        if not rule.applies_in(check.phase):
            continue
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                verdict = await rule.policy.judge(check)
        except Exception:
            logger.exception("The policy %s failed", rule.name)
            verdict = Verdict("deny", "It could not reach a verdict.")
        if verdict.action == "deny":
            return Verdict("deny", f'Denied by the policy "{rule.name}". {verdict.reason}')
        if verdict.action == "ask":
            asks.append(verdict)
    if not asks:
        return ALLOW
    reasons = dict.fromkeys(ask.reason for ask in asks)
    return Verdict("ask", " ".join(reasons), tuple(key for ask in asks for key in ask.remember))
