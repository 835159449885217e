"""Built-in policies that limit spending."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from runtime.ledger import Limit
from runtime.money import dollars, from_usd
from runtime.policies.verdict import ALLOW, Check, Policy, Verdict

Usd = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class CostBudget(Policy):
    """Caps what one conversation spends, and asks once as it passes each threshold."""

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

    async def judge(self, check: Check) -> Verdict:
        spent = check.owner.log.transcript.spent
        passed = {f"spent {usd}" for usd in self.ask_thresholds_usd if spent >= from_usd(usd)}
        if unconfirmed := passed - check.owner.log.transcript.tree.remembered:
            return Verdict("ask", f"This conversation has spent {dollars(spent)}. Go on?", tuple(sorted(unconfirmed)))
        return ALLOW

    def limits(self, key: str, model: str) -> list[Limit]:
        covered = not self.expensive_models or any(name.lower() in model.lower() for name in self.expensive_models)
        if self.max_cost_usd is None or not covered:
            return []
        cap = from_usd(self.max_cost_usd)
        refusal = (
            f"This agent may spend {dollars(cap)} in a conversation, and what is left cannot cover more. "
            "Start a new conversation, or raise the agent's limit."
        )
        return [Limit(key, cap, refusal)]

    def promises(self) -> list[str]:
        return [f"Asks you once it has spent {dollars(from_usd(usd))}" for usd in self.ask_thresholds_usd]
