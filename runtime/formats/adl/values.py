"""Kinds of value that several parts of an ADL file have."""

import re
from collections.abc import Collection
from typing import Any

from runtime.spec.problems import did_you_mean
from runtime.spec.translation import Origin, Section


def text(section: Section, key: str) -> str:
    section.get(key, str, int, float, bool)
    value = as_written(section, key)
    return value.strip() if isinstance(value, str) else ""


def as_written(section: Section, key: str) -> Any:
    """Where nui wants text, 1.50 and 007 keep their spelling."""
    return _spelt(section.get(key), section.origin.at(key))


def _spelt(value: object, origin: Origin) -> object:
    if isinstance(value, dict):
        return {key: _spelt(inner, origin.at(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [_spelt(inner, origin.at(index)) for index, inner in enumerate(value)]
    return origin.document.spellings.get(origin.location, str(value)) if isinstance(value, int | float) else value


def choice(section: Section, key: str, choices: Collection[str]) -> str | None:
    value: str | None = section.get(key, str)
    if value and value not in choices:
        section.report("error", key, f'"{value}" is not known here. {did_you_mean(value, choices)}')
        return None
    return value or None


def words(section: Section, key: str) -> list[str]:
    values = section.get(key, list) or []
    if not all(isinstance(value, str) and 0 < len(value.strip()) <= 200 for value in values) or len(values) > 500:
        section.report("error", key, "This must be a list of at most 500 names.")
        return []
    return [value.strip() for value in values]


def slug(name: str, longest: int = 64) -> str:
    plain = name if re.fullmatch(r"[\w-]+", name) else "-".join(re.findall(r"[\w-]+", name.lower()))
    return plain[:longest]
