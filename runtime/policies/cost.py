"""Built-in policies that limit spending. The meter holds their caps, and the gate asks their questions."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from runtime.ledger import Limit, Period
from runtime.money import dollars, from_usd
from runtime.policies.verdict import ALLOW, Check, Policy, Verdict
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentBody

Usd = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class CostPolicy(Policy):
    phases = ("request", "tool_call")

    max_cost_usd: Usd | None = None
    ask_thresholds_usd: list[Usd] = Field([])
    expensive_models: list[str] = Field([])

    @model_validator(mode="after")
    def _has_an_amount(self) -> Self:
        if self.max_cost_usd is None and not self.ask_thresholds_usd:
            raise ValueError("give max_cost_usd, ask_thresholds_usd or both")
        if self.max_cost_usd is not None and any(usd >= self.max_cost_usd for usd in self.ask_thresholds_usd):
            raise ValueError("every amount in ask_thresholds_usd must be below max_cost_usd")
        return self

    def cap_on(self, model: str) -> int | None:
        covered = not self.expensive_models or any(name.lower() in model.lower() for name in self.expensive_models)
        return from_usd(self.max_cost_usd) if self.max_cost_usd is not None and covered else None

    def findings(self, agent: AgentBody) -> Iterator[Finding]:
        # A model that the file does not name is the installation's, and may well be on the list.
        own, *others = (member.executor.model for _, member in agent.family())
        named = [model for model in (own, *others) if model]
        if own and self.max_cost_usd is not None and all(self.cap_on(model) is None for model in named):
            yield Finding(
                "warning", ("expensive_models",), f"None of these matches {own}, so the cap does not limit it."
            )

    def ask_once(self, check: Check, spent: int, scope: str, question: str) -> Verdict:
        passed = {f"spent {usd}{scope}" for usd in self.ask_thresholds_usd if spent >= from_usd(usd)}
        unconfirmed = passed - check.owner.log.transcript.tree.remembered
        return Verdict("ask", question, tuple(sorted(unconfirmed))) if unconfirmed else ALLOW


class CostBudget(CostPolicy):
    """Caps what one conversation spends, and asks once as it passes each threshold."""

    async def judge(self, check: Check) -> Verdict:
        spent, session = check.owner.log.transcript.spent, check.owner.log.session
        spender = f"The sub-agent {check.owner.name}" if session else "This conversation"
        return self.ask_once(
            check, spent, session and f" in {session}", f"{spender} has spent {dollars(spent)}. Go on?"
        )

    def limits(self, key: str, model: str) -> list[Limit]:
        if (cap := self.cap_on(model)) is None:
            return []
        refusal = (
            f"This agent may spend {dollars(cap)} in a conversation, and what is left cannot cover more. "
            "Start a new conversation, or have the limit raised."
        )
        return [Limit(key, cap, refusal)]

    def promises(self) -> list[str]:
        return [f"Asks you once it has spent {dollars(from_usd(usd))}" for usd in self.ask_thresholds_usd]


class SubagentCostBudget(CostBudget):
    """On a sub-agent: caps what one session of it spends, with those below it."""


class UserDailyCostBudget(CostPolicy):
    """Stops this agent once the person has spent this much today, on all agents."""

    max_cost_usd: Usd

    @property
    def span(self) -> Period:
        return "day"

    async def judge(self, check: Check) -> Verdict:
        if not self.ask_thresholds_usd:
            return ALLOW
        since, spent = await check.turn.host.ledger.spent_in(self.span)
        question = f"You have spent {dollars(spent)} {self._now}. Go on?"
        return self.ask_once(check, spent, f" in the {self.span} from {since}", question)

    def limits(self, key: str, model: str) -> list[Limit]:
        if (cap := self.cap_on(model)) is None:
            return []
        refusal = (
            f"A policy stops this agent once you have spent {dollars(cap)} in a {self.span}, and what is left "
            f"{self._now} cannot cover more. Wait for the next {self.span}, or have the limit raised."
        )
        return [Limit(key, cap, refusal, self.span)]

    def promises(self) -> list[str]:
        only = f", when it runs on {' or '.join(self.expensive_models)}" if self.expensive_models else ""
        asks = [
            f"Asks you once you have spent {dollars(from_usd(x))} in a {self.span}" for x in self.ask_thresholds_usd
        ]
        return [
            f"Stops once you have spent {dollars(from_usd(self.max_cost_usd))} in a {self.span}, on all agents{only}",
            *asks,
        ]

    @property
    def _now(self) -> str:
        return "today" if self.span == "day" else f"this {self.span}"


class UserPeriodCostBudget(UserDailyCostBudget):
    """Stops this agent once the person has spent this much in the period, on all agents."""

    period: Period

    @property
    def span(self) -> Period:
        return self.period
