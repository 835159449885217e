"""The builder for small models. The model proposes, code writes the file, and the person confirms each permission.

Proposals become tool calls, so they pass the gate, wait in the log and survive a restart like any other.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from authoring.builder import corrections, guided_cases, wording
from authoring.builder.documents import ANSWERING, samples_of
from authoring.builder.proposal import Proposal, propose_agent, propose_change, question_on
from authoring.builder.tools import DraftTools
from authoring.builder.wishes import WISHES, budget_question, caps_of, choices_with, question, with_budget, with_wish
from runtime.events import Context, DraftSaved, EndTurn, Event, Message, Notice, ToolCall, ToolResult, new_call_id
from runtime.harnesses.names import canonical
from runtime.knowledge.citations import SEARCH
from runtime.knowledge.listed import CORRECTIONS
from runtime.policies.verdict import ALLOW, Check, Policy, Rule, Verdict
from runtime.spec.checks.agents import LONGEST_RULE
from runtime.spec.editing.edits import CannotRewrite, choices_of, new_file, rewrite
from runtime.spec.editing.eval_edits import Case
from runtime.spec.editing.patches import patched, set_to
from runtime.spec.editing.yaml_splices import with_value
from runtime.spec.explain import name_from
from runtime.spec.reader import Package
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import TEXT, Arguments, Tool, ToolFailed, arguments_schema
from runtime.turn import Turn

PROPOSALS = {
    "set_permission": arguments_schema({"wish": {"enum": list(WISHES)}}, {"only": {"type": "array", "items": TEXT}}),
    "set_budget": arguments_schema({"usd": {"type": "number"}}, {"per": {"enum": list(wording.SPANS)}}),
    "set_harness": arguments_schema({"name": TEXT}),
    "add_instruction": arguments_schema({"text": TEXT}),
    "add_rule": arguments_schema({"text": TEXT}),
    "correct_fact": arguments_schema({"question": TEXT, "answer": TEXT}),
}
LONGEST_QUOTE = 200
CORRECTED = (
    f"The correction is saved in {CORRECTIONS}. Press New test and ask again. A question in other words can still "
    "find the old answer, so replace a document that is out of date on the Overview tab."
)
COMPLAINT = re.compile(r"\A\W*that(?:\Ws| is) wrong(?:[\s,:;!?\u2013\u2014…]|[.-](?!\d))*", re.IGNORECASE)


class ConfirmEach(Policy):
    """A small model misreads, and so can plain code, so nothing proposed counts until the person says yes."""

    async def judge(self, check: Check) -> Verdict:
        match check.call:
            case ToolCall(name="set_permission", arguments=given):
                return Verdict("ask", question(given["wish"], given.get("only", ())))
            case ToolCall(name="set_budget", arguments=given):
                return Verdict("ask", budget_question(given["usd"], given.get("per", "conversation")))
            case ToolCall(name="set_harness", arguments=given):
                return Verdict("ask", f"Run it on the harness {given['name']}? Its tools and limits stay the same.")
            case ToolCall(name="add_instruction" | "add_rule" as name, arguments={"text": text}):
                kind = "rules" if name == "add_rule" else "instructions"
                return Verdict("ask", f"Add “{text}” to its {kind}? They guide it, and enforce nothing.")
            case ToolCall(name="correct_fact", arguments=given):
                where = "Both go into its documents, where everyone who uses it can find them."
                return Verdict("ask", f"Answer “{given['question']}” with “{given['answer']}” from now on? {where}")
        return ALLOW


class Guide:
    def __init__(self, writer: DraftTools) -> None:
        self.writer, self.log = writer, writer.log

    def rules(self) -> list[Rule]:
        return [Rule("confirm", ConfirmEach(), waivable=False)]

    def tools(self) -> list[Tool]:
        return [*self.writer.tools(), *(Tool(name, "", schema, self._apply) for name, schema in PROPOSALS.items())]

    async def run(self, turn: Turn) -> None:
        """The log says which steps are done, so a turn that has waited through a restart goes on from there."""
        if not self._calls():
            await self._propose(turn)
        await turn.gate.run_open_calls()
        if self._done("correct_fact"):
            # Its evals would take minutes, and stay ungraded.
            self.log.say(CORRECTED)
            return
        if not self._calls("add_evals", "run_evals"):
            await self._write_cases(turn)
        if not self._calls("run_evals") and (names := await self._new_cases()):
            self.log.say("Now I run its evals, which takes a few minutes on this model.\n")
            await self._do(turn, "run_evals", {"names": names})
        self.log.say(" ".join(self._report()))

    @property
    def _message(self) -> Message:
        assert self.log.transcript.message
        return self.log.transcript.message

    def _calls(self, *names: str) -> list[ToolCall]:
        calls = (event for event in self.log.events[self._message.seq :] if isinstance(event, ToolCall))
        return [call for call in calls if not names or call.name in names]

    def _done(self, *names: str) -> list[ToolCall]:
        results = (event for event in self.log.events[self._message.seq :] if isinstance(event, ToolResult))
        went_well = {result.id for result in results if not result.is_error}
        return [call for call in self._calls(*names) if call.id in went_well]

    async def _propose(self, turn: Turn) -> None:
        text, spec = self._message.text, await self._spec()
        record = _record_sent_with(self.log.events[: self._message.seq - 1])
        if spec is None and record:
            raise EndTurn("failed", "This model is too small to learn a job from a conversation. Describe the agent.")
        if spec and not record and (harness := wording.harness_in(text)):
            if spec.allowed_harnesses and harness not in map(canonical, spec.allowed_harnesses):
                raise EndTurn("failed", f"This agent may run only on {', '.join(spec.allowed_harnesses)}.")
            await self._do(turn, "set_harness", {"name": harness})
            return
        if spec is None:
            self.log.say("I am writing the agent, which can take a minute or two on this model.\n")
            name, proposal = await propose_agent(turn.meter, text, can_search=bool(turn.host.settings().search))
            questions = [await question_on(turn.meter, passage) for passage in await self._samples(turn)]
            await self._do(turn, "write_agent", {"yaml": await self._first_file(name, text, questions)})
            if questions and not re.search(r"\b(upload|attach)", text, re.IGNORECASE):
                # The files that the description speaks of are its documents, and those need no permission.
                proposal.wishes.pop("may read files", None)
                if set(proposal.wishes) == {"may act without asking"}:
                    proposal.wishes.clear()
        elif record and record.case:
            # It is about a reply, so the person's words are both the test and the remedy.
            words = " ".join(COMPLAINT.sub("", text).split()) or text.strip()
            words = words[:1].upper() + words[1:]
            name = guided_cases.ready([{"name": words[:80].rstrip(".")}], spec)[0]["name"]
            await self._do(turn, "add_reported_case", {"name": name, "expect": [{"type": "llm", "criteria": words}]})
            said, fact = _asked_in(record.case), corrections.fact_in(words)
            if spec.knowledge and spec.allows(SEARCH) and fact and corrections.fits_a_passage(said, fact):
                await self._do(turn, "correct_fact", {"question": said, "answer": fact})
                return
            quoted = said if len(said) <= LONGEST_QUOTE else f"{said[:LONGEST_QUOTE]}…"
            # Without its message, a correction would answer every other one too.
            proposal = Proposal(instruction=f"For a message like “{quoted}”: {words}")
        else:
            proposal = await propose_change(turn.meter, text, can_search=bool(turn.host.settings().search))
        is_new = spec is None
        if (spec := await self._spec()) is None:
            raise EndTurn("failed", "That did not give a valid file. Say it again in other words.")
        if asked := list(_questions(proposal, spec, is_new)):
            self.log.say("Nothing below counts until you allow it.\n")
        for name, arguments in asked:
            self.log.append(ToolCall(id=new_call_id(), name=name, arguments=arguments))

    async def _samples(self, turn: Turn) -> list[str]:
        return await samples_of((await self.writer.draft.load()).documents, turn.host)

    async def _first_file(self, name: str, description: str, questions: Sequence[str]) -> str:
        """A small model garbles facts, so the prompt and the rules keep the person's own words."""
        prompt = (
            f"Your name is {name.strip(' .') or 'Assistant'}. The user described your job like this:\n{description}"
        )
        source = new_file(name_from(name), wording.gist_of(description), prompt + ANSWERING * bool(questions))
        if questions:
            source = with_value(source, "suggestions", [{"title": each, "prompt": each} for each in questions])
        if (spec := (await self.writer.draft.read(source)).spec) is None:
            return source
        rules = tuple(rule for rule in wording.rules_in(description) if len(rule) < LONGEST_RULE)
        return rewrite(source, spec, replace(choices_of(spec), rules=rules))

    async def _write_cases(self, turn: Turn) -> None:
        if (spec := await self._spec()) is None:
            return
        if self._done("write_agent"):
            cases = await guided_cases.first_cases(spec, self._message.text, turn.meter, await self._samples(turn))
        else:
            rules = [call.arguments["text"] for call in self._done("add_rule")]
            cases = guided_cases.ready(await guided_cases.cases_for(rules, spec, turn.meter), spec)
        if cases:
            # The person may have edited the file while the questions waited. Adding cases takes nothing from that.
            self.writer.seen = (await self.writer.draft.load()).version
            await self._do(turn, "add_evals", {"yaml": json.dumps(cases, ensure_ascii=False)})

    async def _new_cases(self) -> list[str]:
        """Those just added, and as many of the latest others as keep the run short."""
        spec = await self._spec() if self._done("add_evals", "add_reported_case") else None
        return [case.name for case in spec.evals if not case.disabled][-guided_cases.MOST :] if spec else []

    def _report(self) -> Iterator[str]:
        """How the evals went is for the builder's closing notice to say, from the stored results."""
        if not any(isinstance(event, DraftSaved) for event in self.log.events[self._message.seq :]):
            yield "Nothing changed. Ask for one change at a time, or use the form on the Overview tab."
        else:
            yield "The agent is saved, and its card shows what it can do. Say hello to try it."
        if wording.names_a_server(self._message.text):
            yield "With this model I cannot connect an MCP server. Add it yourself, on the Overview tab."
        if self._done("write_agent"):
            untested = guided_cases.limits_among(wording.rules_in(self._message.text))[guided_cases.MOST :]
            yield from (f"“{rule}” has no eval yet." for rule in untested)
        if self._calls("run_evals"):
            yield "This model is too small to judge a reply, so read each ungraded one on the Evals tab."
            if not self._done("run_evals"):
                yield "It cannot repair a failure either. Tell me in one sentence what the agent should do instead."

    async def _do(self, turn: Turn, name: str, arguments: Arguments) -> None:
        self.log.append(ToolCall(id=new_call_id(), name=name, arguments=arguments))
        await turn.gate.run_open_calls()

    async def _spec(self) -> AgentSpec | None:
        return (await self.writer.draft.read((await self.writer.draft.load()).source)).spec

    async def _apply(self, call: ToolCall) -> str:
        async with self.writer.in_order:
            current = await self.writer.draft.load()
            spec = (await self.writer.draft.read(current.source)).spec
            if spec is None:
                raise ToolFailed("The file has errors. Mend them on the YAML tab first.")
            try:
                return await self.writer.save(current, self._text_after(call, current.source, spec), confirmed=True)
            except CannotRewrite as error:
                self.log.append(Notice(text=str(error)))
                raise ToolFailed(str(error)) from error

    def _text_after(self, call: ToolCall, source: str, spec: AgentSpec) -> str:
        given, now = call.arguments, choices_of(spec)
        match call.name:
            case "set_permission":
                return with_wish(source, spec, given["wish"], given.get("only", ()), self._may_act_unasked())
            case "set_budget":
                return with_budget(source, spec, given["usd"], given.get("per", "conversation"))
            case "set_harness":
                return patched(Package(source=source), ("executor", "harness"), set_to(given["name"])).source
            case "correct_fact":
                return corrections.with_fact(source, spec, given["question"], given["answer"])
            case "add_rule":
                return rewrite(source, spec, replace(now, rules=(*now.rules, given["text"])))
        return rewrite(source, spec, replace(now, prompt=f"{now.prompt}\n{given['text']}"))

    def _may_act_unasked(self) -> bool:
        tree = self.log.transcript.tree
        return any(
            approval.arguments == {"wish": "may act without asking"}
            and approval.id in tree.answers
            and tree.answers[approval.id].allow
            for approval in tree.approvals.values()
        )


def _record_sent_with(before: Sequence[Event]) -> Context | None:
    """The exchange or the conversation that came with the message that follows these events."""
    marks = (e for e in reversed(before) if isinstance(e, Message) or (isinstance(e, Context) and e.version is None))
    return mark if isinstance(mark := next(marks, None), Context) else None


def _asked_in(case: Case) -> str:
    return " ".join((case.get("input") or case["messages"][-1]["content"]).split())


def _questions(proposal: Proposal, spec: AgentSpec, is_new: bool) -> Iterator[tuple[str, Arguments]]:
    """What to put to the person: only what would change the agent."""
    now = choices_of(spec)
    for wish, only in proposal.wishes.items():
        has_it = now.writes if wish == "may write files" and not only else choices_with(wish, only, now) == now
        if is_new or not has_it:
            yield "set_permission", {"wish": wish} | ({"only": only} if only else {})
    for span, usd in proposal.budgets.items():
        if set(caps_of(spec, span).values()) != {usd}:
            yield "set_budget", {"usd": usd, "per": span}
    yield from (("add_rule", {"text": rule}) for rule in proposal.rules if rule not in now.rules)
    if proposal.instruction:
        yield "add_instruction", {"text": proposal.instruction}
