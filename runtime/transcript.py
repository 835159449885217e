"""What the events of a conversation add up to: each agent's history, the open questions and the spend."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from runtime import events, money
from runtime.entries import Attached, HistoryEntry, Part, Role, StaleReasoning, size_of
from runtime.events import ApprovalRequested, Event, Reasoning, ToolCall, ToolResult
from runtime.spec.policy_spec import PolicySpec

CARRY_ON = (
    "You were paused, and your last reply may have been cut short. Carry on from where it stops, without repeating it."
)


@dataclass
class Tree:
    """What the agent and all of its sub-agents share."""

    sessions: dict[str, "Transcript"] = field(default_factory=dict)
    session_of_call: dict[str, str] = field(default_factory=dict)
    call_ids: set[str] = field(default_factory=set)
    approvals: dict[str, ApprovalRequested] = field(default_factory=dict)
    """Of the turn in progress."""
    answers: dict[str, events.ApprovalAnswered] = field(default_factory=dict)
    remembered: set[str] = field(default_factory=set)
    params: dict[str, Any] = field(default_factory=dict)
    policies: dict[str, PolicySpec] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    timers: dict[str, events.TimerSet] = field(default_factory=dict)
    stages: dict[str, Literal["waiting", "running", "ran", "kept"]] = field(default_factory=dict)
    """How far the gate has got with each open call. After a restart it is unknown, unless its result was kept."""
    without_sight: set[str] = field(default_factory=set)
    """Models that have refused an image. After a restart each is tried once more."""

    def apply(self, event: Event) -> None:
        match event:
            case ApprovalRequested():
                self.approvals[event.id] = event
            case events.ApprovalAnswered():
                self.answers[event.id] = event
                if event.allow:
                    approval = self.approvals[event.id]
                    self.remembered.update(approval.remember, approval.waivers if event.for_conversation else ())
            case events.Started():
                self.params = event.params
            case events.PolicyAdded():
                self.policies[event.name] = PolicySpec.model_validate(event.policy)
            case events.PolicyState():
                self.labels |= event.labels
                self.state = {key: value for key, value in (self.state | event.state).items() if value is not None}
            case events.TimerSet():
                self.timers[event.id] = event
            case events.TimerEnded():
                del self.timers[event.id]


@dataclass
class Transcript:
    """One session: the top agent's, a sub-agent's, or a background call's."""

    tree: Tree = field(default_factory=Tree)
    parent: "Transcript | None" = None
    opened: events.SessionOpened | None = None
    children: list["Transcript"] = field(default_factory=list)
    history: list[HistoryEntry] = field(default_factory=list)
    history_bytes: int = 0
    busy: bool = False
    message: events.Message | None = None
    """The message that began the turn in progress."""
    ended: events.TurnEnded | None = None
    """How the last turn ended, until another begins."""
    last_message: events.Message | None = None
    admitted: bool = False
    answered: bool = False
    """Whether the model has said or called anything since."""
    open_calls: dict[str, ToolCall] = field(default_factory=dict)
    handed_to: list[str] = field(default_factory=list)
    harness_sessions: dict[str, str] = field(default_factory=dict)
    attached: dict[str, Attached] = field(default_factory=dict)
    """The files that the policies have passed, even those that a summary has replaced."""
    has_cut_results: bool = False
    collected: bool = False
    """Of a background call: whether the agent has had its result."""
    last_counted: events.Usage | None = None
    # These count its sub-agents too.
    calls_made: int = 0
    """Finished calls that the gate let through."""
    spent: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def session(self) -> str:
        return self.opened.session if self.opened else ""

    @property
    def opened_by(self) -> str:
        return self.opened.call if self.opened else ""

    @property
    def resumable(self) -> bool:
        return self._ended_as("over_budget", "interrupted", "failed")

    @property
    def waiting(self) -> list[ApprovalRequested]:
        """Its own questions, and those of the sessions below it."""
        unanswered = (approval for approval in self.tree.approvals.values() if approval.id not in self.tree.answers)
        return [approval for approval in unanswered if any(map(self._waits_for, self.above(approval)))]

    def above(self, approval: ApprovalRequested) -> Iterator["Transcript"]:
        return self._of(approval.session).upwards()

    def _waits_for(self, other: "Transcript") -> bool:
        # A sub-agent that a background call started is no child of that call's session.
        return other is self or other.opened_by in self.open_calls

    @classmethod
    def of(cls, *texts: str) -> "Transcript":
        """A history for a call outside any conversation: the user's text, the model's, the user's and so on."""
        transcript = cls()
        for index, text in enumerate(texts):
            transcript._add("assistant" if index % 2 else "user", text)
        return transcript

    def drop_reasoning(self) -> None:
        """All of it so far. After a restart it is tried once more."""
        for entry in self.history:
            entry.parts = [
                StaleReasoning(**vars(part)) if isinstance(part, Reasoning) else part for part in entry.parts
            ]
            entry.written.clear()

    def upwards(self) -> Iterator["Transcript"]:
        yield self
        yield from self.parent.upwards() if self.parent else ()

    def find_attached(self, attachment_id: str) -> Attached | None:
        return next((each.attached[attachment_id] for each in self.upwards() if attachment_id in each.attached), None)

    def approval_for(self, subject: str) -> ApprovalRequested | None:
        return next((approval for approval in self.tree.approvals.values() if approval.subject == subject), None)

    def calls_before(self, call: ToolCall) -> int:
        """Calls that ran, or may yet run, ahead of this one."""
        return self.calls_made + self._open_before(call)

    def apply(self, event: Event) -> None:
        """Take in the next event of the whole conversation."""
        match event:
            case events.Nested():
                self._of(event.session)._apply_own(event.event)
            case events.Usage():
                self._of(event.session)._apply_own(event)
            case events.SessionOpened():
                self._open(event)
            case _:
                self.tree.apply(event)
                self._apply_own(event)

    def _open(self, event: events.SessionOpened) -> None:
        if event.session not in self.tree.sessions:
            parent = self._of(event.parent)
            parent.children.append(self.tree.sessions.setdefault(event.session, Transcript(self.tree, parent)))
        child = self.tree.sessions[event.session]
        child.opened, child.busy, child.ended = event, True, None
        self.tree.session_of_call[event.call] = event.session

    def _apply_own(self, event: Event) -> None:
        match event:
            case events.Message():
                self.message, self.busy, self.admitted, self.answered = event, True, False, False
                self.ended = None
            case events.Resumed():
                self._resume()
            case events.Admitted() if self.message:
                self.admitted = True
                self._recall(event.earlier or self.message.earlier)
                if event.text is not None:
                    self.message = self.message.model_copy(update={"text": event.text})
                self._attach(self.message, event.attachments)
                self._add("user", self.message.text)
            case events.Context():
                self._add("user", event.text)
            case events.Text() | Reasoning():
                self._add("assistant", event.text if isinstance(event, events.Text) else event)
            case ToolCall():
                self.tree.call_ids.add(event.id)
                self.open_calls[event.id] = event
                self._add("assistant", event)
            case ToolResult():
                del self.open_calls[event.id]
                self.tree.stages.pop(event.id, None)
                for transcript in self.upwards():
                    transcript.has_cut_results |= event.cut
                    transcript.calls_made += not event.refused
                self._add("tool", event)
            case events.Usage():
                self._count(event)
            case events.Collected():
                self.collected = True
            case events.HandedOver():
                self.handed_to.append(event.agent)
                self.last_counted = None
            case events.HarnessSession():
                self.harness_sessions[event.key] = event.id
            case events.Compacted():
                self.history = [HistoryEntry("user", [event.summary]), *self.history[event.dropped :]]
                self.history_bytes, self.last_counted = sum(entry.size for entry in self.history), None
                self.has_cut_results |= bool(self.attached)
            case events.TurnEnded():
                self.last_message, self.ended = self.message, event
                self.message, self.busy = None, False
                if self.parent is None:
                    self.tree.approvals.clear()

    def _attach(self, message: events.Message, shown: list[events.Shown]) -> None:
        for attachment, part in zip(message.attachments, shown, strict=False):
            self.attached[attachment.id] = Attached(attachment, part, message.seq)
            self.has_cut_results |= part.cut
            self._add("user", Attached(attachment, part, message.seq))

    def _recall(self, earlier: list[events.Earlier]) -> None:
        for each in earlier:
            # Some providers reject a history that begins with the model's words.
            if not self.history and each.role == "assistant":
                self._add("user", "(The conversation begins.)")
            self._add(each.role, each.text)
        self.answered = False

    def _ended_as(self, *statuses: events.TurnStatus) -> bool:
        return self.ended is not None and self.ended.status in statuses

    def _resume(self) -> None:
        self.message, self.busy, self.ended = self.last_message, True, None
        if not (self.admitted and self.message):
            return
        if self.history[-1].role == "assistant":
            self._add("user", CARRY_ON)
        self._reopen_calls()
        for child in self.children:
            in_background = child.opened and not child.opened.agent and child.opened.seq > self.message.seq
            if in_background and not child.collected and child._reopen_calls():
                child.busy, child.ended = True, None

    def _reopen_calls(self) -> bool:
        """Take back the results that only stand in for unfinished work. Started anew, it would repeat its calls."""
        for call, result in list(self.last_results()):
            child = self._sub_agent_of(call)
            if child and child._ended_as("over_budget", "interrupted", "cancelled"):
                child._resume()
            elif result.unchecked:
                self.tree.stages[call.id] = "kept"
            # A result without a time was written by the end of the turn, in place of the sub-agent's answer.
            elif not (child and child._ended_as("done") and result.seconds is None):
                continue
            self.history[-1].remove(result)
            self.history_bytes -= size_of(result)
            self.open_calls[call.id] = call
            for transcript in self.upwards():
                transcript.calls_made -= not result.refused
        if not self.history[-1].parts:
            self.history.pop()
        return bool(self.open_calls)

    def last_delegated(self) -> list["Transcript"]:
        """The sub-agents whose answers the model has yet to see."""
        return [child for call, _ in self.last_results() if (child := self._sub_agent_of(call))]

    def last_results(self) -> Iterator[tuple[ToolCall, ToolResult]]:
        if len(self.history) < 2 or self.history[-1].role != "tool":
            return
        results = {part.id: part for part in self.history[-1].parts if isinstance(part, ToolResult)}
        for call in self.history[-2].parts:
            if isinstance(call, ToolCall) and call.id in results:
                yield call, results[call.id]

    def _sub_agent_of(self, call: ToolCall) -> "Transcript | None":
        child = self.tree.sessions.get(self.tree.session_of_call.get(call.id, ""))
        return child if child and child.opened and child.opened.agent and child.opened_by == call.id else None

    def _count(self, usage: events.Usage) -> None:
        for transcript in self.upwards():
            transcript.spent += money.from_usd(usage.cost_usd)
            transcript.input_tokens += usage.input_tokens
            transcript.output_tokens += usage.output_tokens
        if usage.request_bytes is not None and not usage.estimated:
            self.last_counted = usage

    def _of(self, session: str) -> "Transcript":
        return self.tree.sessions[session] if session else list(self.upwards())[-1]

    def _open_before(self, call: ToolCall) -> int:
        own = sum(other.seq < call.seq for other in self.open_calls.values())
        return own + sum(child._open_before(call) for child in self.children if child.busy)

    def _add(self, role: Role, part: Part) -> None:
        self.history_bytes += size_of(part)
        self.answered |= role == "assistant"
        if not self.history or self.history[-1].role != role:
            self.history.append(HistoryEntry(role, []))
        self.history[-1].add(part)
