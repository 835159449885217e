"""A step that asks a person. It is an approval, so it expires, reaches the inbox and waits through a restart."""

import secrets
import time

from runtime.events import ApprovalRequested, Form, ToolCall, ToolResult
from runtime.spec.orchestration import HumanGate, seconds_in
from runtime.turn import Turn

ASK_PERSON = "sys_ask_person"
NOBODY_THERE = "Nobody was there to answer."
"""The words of a refusal that no person made."""
YES = ("approve", "allow", "accept", "yes", "ok", "continue", "submit")
NO = ("reject", "deny", "refuse", "decline", "no", "cancel", "stop", "abort")


async def ask(turn: Turn, call: ToolCall, gate: HumanGate, shown: dict[str, str]) -> ToolResult:
    approval = turn.log.transcript.approval_for(call.id)
    if approval is None:
        wait = seconds_in(gate.timeout) if gate.timeout else min(each.spec.ask_timeout for each in turn.lineage())
        lines = [gate.title, gate.message, *(question.in_words for question in gate.questions)]
        approval = ApprovalRequested(
            id=secrets.token_hex(8),
            subject=call.id,
            reason="\n".join(line.strip() for line in lines if line) or f"Go on past {call.arguments['title']}?",
            agent=turn.name if turn.parent else None,
            arguments=shown,
            form=_form(gate),
            expires_at=round(time.time() + wait, 3),
        )
        turn.log.append(approval)
    allowed = await turn.gate.judge.answer_to(approval)
    answer = turn.log.transcript.tree.answers[approval.id]
    if answer.expired:
        output = "Nobody answered in time."
    elif not allowed and answer.text == NOBODY_THERE:
        output = NOBODY_THERE
    elif allowed and gate.kind == "question":
        output = f"{approval.reason}\nAnswer: {answer.text or '(none was given)'}"
    else:
        output = f"{'Approved' if allowed else 'Rejected'}. {answer.text}".strip()
    return ToolResult(id=call.id, output=output, is_error=not allowed, seconds=round(answer.at - approval.at, 3))


def _form(gate: HumanGate) -> Form:
    labels = {action.id.lower(): action.label or action.id.capitalize() for action in gate.actions}
    yes, no = (next((name for name in labels if name in words), "") for words in (YES, NO))
    choices = [label for name, label in labels.items() if name != yes and name not in NO]
    choices += gate.questions[0].labels if len(gate.questions) == 1 else ()
    is_question = gate.kind == "question"
    return Form(
        words="wanted" if is_question else "optional" if gate.kind == "review" or gate.questions else "none",
        choices=choices,
        yes=labels.get(yes, "Answer" if is_question else "Approve"),
        no=labels.get(no, "Stop" if is_question else "Reject"),
    )
