"""What a conversation's searches have found, which is all that its replies can cite."""

from collections.abc import Iterable
from dataclasses import dataclass

from runtime.events import Event, ToolCall, unwrapped
from runtime.knowledge.citations import SEARCH, Passage, retrieved
from runtime.spec.editing.knowledge_edits import FOLDER


@dataclass(frozen=True)
class Found:
    passage: Passage
    anchor: str
    """The id of the element that shows it, in the row of its search."""
    seq: int

    @property
    def label(self) -> str:
        return self.passage.label.removeprefix(FOLDER)


class Passages:
    def __init__(self, chat: str) -> None:
        self._chat = chat
        self._searches: dict[str, ToolCall] = {}
        self._first: dict[str, Found] = {}
        self.by_call: dict[str, list[Found]] = {}

    def note(self, events: Iterable[Event]) -> None:
        for event in map(unwrapped, events):
            if event.kind == "tool_call" and event.name == SEARCH:
                self._searches[event.id] = event
            elif event.kind == "tool_result" and event.id in self._searches:
                passages = retrieved([self._searches[event.id], event]).values()
                found = [Found(each, f"{self._chat}-{event.seq}-{at}", event.seq) for at, each in enumerate(passages)]
                self.by_call[event.id] = found
                for each in found:
                    self._first.setdefault(each.passage.id, each)

    def at(self, seq: int) -> list[Found]:
        """Those of the search whose result is that event."""
        return [each for found in self.by_call.values() for each in found if each.seq == seq]

    def before(self, seq: int) -> "Sources":
        return Sources(self._first, seq)


class Sources:
    """Numbers one reply's sources in the order in which it cites them."""

    def __init__(self, found: dict[str, Found], before: int) -> None:
        self._found, self._before = found, before
        self.cited: list[Found] = []

    def cite(self, passage_id: str) -> tuple[int, Found] | None:
        if (found := self._found.get(passage_id)) is None or found.seq >= self._before:
            return None
        if found not in self.cited:
            self.cited.append(found)
        return self.cited.index(found) + 1, found
