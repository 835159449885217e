"""JSON Schema passes over a keyword that it does not know, so a misspelt one lets everything through."""

from typing import Any

from jsonschema import Draft202012Validator, validators
from referencing import Resource
from referencing.jsonschema import DRAFT202012

# Those that only describe, or that another keyword reads.
OTHERS = {
    *("$schema", "$id", "$anchor", "$dynamicAnchor", "$defs", "definitions", "$comment", "title", "description"),
    *("default", "examples", "deprecated", "readOnly", "writeOnly", "then", "else", "minContains", "maxContains"),
}


def unknown_in(schema: dict[str, Any]) -> str | None:
    known = {*validators.validator_for(schema, default=Draft202012Validator).VALIDATORS, *OTHERS}
    parts = [Resource.from_contents(schema, DRAFT202012)]
    while parts:
        part = parts.pop()
        if isinstance(part.contents, dict) and (unknown := [key for key in part.contents if key not in known]):
            return f'"{unknown[0]}" is no keyword of JSON Schema (a field goes under "properties")'
        parts += part.subresources()
    return None
