"""Turns what a harness asks of a model into a request for the meter.

A harness never holds the prompt or a message, only a word that stands for each. So `/command`, `@file` and `!shell`
mean nothing to it. Nor does it hold what was said before it started: that comes from the log.
"""

import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest

from runtime.entries import HistoryEntry
from runtime.events import EndTurn, ToolCall
from runtime.harnesses.bridge import bridge_name
from runtime.harnesses.door import Post
from runtime.harnesses.wires import SHAPES, TOOL_FIELDS, only_offered, settle, with_settings, without_images
from runtime.models.abilities import REASONS_FIRST, always_reasons, chat_refuses_tools
from runtime.models.calls import Json, Relayed, Request, Wire
from runtime.models.model import Model
from runtime.models.provider import WIRES
from runtime.transcript import Transcript

WORD = re.compile(r"greenroom[0-9a-f]{24}")


class Unusable(Exception):
    """The harness's request cannot be passed on."""


class Gateway:
    def __init__(self, wire: Wire, prefix: str, model: Model, first: Request) -> None:
        if wire == "chat" and first.tools and chat_refuses_tools(model.id, first.effort) and always_reasons(model.id):
            cause = (
                f"The model {model.name} takes tools only on OpenAI's Responses API, which this harness does not speak."
            )
            raise EndTurn("failed", f'{cause} Use the harness "api" or "codex", or another model.')
        self.wire, self.shape, self.model, self.prefix = wire, SHAPES[wire], model, prefix
        self.tools = {prefix + bridge_name(tool.name): tool for tool in first.tools}
        self.own_names = {name: tool.name for name, tool in self.tools.items()}
        self._texts: dict[str, str] = {}
        self.prompt_word = self.word_for(first.system)
        *earlier, last = first.transcript.history
        # After tool results there is nothing to say, and the message that started the harness is left out.
        # So is one with images, for which no word can stand: it comes from the log.
        self._opens_with_message = last.role == "user" and not last.has_images
        self.first_word = self.word_for(last.text)
        self._earlier = earlier if self._opens_with_message else [*earlier, last]
        self._spliced: list[Json] | None = None
        self._sizes: list[int] = []
        """Of each item in the history that was last passed on."""

    def word_for(self, text: str) -> str:
        self._texts[word := f"greenroom{secrets.token_hex(12)}"] = json.dumps(text, ensure_ascii=False)[1:-1]
        return word

    def wants(self, post: Post) -> bool:
        """Anything else, such as a request for a title, is the harness's own affair and is not paid for."""
        return post.path == self.shape.path and all(
            w.encode() in post.body for w in (self.prompt_word, self.first_word)
        )

    def relayed(self, post: Post, plain: Request) -> Request:
        continues = self._spliced is not None
        try:
            fields = self._fields(json.loads(post.body), plain)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Unusable("its request to the model cannot be read") from error
        size, history = self._settled_size(fields), fields[self.shape.history]
        before, self._sizes = self._sizes, [self._settled_size(item) for item in history]
        dropped = sum(max(0, was - now) for was, now in zip_longest(before, self._sizes, fillvalue=0))

        def body(request: Request) -> bytes:
            settings = self._ours(replace(request, transcript=Transcript.of("."), tools=()))
            words = (self.shape.history, "system", "instructions")
            settings = {key: value for key, value in settings.items() if key not in words}
            if self.wire == "chat" and request.tools and chat_refuses_tools(self.model.id, request.effort):
                settings["reasoning_effort"] = "none"
            if not request.takes_images:
                settings[self.shape.history] = list(map(without_images, history))
            return self._filled(with_settings(fields, settings))

        headers = {name: value for name, value in post.headers.items() if name == "anthropic-beta" and value.isascii()}
        return replace(plain, relayed=Relayed(self.wire, body, headers, size, continues, dropped))

    def _settled_size(self, value: Json) -> int:
        return -settle(value) + len(self._filled(value))

    def _fields(self, sent: Json, plain: Request) -> Json:
        if not sent.get("stream"):
            raise Unusable("it does not ask for a stream")
        found: dict[str, str] = {}
        fields = {key: sent[key] for key in (*self.shape.passed, *TOOL_FIELDS) if sent.get(key) is not None}
        if not REASONS_FIRST.search(self.model.id):
            # Codex asks every model for its encrypted reasoning, even one that has none to give.
            fields.pop("include", None)
        fields["tools"] = only_offered(fields.get("tools", []), self.tools, found)
        history = [
            item | {"tools": only_offered(item["tools"], self.tools, found)} if "tools" in item else item
            for item in sent[self.shape.history]
        ]
        if missing := [own for name, own in self.own_names.items() if name not in found]:
            raise Unusable(f"it does not offer the tool {missing[0]}")
        if self._spliced is None:
            self._spliced = self._history(plain, found)
        place = [self.first_word in json.dumps(item) for item in history].index(True)
        history[place : place + (not self._opens_with_message)] = self._spliced
        unused = TOOL_FIELDS if not found else () if fields["tools"] else ("tools",)
        return {key: value for key, value in fields.items() if key not in unused} | {self.shape.history: history}

    def _history(self, plain: Request, spaces: Mapping[str, str]) -> list[Json]:
        def renamed(call: ToolCall) -> ToolCall:
            name = self.prefix + bridge_name(call.name)
            space = {"namespace": spaces[name]} if spaces.get(name) else {}
            return call.model_copy(update={"name": name, "provider_data": call.provider_data | space})

        if not self._earlier:
            return []
        entries = [
            HistoryEntry(e.role, [renamed(p) if isinstance(p, ToolCall) else p for p in e.parts]) for e in self._earlier
        ]
        # A request may have four marks for the cache, and the harness places its own.
        unmarked = replace(plain, transcript=Transcript(history=entries), cache_history=False)
        items = self._ours(unmarked)[self.shape.history]
        return [item for item in items if item.get("role") not in ("system", "developer")]

    def _ours(self, request: Request) -> Json:
        body: Json = WIRES[self.wire].body(self.model.id, request, self.model.provider.base_url)
        return body

    def _filled(self, fields: Json) -> bytes:
        text = json.dumps(fields, separators=(",", ":"), ensure_ascii=False)
        return WORD.sub(lambda found: self._texts.get(found[0], found[0]), text).encode(errors="replace")
