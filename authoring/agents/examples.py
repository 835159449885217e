"""The example agents that Home offers."""

from dataclasses import dataclass
from functools import cache

from django.conf import settings

from runtime.spec import yaml_text


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    source: str


@cache
def examples() -> dict[str, Example]:
    sources = {path.stem: path.read_text("utf-8") for path in sorted((settings.ASSETS / "examples").glob("*.yaml"))}
    return {
        name: Example(name.replace("_", " ").capitalize(), yaml_text.parse(source).data["description"], source)
        for name, source in sources.items()
    }
