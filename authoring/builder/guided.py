"""The builder for small models. The model proposes, code writes the file, and the person confirms each permission.

Proposals become tool calls, so they pass the gate, wait in the log and survive a restart like any other.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from authoring.builder.proposal import Change, NewAgent, propose
from authoring.builder.tools import DraftTools
from runtime.events import DraftSaved, EndTurn, ToolCall, new_call_id
from runtime.money import dollars, from_usd
from runtime.policies.verdict import ALLOW, Check, Policy, Rule, Verdict
from runtime.spec.edits import Choices, choices_of, new_file, rewrite
from runtime.spec.explain import name_from
from runtime.tools.tool import TEXT, Arguments, Tool, ToolFailed, arguments_schema
from runtime.turn import Turn

OUTPUT_FOLDER = "output"
PROPOSALS = ("allow", "forbid", "set_budget")
# For each permission: how it is put to the person, the choices that grant it, and those that take it away.
PERMISSIONS: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "read files": (
        "read the files that you give it",
        {"read": True},
        {"read": False, "shell": False, "network": False},
    ),
    "write files": (
        f"save files in the folder {OUTPUT_FOLDER}/",
        {"write_paths": (OUTPUT_FOLDER,)},
        {"write_paths": ()},
    ),
    "run commands": (
        "run commands in a sandbox, where they can read the files that you give it",
        {"shell": True},
        {"shell": False, "network": False},
    ),
    "use the internet": (
        "run commands that reach any website",
        {"shell": True, "network": True},
        {"network": False},
    ),
    "act without asking": ("use its tools without asking you each time", {"ask_first": False}, {"ask_first": True}),
}


class ConfirmEach(Policy):
    """A small model can turn "50 cents" into $50, so no permission or amount counts until the person says yes."""

    async def judge(self, check: Check) -> Verdict:
        assert check.call
        name, arguments = check.call.name, check.call.arguments
        if name == "set_budget":
            return Verdict("ask", f"Limit the agent to {dollars(from_usd(arguments['usd']))} in each conversation?")
        if name == "allow":
            return Verdict("ask", f"Let the agent {PERMISSIONS[arguments['permission']][0]}?")
        if name == "forbid":
            return Verdict("ask", f"Take away its permission to {arguments['permission']}?")
        return ALLOW


class Guide:
    def __init__(self, writer: DraftTools) -> None:
        self.writer, self.log = writer, writer.log

    def rules(self) -> list[Rule]:
        return [Rule("confirm", ConfirmEach())]

    def tools(self) -> list[Tool]:
        permission = arguments_schema({"permission": {"enum": list(PERMISSIONS)}})
        return [
            *self.writer.tools(),
            Tool("instruct", "Add to the prompt.", arguments_schema({"text": TEXT}), self._instruct),
            Tool("allow", "Grant a permission.", permission, self._allow),
            Tool("forbid", "Take a permission away.", permission, self._forbid),
            Tool("set_budget", "Limit spending.", arguments_schema({"usd": {"type": "number"}}), self._set_budget),
        ]

    async def run(self, turn: Turn) -> None:
        message = self.log.transcript.message
        assert message
        if not self.log.transcript.open_calls:
            now = await self._choices()
            proposal = await propose(turn.meter, message.text, changing=now is not None)
            if isinstance(proposal, NewAgent):
                await self._write_first(turn, proposal, message.text)
            elif proposal.instruction.strip():
                await self._call(turn, "instruct", text=proposal.instruction.strip())
            questions = list(_questions(proposal, await self._choices()))
            if questions:
                self.log.say("Nothing below counts until you allow it.")
            for name, arguments in questions:
                self.log.append(_tool_call(name, arguments))
        await turn.gate.run_open_calls()
        if any(isinstance(event, DraftSaved) for event in self.log.events[message.seq :]):
            self.log.say('The draft is saved, and its card shows what it can do. Press "Say hello" to try it.')
        else:
            self.log.say("Nothing changed. Ask for one change at a time, or use the form on the Overview tab.")

    async def _write_first(self, turn: Turn, proposal: NewAgent, wish: str) -> None:
        summary = " ".join(wish.split()).partition(". ")[0][:200]
        # A small model drops details, so a long description goes into the prompt as well.
        notes = f"\n\nYour author described your job like this:\n{wish}" if len(wish) > 2 * len(proposal.prompt) else ""
        await self._call(turn, "write_agent", yaml=new_file(name_from(proposal.name), summary, proposal.prompt + notes))

    async def _call(self, turn: Turn, name: str, **arguments: str) -> None:
        self.log.append(_tool_call(name, arguments))
        await turn.gate.run_open_calls()
        if self.writer.failed_writes:
            raise EndTurn("failed", "That did not give a valid file. Say it again in other words.")

    async def _choices(self) -> Choices | None:
        current = await self.writer.draft.load()
        spec = (await self.writer.draft.read(current.source)).spec if current.version else None
        return choices_of(spec) if spec else None

    async def _instruct(self, arguments: Arguments) -> str:
        return await self._change(lambda now: replace(now, prompt=f"{now.prompt}\n{arguments['text']}"))

    async def _allow(self, arguments: Arguments) -> str:
        def granted(now: Choices) -> Choices:
            # An agent's first tool comes with asking first, unless the person has said otherwise.
            first_tool = not (now.read or now.write_paths or now.shell) and not self._may_act_unasked()
            asking = replace(now, ask_first=now.ask_first or first_tool)
            return replace(asking, **PERMISSIONS[arguments["permission"]][1])

        return await self._change(granted)

    async def _forbid(self, arguments: Arguments) -> str:
        return await self._change(lambda now: replace(now, **PERMISSIONS[arguments["permission"]][2]))

    async def _set_budget(self, arguments: Arguments) -> str:
        return await self._change(lambda now: replace(now, max_cost_usd=arguments["usd"]))

    def _may_act_unasked(self) -> bool:
        transcript = self.log.transcript
        return any(
            (approval.tool, approval.arguments) == ("allow", {"permission": "act without asking"})
            and transcript.answers.get(approval.id)
            for approval in transcript.approvals.values()
        )

    async def _change(self, change: Callable[[Choices], Choices]) -> str:
        async with self.writer.in_order:
            current = await self.writer.draft.load()
            spec = (await self.writer.draft.read(current.source)).spec
            if spec is None:
                raise ToolFailed("The file has errors. Mend them on the YAML tab first.")
            return await self.writer.save(current, rewrite(current.source, spec, change(choices_of(spec))))


def _questions(proposal: NewAgent | Change, now: Choices | None) -> Iterator[tuple[str, Arguments]]:
    """What to put to the person: only what would change the agent."""
    assert now
    if isinstance(proposal, NewAgent):
        wished = (proposal.reads_files, proposal.writes_files, proposal.runs_commands, proposal.uses_internet)
        flags = (*wished, any(wished) and not proposal.asks_first)
        yield from (("allow", {"permission": name}) for name, flag in zip(PERMISSIONS, flags, strict=True) if flag)
    else:
        has = dict(
            zip(PERMISSIONS, (now.read, now.write_paths, now.shell, now.network, not now.ask_first), strict=True)
        )
        yield from (("allow", {"permission": name}) for name in dict.fromkeys(proposal.allow) if not has[name])
        yield from (("forbid", {"permission": name}) for name in dict.fromkeys(proposal.forbid) if has[name])
    if proposal.max_cost_usd not in (None, now.max_cost_usd):
        yield "set_budget", {"usd": proposal.max_cost_usd}


def _tool_call(name: str, arguments: Arguments) -> ToolCall:
    return ToolCall(id=new_call_id(), name=name, arguments=arguments)
