"""The builder's writes. The server checks each one, whatever the model claims."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from authoring.builder.draft import Draft, Saved, Stale, shown, version_seen
from authoring.builder.guard import concerns
from authoring.builder.looking import unknown_servers
from runtime.events import Context, DraftSaved, EndTurn, Notice, ToolCall
from runtime.log import Log
from runtime.policies.verdict import ALLOW, Check, Policy, Rule, Verdict
from runtime.spec import yaml_text
from runtime.spec.card import card_text
from runtime.spec.editing.edits import CannotRewrite
from runtime.spec.editing.eval_edits import append_cases
from runtime.spec.editing.knowledge_edits import with_knowledge
from runtime.spec.reader import Reading
from runtime.text.changes import diff
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

MOST_FAILED_WRITES = 4
LONGEST_DIFF = 4000
KEPT = "Only the person removes documents, on the Overview tab, so this was added:"
DECLARED = {
    "write_agent": ("Check the whole agent file and save it as the draft.", {"yaml": TEXT}),
    "edit_agent": (
        "Replace old, which must occur exactly once in the draft, with new. Then check and save the draft.",
        {"old": TEXT, "new": TEXT},
    ),
    "add_evals": ("Add a YAML list of cases to the draft's evals.", {"yaml": TEXT}),
    "add_reported_case": (
        "Add the exchange that the person said was wrong as a case, with what a right reply must meet.",
        {"name": TEXT, "expect": {"type": "array", "items": {"type": "object"}, "minItems": 1}},
    ),
}


class DraftTools:
    def __init__(self, draft: Draft, log: Log, may_opt_out: bool) -> None:
        self._card_text = partial(card_text, may_opt_out=may_opt_out)
        self.draft, self.log = draft, log
        self.seen = self._shown = version_seen(log)
        self.failed_writes = 0
        self.in_order = asyncio.Lock()
        self._own_versions: set[int] = set()

    def tools(self) -> list[Tool]:
        return [
            Tool(name, description, arguments_schema(arguments), self._write, ordered=True)
            for name, (description, arguments) in DECLARED.items()
        ]

    def rules(self) -> list[Rule]:
        return [Rule("the person decides", AskFirst(verdict_on=self.verdict_on), waivable=False)]

    async def verdict_on(self, call: ToolCall) -> Verdict:
        current = await self.draft.load()
        try:
            source = self._text_after(call, current)
        except ToolFailed:
            return ALLOW  # The call itself will fail, and say why.
        raised = await self._concerns(current, await self.draft.read(source))
        return Verdict("ask", " ".join(raised), diff=diff(current.source, source)) if raised else ALLOW

    async def save(self, current: Saved, source: str, confirmed: bool = False) -> str:
        """`confirmed` is for a change that the person has just allowed."""
        before, reading = await self.draft.read(current.source), await self.draft.read(source)
        if reading.spec is None:
            raise self._failure(f"Not saved. Mend these and write again:\n{listed(reading)}")
        try:
            self.seen = await self.draft.save(source, current.version, confirmed)
        except Stale:
            raise self._conflict(await self.draft.load()) from None
        self.failed_writes = 0
        if self.seen != current.version:
            self.log.append(DraftSaved(version=self.seen, diff=diff(current.source, source)))
            if not current.version or current.version in self._own_versions:
                self._own_versions.add(self.seen)
        doubts = list(unknown_servers(before.spec, reading.spec, self.log))
        for doubt in doubts:
            self.log.append(Notice(text=doubt))
        same = before.spec and self._card_text(before.spec) == self._card_text(reading.spec)
        card = "Its permissions are as before." if same else f"Its permission card:\n{self._card_text(reading.spec)}"
        return "\n".join([f"Saved as version {self.seen}. {card}", listed(reading), *doubts])

    def end_round(self) -> None:
        """The model now reads its results, and so knows a file that a conflict has shown it."""
        self.seen = max(self.seen, self._shown)
        if self.failed_writes >= MOST_FAILED_WRITES:
            reason = (
                f"The builder could not write a valid file in {MOST_FAILED_WRITES} tries, so the draft is as it was. "
                "Describe the change in other words, or make it by hand."
            )
            raise EndTurn("failed", reason)

    async def _write(self, call: ToolCall) -> str:
        async with self.in_order:
            current = await self.draft.load()
            if current.version != self.seen:
                raise self._conflict(current)
            try:
                written, source = self._as_written(call, current), self._text_after(call, current)
            except ToolFailed as failure:
                raise self._failure(str(failure)) from None
            # The gate judged this call on the draft as it then was, and an earlier call may have changed that.
            asked = self.log.transcript.approval_for(call.id)
            raised = await self._concerns(current, await self.draft.read(source))
            if unasked := [concern for concern in raised if asked is None or concern not in asked.reason]:
                raise self._failure(f"Not saved: the person must be asked. Make this call again, alone. {unasked[0]}")
            saved = await self.save(current, source, confirmed=bool(raised) and current.published)
        # Cases are laid out anew, and a later edit must quote them exactly.
        if call.name.startswith("add_"):
            return f"{saved}\n{diff(current.source, source)[:LONGEST_DIFF]}"
        return f"{saved}\n{KEPT}\n{diff(written, source)}" if written != source else saved

    async def _concerns(self, current: Saved, after: Reading) -> list[str]:
        if after.spec is None or not current.version:
            return []
        return concerns(await self.draft.read(current.source), after.spec, current.published)

    def _text_after(self, call: ToolCall, current: Saved) -> str:
        """Documents are the person's to remove, so no write loses them."""
        source = self._as_written(call, current)
        try:
            return with_knowledge(source, current.knowledge, current.may_search) if current.knowledge else source
        except CannotRewrite as error:
            raise ToolFailed(f"Not saved. {error}") from error

    def _as_written(self, call: ToolCall, current: Saved) -> str:
        if call.name == "write_agent":
            source: str = call.arguments["yaml"]
            if current.version not in self._own_versions and (lost := _lost_comment(current.source, source)):
                raise ToolFailed(f'Not saved: it would lose the comment "{lost}". Use edit_agent.')
            return source
        if not current.version:
            raise ToolFailed("There is no draft yet. Use write_agent.")
        if call.name == "edit_agent":
            return _replaced(current, call.arguments["old"], call.arguments["new"])
        try:
            cases = _cases_in(call.arguments["yaml"]) if call.name == "add_evals" else [self._reported(call)]
            return append_cases(current.source, cases)
        except (CannotRewrite, yaml_text.YamlError) as error:
            raise ToolFailed(f"Not saved. {error}") from error

    def _reported(self, call: ToolCall) -> dict[str, Any]:
        cases = (event.case for event in reversed(self.log.events) if isinstance(event, Context) and event.case)
        if (case := next(cases, None)) is None:
            raise ToolFailed("The person has reported no exchange. Use add_evals.")
        # The expectations stand before the stubs, which can be long.
        said: dict[str, Any] = {key: case[key] for key in ("input", "messages") if key in case}
        return {"name": call.arguments["name"], **said, "expect": call.arguments["expect"]} | case

    def _conflict(self, current: Saved) -> ToolFailed:
        self._shown = current.version
        message = "Not saved: the person edited the file meanwhile. Keep their edit, and redo your change on it."
        return self._failure(f"{message} {shown(current)}")

    def _failure(self, message: str) -> ToolFailed:
        self.failed_writes += 1
        return ToolFailed(message)


