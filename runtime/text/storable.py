"""Text and JSON from a model, a tool or a harness, made fit for the log."""

from collections.abc import Callable
from typing import Any


def storable(text: str) -> str:
    """JSON can spell half of a character, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def is_shallow(value: object, depth: int) -> bool:
    """An event that is nested too deep could be stored, and not read back."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth >= 0 and all(is_shallow(item, depth - 1) for item in inner)


def with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON with every text changed, keys too."""
    match value:
        case dict():
            return {with_each_text(key, change): with_each_text(inner, change) for key, inner in value.items()}
        case list():
            return [with_each_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
