"""From the policies' verdicts to a yes or a no, with the person's answer where one is asked for."""

import asyncio
import hashlib
import secrets
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from runtime.events import ApprovalRequested, EndTurn, PolicyState, ToolCall
from runtime.log import Branch
from runtime.policies.verdict import Check, Decision, Rule, decide
from runtime.policies.witness import Ruling, RulingKind
from runtime.spec.policy_spec import Phase, PolicySpec

if TYPE_CHECKING:
    from runtime.turn import Turn

DECLINED = "The person did not allow this."
EXPIRED = "Nobody answered in time, so this was not allowed."


class Judge:
    def __init__(self, turn: "Turn", log: Branch, only_its_own: bool = False) -> None:
        self.turn, self.log, self.tree, self.only_its_own = turn, log, log.transcript.tree, only_its_own

    async def __call__(self, phase: Phase, subject: str, text: str = "", call: ToolCall | None = None) -> Decision:
        """A decision that asks nothing. `subject` names what waits, so that a restart finds its question again."""
        check = Check(phase, self.turn, self.turn, text, call)
        approval = self.log.transcript.approval_for(subject)
        asking: list[str] = []
        if approval is None:
            decision = await self._decide(check, approved=False)
            if not decision.asks:
                return decision
            approval, asking = self._ask(decision, subject), decision.objectors
            await self._tell("asked", asking, check, approval.id)
        allowed, expired = await self.answer_to(approval), self.tree.answers[approval.id].expired
        await self._tell("allowed" if allowed else "expired" if expired else "declined", asking, check, approval.id)
        if not allowed:
            reason = EXPIRED if expired else DECLINED
            # Telling the model would take another paid call, just after the person said to spend no more.
            if approval.remember:
                raise EndTurn("denied", reason)
            return Decision(check, reason)
        # A yes answers the question. It does not outrank a rule that was added, or a limit reached, during the wait.
        decision = await self._decide(check, approved=True)
        if not decision.denial and _shown(decision.check) != approval.arguments:
            await self._tell("denied", asking, check, approval.id)
            return Decision(check, "A policy changed this after it was allowed.")
        return decision

    async def added_since(self, known: list[PolicySpec], call: ToolCall) -> str | None:
        """The objection of any policy that was added while an allowed call waited for its turn."""
        added = [(rule, owner) for rule, owner in self.turn.rules() if rule.declared not in known]
        decision = await decide(added, Check("tool_call", self.turn, self.turn, call=call, state=dict(self.tree.state)))
        if decision.denial or decision.asks:
            await self._tell("denied", decision.objectors, decision.check)
        return decision.denial or ("A new policy asks about this first. Call it again." if decision.asks else None)

    async def _decide(self, check: Check, approved: bool) -> Decision:
        rules = [(rule, owner) for rule, owner in self.turn.rules() if owner is self.turn or not self.only_its_own]
        if not any(rule.applies_in(check.phase) for rule, _ in rules):
            return Decision(check)
        # One at a time, so that each of several parallel calls sees what the one before wrote.
        async with self.log.root.deciding:
            labels, state = self.turn.top.labels | self.tree.labels, dict(self.tree.state)
            decision = await decide(rules, replace(check, labels=labels, state=state))
            asks = [(r, v) for r, v in decision.asks if v.remember or _waiver(r, check) not in self.tree.remembered]
            if asks and not approved:
                return replace(decision, asks=asks)
            written = PolicyState(
                labels={name: value for name, value in decision.check.labels.items() if labels.get(name) != value},
                state={key: value for key, value in decision.check.state.items() if state.get(key) != value},
            )
            if written.labels or written.state:
                self.log.append(written)
        if decision.denial:
            await self._tell("denied", decision.objectors, check, broken=decision.broken)
        return replace(decision, asks=())

    async def _tell(
        self, outcome: RulingKind, policies: list[str], check: Check, question: str = "", broken: bool = False
    ) -> None:
        tool = check.call.name if check.call else None
        await self.turn.host.witness.saw(Ruling(outcome, policies, check.phase, tool, question, broken))

    def _ask(self, decision: Decision, subject: str) -> ApprovalRequested:
        check, asks = decision.check, decision.asks
        waivers = [_waiver(rule, check) for rule, verdict in asks if not verdict.remember]
        usual = min(turn.spec.ask_timeout for turn in self.turn.lineage())
        wait = min(rule.declared.ask_timeout or usual for rule, _ in asks)
        approval = ApprovalRequested(
            id=secrets.token_hex(8),
            subject=subject,
            reason=" ".join(dict.fromkeys(v.reason or f'The policy "{rule.name}" asks first.' for rule, v in asks)),
            agent=self.turn.name if self.turn.parent else None,
            tool=check.call.name if check.call and check.phase == "tool_call" else None,
            arguments=_shown(check),
            diff="\n".join(verdict.diff for _, verdict in asks if verdict.diff),
            remember=[key for _, verdict in asks for key in verdict.remember],
            waivers=[waiver for waiver in waivers if waiver] if all(waivers) else [],
            expires_at=round(time.time() + wait, 3),
        )
        self.log.append(approval)
        return approval

    async def answer_to(self, approval: ApprovalRequested) -> bool:
        try:
            async with asyncio.timeout(approval.expires_at - time.time()):
                await self.log.until(lambda: approval.id in self.tree.answers)
        except TimeoutError:
            self.log.answer(approval.id, allow=False, expired=True)
        await self.log.flush()
        return self.tree.answers[approval.id].allow


def _waiver(rule: Rule, check: Check) -> str | None:
    """ "Allow for this conversation" covers one policy's questions about one tool."""
    if not (rule.waivable and check.call and check.phase == "tool_call"):
        return None
    # The conversation, the agent and each sub-agent may all have a policy of this name.
    digest = hashlib.sha256(repr(rule.declared).encode()).hexdigest()[:12]
    return f"{rule.name} ({digest}) on {check.call.name}"


def _shown(check: Check) -> dict[str, object]:
    if check.call and check.phase == "tool_call":
        return check.call.arguments
    return {} if check.phase == "request" else {"text": check.text}