class AskFirst(Policy):
    verdict_on: Callable[[ToolCall], Awaitable[Verdict]]

    async def judge(self, check: Check) -> Verdict:
        return await self.verdict_on(check.call) if check.call and check.call.name in DECLARED else ALLOW


def listed(reading: Reading) -> str:
    return "\n".join(
        f"line {p.line}, {p.severity}: {p.path + ': ' if p.path else ''}{p.message}" for p in reading.problems
    )


def _replaced(current: Saved, old: str, new: str) -> str:
    if "\r\n" in current.source:
        old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
    if (count := current.source.count(old)) != 1:
        raise ToolFailed(f"Not saved: old must occur once, and occurs {count} times. {shown(current)}")
    return current.source.replace(old, new)


def _cases_in(text: str) -> list[dict[str, Any]]:
    data = yaml_text.parse(text).data
    cases = data.get("evals", [data]) if isinstance(data, dict) else data
    if not (isinstance(cases, list) and cases and all(isinstance(case, dict) for case in cases)):
        raise ToolFailed("Not saved. Give a YAML list of cases, each with a name, an input and expect.")
    return cases


def _lost_comment(before: str, after: str) -> str | None:
    try:
        kept = set(yaml_text.comments(after))
        return next((comment for comment in yaml_text.comments(before) if comment not in kept), None)
    except yaml_text.YamlError:
        return None  # The reader will say what is wrong.
