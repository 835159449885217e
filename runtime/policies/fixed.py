"""One verdict, whenever its filters match. With labels and conditions, it makes rules without code."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from runtime.policies.verdict import ALLOW, ANY_CASE, PHASES, SUBJECTS, Check, Policy, Verdict
from runtime.spec.base import Word
from runtime.spec.policy_spec import Phase
from runtime.spec.problems import Location


class FixedAction(Policy):
    """Gives this verdict and sets these labels, in these phases and for these tools."""

    phases = PHASES

    action: Annotated[Literal["allow", "ask", "deny"], ANY_CASE] = "allow"
    reason: str | None = None
    set_labels: dict[str, Word] = Field({})
    on_phases: list[Phase] | None = Field(None, min_length=1)
    on_tools: list[str] | None = Field(None, min_length=1)
    except_tools: list[str] = Field([])
    ignore_case: bool = False

    @property
    def ignores_case(self) -> bool:
        return self.ignore_case

    def acts_in(self, phase: Phase) -> bool:
        return phase in (self.on_phases or PHASES) and (self.on_tools is None or phase.startswith("tool_"))

    async def judge(self, check: Check) -> Verdict:
        concerns = partial(check.concerns, ignore_case=self.ignore_case)
        if (self.on_tools and not concerns(*self.on_tools)) or concerns(*self.except_tools):
            return ALLOW
        return Verdict(self.action, (self.reason or "").strip(), labels=self.set_labels)

    def promises(self) -> list[str]:
        what = " and ".join(SUBJECTS[phase] for phase in PHASES if self.acts_in(phase))
        what += f" of {', '.join(self.on_tools)}" if self.on_tools else ""
        what += f", except {', '.join(self.except_tools)}" if self.except_tools else ""
        if self.action != "allow":
            return [f"{'Asks you about' if self.action == 'ask' else 'Refuses'} {what}"]
        return [f"Sets the label {name} to {value} on {what}" for name, value in self.set_labels.items()]

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        return ((("on_tools", index), name) for index, name in enumerate(self.on_tools or ()))
