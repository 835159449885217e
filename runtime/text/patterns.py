"""Patterns that someone else wrote, matched in linear time."""

import json
from collections.abc import Iterable
from functools import lru_cache

import pydantic_core


@lru_cache(maxsize=64)
def matcher(pattern: str) -> pydantic_core.SchemaValidator | None:
    """For a regular expression. None if it is wrong, or needs backtracking, as a look-ahead does."""
    try:
        return pydantic_core.SchemaValidator(pydantic_core.core_schema.str_schema(pattern=pattern))
    except pydantic_core.SchemaError:
        return None


def is_like(text: str, pattern: str) -> bool:
    """Only `*` is special, so that a command or a JSON text can stand as its own pattern."""
    first, *middle = pattern.split("*")
    if not middle:
        return text == pattern
    last, position = middle.pop(), len(first)
    for piece in middle:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.startswith(first) and text.endswith(last) and position <= len(text) - len(last)


def is_among(names: Iterable[str], pattern: str) -> bool:
    return any(is_like(name, pattern) for name in names)


def includes(actual: object, wanted: object) -> bool:
    """Whether JSON has all that is wanted. A map may have more keys, and 17 is as good as "17"."""
    match wanted, actual:
        case dict(), dict():
            return all(key in actual and includes(actual[key], value) for key, value in wanted.items())
        case list(), list():
            return len(actual) == len(wanted) and all(map(includes, actual, wanted))
        case str(), str():
            return is_like(actual, wanted)
        case str(), _:
            return is_like(json.dumps(actual, ensure_ascii=False), wanted)
        case int() | float(), str():
            return actual == json.dumps(wanted)
    return actual == wanted and isinstance(actual, bool) == isinstance(wanted, bool)
