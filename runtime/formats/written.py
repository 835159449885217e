"""What a writer gives: the files, and what the target cannot say."""

import io
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from runtime.spec.reader import Package

# Readers of YAML 1.1 take these for true and false.
OLD_BOOLEANS = {"y", "n", "yes", "no", "on", "off"}


@dataclass(frozen=True)
class Loss:
    text: str
    restriction: bool = False
    """The agent could do more without it, so it is dropped only with an explicit yes."""


@dataclass(frozen=True)
class Written:
    package: Package
    losses: list[Loss] = field(default_factory=list)


def changed_fields(model: BaseModel, but: Container[str]) -> Iterator[str]:
    """The keys that are not at their defaults, as a file spells them."""
    for name, info in type(model).model_fields.items():
        if name not in but and getattr(model, name) != info.get_default(call_default_factory=True):
            yield info.alias or name


def yaml_of(data: object) -> str:
    """For people to read, and for any YAML reader to read the same."""
    editor, text = YAML(), io.StringIO()
    editor.width = 1_000_000
    editor.indent(mapping=2, sequence=4, offset=2)
    editor.dump(_styled(data), text)
    return text.getvalue()


def _styled(value: Any) -> Any:
    if isinstance(value, dict):
        return {_one_line(key): _styled(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_styled(inner) for inner in value]
    if not isinstance(value, str):
        return value
    in_a_block = "\n" in value.strip() and value.replace("\n", "").isprintable() and not value[0].isspace()
    return LiteralScalarString(value) if in_a_block and not value.endswith("\n\n") else _one_line(value)


def _one_line(text: str) -> str:
    plain = text.isprintable() and text.lower() not in OLD_BOOLEANS and text[:1].isalpha() and text.lower() != "null"
    return text if plain else DoubleQuotedScalarString(text)
