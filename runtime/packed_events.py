"""A log's events in memory. Most are a few words of a reply, which as an object take twenty times their size."""

from array import array
from collections.abc import Iterator, Sequence
from typing import overload

from runtime.events import Event, Text

NEWEST_UNPACKED = 8
"""These are about to be stored and sent."""


class PackedEvents(Sequence[Event]):
    """It only grows, so another thread may read what it has."""

    def __init__(self) -> None:
        self._events: list[Event | None] = []
        self._text, self._ends, self._times = bytearray(), array("Q", [0]), array("d")

    def append(self, event: Event) -> None:
        self._events.append(event)
        if len(self._events) > NEWEST_UNPACKED:
            self._pack(len(self._times))

    def without_pieces(self, count: int) -> Iterator[Event]:
        """Among the first `count`. It is quick, since it unpacks nothing."""
        return (event for event in self._events[:count] if event and event.kind != "text")

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[Event]:
        return map(self._unpacked, range(len(self._events)))

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        places = range(len(self._events))[index]
        return self._unpacked(places) if isinstance(places, int) else list(map(self._unpacked, places))

    def _pack(self, place: int) -> None:
        event = self._events[place]
        piece = event if event and event.kind == "text" else None
        self._text += piece.text.encode() if piece else b""
        self._ends.append(len(self._text))
        self._times.append(piece.at if piece else 0)
        if piece:
            self._events[place] = None

    def _unpacked(self, place: int) -> Event:
        if event := self._events[place]:
            return event
        text = self._text[self._ends[place] : self._ends[place + 1]].decode()
        return Text(seq=place + 1, at=self._times[place], text=text)
