"""One turn as a calling program sees it: the reply, its sources, and what nobody was there to allow."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from runtime import events
from runtime.knowledge.citations import Passage, cited, retrieved
from runtime.log import Log
from runtime.workflows.progress import TO_GO_ON

Approvals = Literal["refuse", "wait"]
APPROVALS_HEADER = "Greenroom-Approvals"
Tell = Callable[[str], Awaitable[None]]


async def nobody(text: str) -> None:
    """For what a caller has no way to hear."""


@dataclass
class Answer:
    conversation: str
    link: str = ""
    """To the conversation's page, where there is a server."""
    text: str = ""
    status: events.TurnStatus = "done"
    reason: str = ""
    refused: list[events.ApprovalRequested] = field(default_factory=list)
    sources: list[Passage] = field(default_factory=list)
    usage: list[events.Usage] = field(default_factory=list)

    @property
    def notes(self) -> str:
        """What Greenroom adds below the reply."""
        lines = [f"Not allowed, because a person has to approve it: {_asked(each)}" for each in self.refused]
        if self.sources:
            lines.append("\n".join(["Sources:", *(f"- [{each.id}] {each.label}" for each in self.sources)]))
        return "".join(f"\n\n{line}" for line in dict.fromkeys(lines))

    @property
    def failure(self) -> str:
        if not self.link:
            return self.reason + self.notes
        reason, advice = self.reason, "The conversation is at"
        if self.status == "over_budget":
            advice = "Ask for more and resume it at"
        elif reason.endswith(TO_GO_ON):
            # Sent as another call, the word would begin a new run, or meet the same gate with nobody there.
            reason, advice = reason.removesuffix(TO_GO_ON).strip(), 'To go on from here, open it and send "continue":'
        return f"{reason} {advice} {self.link}{self.notes}"

    def details(self) -> dict[str, Any]:
        return {
            "conversation_id": self.conversation,
            "url": self.link or None,
            "status": self.status,
            "cost_usd": round(sum(each.cost_usd for each in self.usage), 9),
            "sources": [each.model_dump() for each in self.sources],
            "refused": [each.model_dump(include={"tool", "arguments", "reason"}) for each in self.refused],
        }


async def follow(
    log: Log, after: int, answer: Answer, refuse: Callable[[str], Awaitable[bool]], say: Tell, progress: Tell
) -> Answer:
    """Fill in the answer from the turn whose message comes after event `after`. `refuse` may leave a question open."""
    begun, gap = False, ""
    async for batch in log.follow(after):
        for event in batch:
            begun = begun or isinstance(event, events.Message)
            if not begun:
                continue
            match event:
                case events.Text():
                    piece, gap = gap + event.text, ""
                    answer.text += piece
                    await say(piece)
                case events.ToolCall():
                    gap = "\n\n" if answer.text else ""
                    await progress(_doing(event))
                case events.Nested(event=events.ToolCall() as call):
                    await progress(f"{event.session} is calling {call.name}")
                case events.Usage():
                    answer.usage.append(event)
                case events.ApprovalRequested():
                    if await refuse(event.id):
                        answer.refused.append(event)
                    else:
                        await progress(f"Waiting for your approval at {answer.link}: {_asked(event)}")
                case events.TurnEnded():
                    answer.status, answer.reason = event.status, event.reason
                    answer.sources = cited(answer.text, retrieved(map(events.unwrapped, log.events)))
                    return answer
    raise AssertionError("A log is followed for ever.")


def _doing(call: events.ToolCall) -> str:
    return f"Step {call.progress}: {call.arguments['title']}" if call.progress else f"Calling {call.name}"


def _asked(approval: events.ApprovalRequested) -> str:
    return f"{approval.tool}. {approval.reason}" if approval.tool else approval.reason
