"""Kinds of value that several parts of an ADL file have."""

import re
from collections.abc import Collection

from runtime.spec.problems import did_you_mean
from runtime.spec.translation import Section


def text(section: Section, key: str) -> str:
    """A name may look like a number."""
    value = section.get(key, str, int)
    return "" if value is None else str(value).strip()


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
