"""The builder's tools. The server checks every write, whatever the model claims."""

import asyncio

from authoring.builder.draft import Draft, Saved, Stale, shown, version_seen
from authoring.builder.trial import try_out
from runtime.changes import diff
from runtime.events import DraftSaved, EndTurn, ToolCall
from runtime.host import Host
from runtime.log import Log
from runtime.spec.card import card_text
from runtime.spec.problems import did_you_mean
from runtime.spec.reader import Reading
from runtime.spec.reference import field_rows, policy_rows
from runtime.spec.yaml_text import YamlError, comments
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

MOST_FAILED_WRITES = 4


class DraftTools:
    def __init__(self, draft: Draft, log: Log, host: Host) -> None:
        self.draft, self.log, self.host = draft, log, host
        self.seen = self._shown = version_seen(log)
        self.failed_writes = 0
        self.in_order = asyncio.Lock()
        self._own_versions: set[int] = set()

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "write_agent",
                "Check the whole agent file and save it as the draft.",
                arguments_schema({"yaml": TEXT}),
                self.write,
            ),
            Tool(
                "edit_agent",
                "Replace old, which must occur exactly once in the draft, with new. Then check and save the draft.",
                arguments_schema({"old": TEXT, "new": TEXT}),
                self.edit,
            ),
            Tool(
                "try_agent",
                "Send one message to the draft and get what it did. It has an empty workspace, no network or "
                "secrets, and anything that needs approval is refused.",
                arguments_schema({"message": {"type": "string", "pattern": r"\S"}}),
                self.try_agent,
            ),
            Tool(
                "look_up",
                "Get the full reference for top-level fields, such as tools, and for built-in policies.",
                arguments_schema({"names": {"type": "array", "items": TEXT, "maxItems": 10}}),
                _look_up,
            ),
        ]

    async def write(self, call: ToolCall) -> str:
        async with self.in_order:
            current, source = await self.draft.load(), call.arguments["yaml"]
            if current.version != self.seen:
                raise self._conflict(current)
            if current.version not in self._own_versions and (lost := _lost_comments(current.source, source)):
                raise self._failure(f'Not saved: it would lose the comment "{lost}". Use edit_agent.')
            return await self.save(current, source)

    async def edit(self, call: ToolCall) -> str:
        async with self.in_order:
            current, old, new = await self.draft.load(), call.arguments["old"], call.arguments["new"]
            if not current.version:
                raise self._failure("There is no draft yet. Use write_agent.")
            if current.version != self.seen:
                raise self._conflict(current)
            if "\r\n" in current.source:
                old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
            if (count := current.source.count(old)) != 1:
                raise self._failure(f"Not saved: old must occur once, and occurs {count} times. {shown(current)}")
            return await self.save(current, current.source.replace(old, new))

    async def try_agent(self, call: ToolCall) -> str:
        async with self.in_order:
            current = await self.draft.load()
        if not current.version:
            raise ToolFailed("There is no draft to try yet.")
        reading = await self.draft.read(current.source)
        if reading.spec is None or reading.blocking:
            raise ToolFailed(f"The draft cannot run here yet:\n{_listed(reading)}")
        if objection := await self.draft.objection(current.version, reading.spec):
            raise ToolFailed(f"The draft cannot be tried yet. {objection}")
        return await try_out(reading.spec, call.arguments["message"], self.log, self.host)

    async def save(self, current: Saved, source: str) -> str:
        reading = await self.draft.read(source)
        if reading.spec is None:
            raise self._failure(f"Not saved. Mend these and write again:\n{_listed(reading)}")
        try:
            self.seen = await self.draft.save(source, current.version)
        except Stale:
            raise self._conflict(await self.draft.load()) from None
        self.failed_writes = 0
        if self.seen != current.version:
            self.log.append(DraftSaved(version=self.seen, diff=diff(current.source, source)))
            if not current.version or current.version in self._own_versions:
                self._own_versions.add(self.seen)
        return f"Saved as version {self.seen}. Its permission card:\n{card_text(reading.spec)}\n{_listed(reading)}"

    def _conflict(self, current: Saved) -> ToolFailed:
        self._shown = current.version
        message = "Not saved: the person edited the file meanwhile. Keep their edit, and redo your change on it."
        return self._failure(f"{message} {shown(current)}")

    def _failure(self, message: str) -> ToolFailed:
        self.failed_writes += 1
        return ToolFailed(message)

    def end_round(self) -> None:
        """The model now reads its results, and so knows a file that a conflict has shown it."""
        self.seen = max(self.seen, self._shown)
        if self.failed_writes >= MOST_FAILED_WRITES:
            reason = (
                f"The builder could not write a valid file in {MOST_FAILED_WRITES} tries, so the draft is as it was. "
                "Describe the change in other words, or make it by hand."
            )
            raise EndTurn("failed", reason)


async def _look_up(call: ToolCall) -> str:
    entries = {name: "\n".join(rows) for name, rows in field_rows().items()} | policy_rows()
    return "\n".join(
        entries.get(name) or f'"{name}" is unknown. {did_you_mean(name, entries)}' for name in call.arguments["names"]
    )


def _listed(reading: Reading) -> str:
    return "\n".join(
        f"line {p.line}, {p.severity}: {p.path + ': ' if p.path else ''}{p.message}" for p in reading.problems
    )


def _lost_comments(before: str, after: str) -> str | None:
    try:
        kept = set(comments(after))
        return next((comment for comment in comments(before) if comment not in kept), None)
    except YamlError:
        return None  # The reader will say what is wrong.
