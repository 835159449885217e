"""A request's history in a provider's format."""

from collections.abc import Callable, Iterable

from runtime.entries import HistoryEntry
from runtime.models.calls import Json, Request
from runtime.models.images import with_recent_images


def written(request: Request, write: Callable[[HistoryEntry], Iterable[Json]]) -> list[Json]:
    """Later requests share its items, so change only copies of them."""
    items: list[Json] = []
    for entry in with_recent_images(request):
        if write not in entry.written and not entry.has_files:
            entry.written[write] = list(write(entry))
        items += entry.written.get(write) or write(entry)
    return items
