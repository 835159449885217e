"""A conversation as Markdown."""

import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote

from django.http import HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from authoring.conversations import transfers
from authoring.conversations.feed import Item, cited_in, joined
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events, one_line
from runtime import events
from runtime.attachments.stored import StoredAttachment
from runtime.knowledge.citations import SEARCH, passages_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


def download(conversation: Conversation, with_files: bool = False) -> HttpResponseBase:
    name = slugify(conversation.name, allow_unicode=True) or "conversation"
    if with_files:
        return transfers.download(_zipped(conversation), f"{name}.zip")
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.md")}
    return HttpResponse(as_markdown(conversation), content_type="text/markdown; charset=utf-8", headers=headers)


def _zipped(conversation: Conversation) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("conversation.md", as_markdown(conversation))
        for stored in StoredAttachment.all_in(conversation.results):
            if stored.sent_mark.exists() and (attachment := stored.attachment()):
                archive.write(stored.file, _path_of(attachment))
    file.seek(0)
    return file


def _path_of(attachment: events.Attachment) -> str:
    return f"attachments/{attachment.id}/{attachment.name}"


def as_markdown(conversation: Conversation) -> str:
    version = conversation.version
    about = f"{version.name}, version {version.number}" if version else "The builder"
    blocks = [f"# {_plain(conversation.name)}", f"{_plain(about)}. Begun on {conversation.created:%Y-%m-%d}."]
    items = joined(load_events(conversation.id))
    writer = Writer(conversation.person.name, version.name if version else "The builder", cited_in(items))
    # After Resume, a call's second result replaces its first.
    results = {item.event.id: item for item in items if isinstance(item.event, events.ToolResult)}
    for item in items:
        if not isinstance(item.event, events.ToolResult) or results[item.event.id] is item:
            blocks += writer.blocks(item)
    return "\n\n".join(blocks) + "\n"


class Writer:
    def __init__(self, person: str, agent: str, cited: set[str]) -> None:
        self._person, self._agents = person, {"": agent}
        self._speaker, self._cited = "", cited
        self._subjects: dict[str, str] = {}

    def blocks(self, item: Item) -> Iterator[str]:
        event = item.event
        match event:
            case events.Message() if item.session or event.timer:
                yield from self._turn_to(item.session)
                yield from ("**Woken by a timer**" if event.timer else "**Task**", _fenced(event.text))
            case events.Message():
                self._speaker = ""
                yield f"## {_plain(self._person)}"
                yield from (f"**Attached:** [{_plain(a.name)}]({quote(_path_of(a))})" for a in event.attachments)
                yield from [_contained(event.text)] if event.text.strip() else []
            case events.Text():
                yield from (*self._turn_to(item.session), _contained(event.text))
            case events.ToolCall():
                self._subjects[event.id] = _plain(event.name)
                yield from self._turn_to(item.session)
                yield from (f"**Tool call:** {_plain(event.name)}", _json(event.arguments))
            case events.ToolResult() if self._subjects[event.id] == SEARCH and (
                found := list(passages_in(event.output))
            ):
                yield from self._turn_to(item.session)
                cited = [each for each in found if each.id in self._cited]
                yield f"**Passages found:** {len(found)}. **Cited:** {len(cited)}."
                yield from (_fenced(f"[{each.id}] {each.label}\n{each.text}") for each in cited)
            case events.ToolResult():
                outcome = "Refused" if event.refused else "Failed" if event.is_error else "Result"
                yield from self._turn_to(item.session)
                yield from (f"**{outcome}:** {self._subjects[event.id]}", _fenced(event.output))
                yield from ("*An image is left out.*" for _ in event.images)
            case events.ApprovalRequested():
                self._subjects[event.id] = _plain(event.tool or event.reason)
                yield f"**Approval asked:** {_plain(event.reason)}"
                yield from [_json(event.arguments)] if event.arguments else []
            case events.ApprovalAnswered():
                answer = "Expired" if event.expired else "Allowed" if event.allow else "Not allowed"
                yield f"**{answer}{' from now on' * event.for_conversation}:** {self._subjects[event.id]}"
            case events.SessionOpened():
                self._agents[event.session] = f"{event.agent} (sub-agent)" if event.agent else "In the background"
            case events.HandedOver():
                self._agents[item.session] = event.agent
            case events.Started():
                yield from ("**Parameters**", _json(event.params))
            case events.DraftSaved():
                yield from (f"**Saved version {event.version}**", _fenced(event.diff, "diff"))
            case events.PolicyAdded():
                yield f"**Limit added:** {_plain(event.summary)}"
            case events.Notice():
                yield f"**Notice:** {_plain(event.text)}"
            case events.TurnEnded() if event.status != "done":
                yield f"**The turn ended:** {_plain(event.reason)}"

    def _turn_to(self, session: str) -> Iterator[str]:
        heading = f"{'###' if session else '##'} {_plain(self._agents[session])}"
        if heading != self._speaker:
            self._speaker = heading
            yield heading


def _plain(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>&#~|]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def _fenced(text: str, language: str = "") -> str:
    """The fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"


def _json(value: dict[str, Any]) -> str:
    return _fenced(json.dumps(value, indent=2, ensure_ascii=False), "json")


def _contained(text: str) -> str:
    """As it was written, unless it would swallow what follows, or have a viewer load or run something."""
    *blocks, last = _parser().parse(f"{text}\n\n---")
    tokens = (each for block in blocks for each in (block, *(block.children or ())))
    return text.strip("\n") if last.type == "hr" and not any(map(_may_load, tokens)) else _fenced(text)


def _may_load(token: "Token") -> bool:
    # Another message may define what `![name]` refers to, and the parser skips whatever is nested too deeply.
    unresolved = token.type == "text" and "![" in token.content
    too_deep = token.level >= _parser().options["maxNesting"] - 2
    return unresolved or too_deep or token.type in ("html_block", "html_inline", "image")


@cache
def _parser() -> "MarkdownIt":
    """Unlike the page's, it knows HTML, as the viewer of a file may."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
