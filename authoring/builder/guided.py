"""The builder for small models. The model proposes, code writes the file, and the person confirms each permission.

Proposals become tool calls, so they pass the gate, wait in the log and survive a restart like any other.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from authoring.builder.proposal import Change, NewAgent, Wish, propose
from authoring.builder.tools import DraftTools
from runtime.events import DraftSaved, EndTurn, Notice, ToolCall, new_call_id
from runtime.money import dollars, from_usd
from runtime.policies.verdict import ALLOW, Check, Policy, Rule, Verdict
from runtime.spec.edits import CannotRewrite, Choices, choices_of, new_file, rewrite
from runtime.spec.explain import name_from
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import TEXT, Arguments, Tool, ToolFailed, arguments_schema
from runtime.turn import Turn

PROPOSALS = ("set_permission", "set_budget", "add_instruction")
NO_COMMANDS = {"shell": False, "network": False}
# How each wish is put to the person, and the choices that a yes makes.
WISHES: dict[Wish, tuple[str, dict[str, Any]]] = {
    "may read files": ("Let the agent read the files that you give it?", {"read": True}),
    "must not read files": ("Stop the agent from reading files and running commands?", {"read": False} | NO_COMMANDS),
    "may write files": ("Let the agent save files in the folder output/?", {"write_paths": ("output",)}),
    "must not write files": ("Stop the agent from changing files?", {"write_paths": (), "write_files": ()}),
    "may run commands": ("Let the agent run commands, in a sandbox, on the files that you give it?", {"shell": True}),
    "must not run commands": ("Stop the agent from running commands?", NO_COMMANDS),
    "may use the internet": ("Let the agent run commands that reach any website?", {"shell": True, "network": True}),
    "must not use the internet": ("Stop the agent from reaching the internet?", {"network": False}),
    "may act without asking": ("Let the agent use its tools without asking you each time?", {"ask_first": False}),
    "must ask first": ("Have the agent ask you before each file or command?", {"ask_first": True}),
}


class ConfirmEach(Policy):
    """A small model can turn "50 cents" into $50, so nothing that it proposes counts until the person says yes."""

    async def judge(self, check: Check) -> Verdict:
        match check.call:
            case ToolCall(name="set_permission", arguments={"wish": wish}):
                return Verdict("ask", WISHES[wish][0])
            case ToolCall(name="set_budget", arguments={"usd": usd}):
                return Verdict("ask", f"Limit the agent to {dollars(from_usd(usd))} in each conversation?")
            case ToolCall(name="add_instruction", arguments={"text": text}):
                return Verdict("ask", f"Add “{text}” to its instructions? They guide it, and enforce nothing.")
        return ALLOW


class Guide:
    def __init__(self, writer: DraftTools) -> None:
        self.writer, self.log = writer, writer.log

    def rules(self) -> list[Rule]:
        return [Rule("confirm", ConfirmEach(), waivable=False)]

    def tools(self) -> list[Tool]:
        return [
            *self.writer.tools(),
            Tool("set_permission", "", arguments_schema({"wish": {"enum": list(WISHES)}}), self._set_permission),
            Tool("set_budget", "", arguments_schema({"usd": {"type": "number"}}), self._set_budget),
            Tool("add_instruction", "", arguments_schema({"text": TEXT}), self._add_instruction),
        ]

    async def run(self, turn: Turn) -> None:
        message = self.log.transcript.message
        assert message
        if not self.log.transcript.open_calls:
            proposal = await propose(turn.meter, message.text, changing=await self._spec() is not None)
            if isinstance(proposal, NewAgent):
                self._call("write_agent", {"yaml": _first_file(proposal, message.text)})
                await turn.gate.run_open_calls()
            if (spec := await self._spec()) is None:
                raise EndTurn("failed", "That did not give a valid file. Say it again in other words.")
            if questions := list(_questions(proposal, choices_of(spec))):
                self.log.say("Nothing below counts until you allow it.\n")
            for name, arguments in questions:
                self._call(name, arguments)
        await turn.gate.run_open_calls()
        if any(isinstance(event, DraftSaved) for event in self.log.events[message.seq :]):
            self.log.say("The agent is saved, and its card shows what it can do. Say hello to try it.")
        else:
            self.log.say("Nothing changed. Ask for one change at a time, or use the form on the Overview tab.")

    def _call(self, name: str, arguments: Arguments) -> None:
        self.log.append(ToolCall(id=new_call_id(), name=name, arguments=arguments))

    async def _spec(self) -> AgentSpec | None:
        return (await self.writer.draft.read((await self.writer.draft.load()).source)).spec

    async def _set_permission(self, call: ToolCall) -> str:
        def granted(now: Choices) -> Choices:
            wanted = replace(now, **WISHES[call.arguments["wish"]][1])
            # An agent's first tool comes with asking first, unless the person has said otherwise.
            first_tool = wanted.has_tools and not now.has_tools and not self._may_act_unasked()
            return replace(wanted, ask_first=wanted.ask_first or first_tool)

        return await self._change(granted)

    async def _set_budget(self, call: ToolCall) -> str:
        return await self._change(lambda now: replace(now, max_cost_usd=call.arguments["usd"]))

    async def _add_instruction(self, call: ToolCall) -> str:
        return await self._change(lambda now: replace(now, prompt=f"{now.prompt}\n{call.arguments['text']}"))

    def _may_act_unasked(self) -> bool:
        tree = self.log.transcript.tree
        return any(
            approval.arguments == {"wish": "may act without asking"}
            and approval.id in tree.answers
            and tree.answers[approval.id].allow
            for approval in tree.approvals.values()
        )

    async def _change(self, change: Callable[[Choices], Choices]) -> str:
        async with self.writer.in_order:
            current = await self.writer.draft.load()
            spec = (await self.writer.draft.read(current.source)).spec
            if spec is None:
                raise ToolFailed("The file has errors. Mend them on the YAML tab first.")
            try:
                return await self.writer.save(current, rewrite(current.source, spec, change(choices_of(spec))))
            except CannotRewrite as error:
                self.log.append(Notice(text=str(error)))
                raise ToolFailed(str(error)) from error


def _first_file(proposal: NewAgent, description: str) -> str:
    """A small model garbles facts, so the prompt keeps the person's own words."""
    prompt = f"You are {proposal.role.strip(' .')}. The user described your job like this:\n{description}"
    return new_file(name_from(proposal.name), " ".join(description.split()).partition(". ")[0][:200], prompt)


def _questions(proposal: NewAgent | Change, now: Choices) -> Iterator[tuple[str, Arguments]]:
    """What to put to the person: only what would change the agent."""
    for wish in proposal.wishes:
        has_it = now.writes if wish == "may write files" else replace(now, **WISHES[wish][1]) == now
        if isinstance(proposal, NewAgent) or not has_it:
            yield "set_permission", {"wish": wish}
    if proposal.max_cost_usd not in (None, now.max_cost_usd):
        yield "set_budget", {"usd": proposal.max_cost_usd}
    if isinstance(proposal, Change) and proposal.instruction.strip() not in ("", "none"):
        yield "add_instruction", {"text": proposal.instruction.strip()}
