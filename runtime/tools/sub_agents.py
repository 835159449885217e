"""Sending work to a sub-agent, and handing the conversation over to one."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from runtime import events
from runtime.compaction import recap_of
from runtime.gate import objection_to
from runtime.log import Branch
from runtime.policies.judging import Judge
from runtime.running import run_to_end
from runtime.spec.family import reachable
from runtime.spec.resolver import DEEPEST
from runtime.spec.tool_names import HAND_OFF, SEND
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema
from runtime.transcript import Transcript

if TYPE_CHECKING:
    from runtime.agent import AgentRunner
    from runtime.turn import Turn

MOST_BUSY = 64
TASK = {"anyOf": [TEXT, arguments_schema({"input": TEXT}, {"purpose": TEXT})], "description": "The task, in full."}


class SubAgents:
    on_sessions = "The same agent and title continue one session."

    def __init__(self, turn: "Turn", agent_named: Callable[[str], "AgentRunner"]) -> None:
        self.turn, self.log, self.agent_named = turn, turn.log, agent_named
        self.declared = reachable(turn.spec)

    def tools(self) -> list[Tool]:
        tools = []
        if names := self._names("agent"):
            description = (
                "Give a task to a sub-agent and get its answer. Several calls in one reply run side by side. "
                f"{self.on_sessions}{self._described(names)}"
            )
            schema = arguments_schema({"agent": {"type": "string", "enum": names}, "args": TASK}, {"title": TEXT})
            tools.append(Tool(SEND, description, schema, self._send, aliases=names))
        if names := self._names("handoff"):
            description = f"Hand the conversation over for good, with its history.{self._described(names)}"
            schema = arguments_schema({"agent": {"type": "string", "enum": names}})
            tools.append(Tool(HAND_OFF, description, schema, self._hand_off, ordered=True, aliases=names))
        return tools

    def _names(self, kind: str) -> list[str]:
        return [name for name, child in self.declared.items() if child.type == kind]

    def _described(self, names: list[str]) -> str:
        return "".join(f"\n- {name}: {self.declared[name].description}".rstrip(": ") for name in names)

    async def _send(self, call: events.ToolCall) -> str:
        name, tree = call.arguments["agent"], self.log.transcript.tree
        # After a restart the session is there already, waiting for a person.
        child = self.log.branch(tree.session_of_call[call.id]) if call.id in tree.session_of_call else self._open(call)
        ended = await run_to_end(child, self.agent_named(name).run(child, self.turn.host, self.turn))
        spend_questions = (each for each in tree.approvals.values() if each.remember and each.session == child.session)
        if ended.status == "denied" and any(not tree.answers[each.id].allow for each in spend_questions):
            raise events.EndTurn(ended.status, ended.reason)
        history = child.transcript.history
        answer = history[-1].text if history and history[-1].role == "assistant" else ""
        if ended.status != "done":
            raise ToolFailed(f"{answer}\n[{name} ended as {ended.status}. {ended.reason}]".lstrip())
        return answer or f"[{name} said nothing.]"

    def _open(self, call: events.ToolCall) -> Branch:
        return self._begin(call, self._continued(call.arguments["agent"], call.arguments.get("title", "")))

    def _sessions_of(self, name: str) -> list[Transcript]:
        return [child for child in self.log.transcript.children if child.opened and child.opened.agent == name]

    def _continued(self, name: str, title: str) -> Transcript | None:
        titled = (child for child in self._sessions_of(name) if child.opened and child.opened.title == title)
        return next(titled, None) if title else None

    def _message(self, text: str) -> events.Message:
        return events.Message(text=text)

    def _begin(self, call: events.ToolCall, earlier: Transcript | None) -> Branch:
        name, title, task = call.arguments["agent"], call.arguments.get("title", ""), call.arguments["args"]
        declared, transcript, sessions = self.declared[name], self.log.transcript, self._sessions_of(name)
        if len(list(transcript.upwards())) > DEEPEST:
            raise ToolFailed(f"Sub-agents go at most {DEEPEST} levels deep. Do this yourself.")
        if earlier and earlier.busy:
            raise ToolFailed("That session is still working. Wait for its answer, and then send this.")
        if sum(child.busy for child in sessions) >= declared.max_sessions:
            raise ToolFailed(f"At most {declared.max_sessions} of {name} may work at once. Wait for an answer first.")
        if sum(session.busy for session in transcript.tree.sessions.values()) >= MOST_BUSY:
            raise ToolFailed(f"At most {MOST_BUSY} sub-agents may work at once in a conversation.")
        session = earlier.session if earlier else f"{name}-{len(transcript.tree.sessions) + 1}"
        child = self.log.open_session(call.id, session, name, title)
        if declared.pass_history and not earlier:
            child.append(events.Context(text=recap_of(transcript.history)))
        text = task if isinstance(task, str) else task["input"]
        child.append(self._message(text if text.strip() else json.dumps(task)))
        return child

    async def _hand_off(self, call: events.ToolCall) -> str:
        if self.turn.handed_over:
            raise ToolFailed("The conversation has been handed over already.")
        if len(list(self.turn.lineage())) > DEEPEST:
            raise ToolFailed(f"A conversation is handed on at most {DEEPEST} times.")
        transcript = self.log.transcript
        await self.log.until(lambda: all(other.seq >= call.seq for other in transcript.open_calls.values()))
        if len(transcript.open_calls) > 1 or self.turn.background.unread:
            raise ToolFailed("Hand over last: after your other calls, and once every background result is read.")
        successor = await self.agent_named(call.arguments["agent"]).begin(self.log, self.turn.host, self.turn)
        said = "\n\n".join(entry.text for entry in transcript.history if entry.role == "user")
        if objection := await objection_to(said, Judge(successor, self.log, only_its_own=True), f"handoff-{call.id}"):
            raise ToolFailed(f"{successor.name} cannot take this conversation. {objection}")
        self.log.append(events.HandedOver(agent=call.arguments["agent"]))
        return f"{call.arguments['agent']} now has the conversation, and answers next."
