"""A tool's schema as every provider takes it. Arguments are still checked against the original."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

MOST_INLINED = 2000
DEEPEST = 20
CHOICES = ("anyOf", "oneOf", "allOf")
HOLD_ONE = (
    *("items", "contains", "unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("not", "if", "then", "else"),
)
HOLD_A_LIST = (*CHOICES, "prefixItems")
HOLD_A_MAP = ("properties", "patternProperties", "dependentSchemas")
DROPPED = ("$schema", "$id", "id", "$ref", "$defs", "definitions", "$dynamicRef", "dependencies", "additionalItems")


def portable(schema: Schema) -> Schema:
    """An object with properties, no references, no choice at the top, and `items` for every array."""
    flat = _Inliner(schema).copy(schema, (), 0)
    properties = flat.get("properties", {})
    for branch in _branches(flat):
        for name, inner in branch.get("properties", {}).items():
            known = properties.setdefault(name, inner)
            if known != inner and isinstance(known, dict):
                properties[name] = {"anyOf": [*(known["anyOf"] if list(known) == ["anyOf"] else [known]), inner]}
    required = dict.fromkeys(name for part in (flat, *flat.get("allOf", ())) for name in _required(part))
    kept = {key: value for key, value in flat.items() if key not in (*CHOICES, "not", "enum", "const")}
    return kept | {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _required(schema: Any) -> list[str]:
    return schema.get("required", []) if isinstance(schema, dict) else []


def _branches(schema: Schema) -> Iterator[Schema]:
    for branch in (branch for key in CHOICES for branch in schema.get(key, ()) if isinstance(branch, dict)):
        yield branch
        yield from _branches(branch)


class _Inliner:
    """What repeats itself, or grows past the limits, becomes "any value"."""

    def __init__(self, root: Schema) -> None:
        self.root, self.room = root, MOST_INLINED

    def copy(self, schema: Any, within: tuple[str, ...], depth: int) -> Any:
        if isinstance(schema, bool):
            return schema
        self.room -= bool(within)
        if not isinstance(schema, dict) or depth > DEEPEST:
            return {}
        copied: Schema = {}
        if isinstance(reference := schema.get("$ref"), str) and reference not in within and self.room > 0:
            target = self.copy(self._target(reference), (*within, reference), depth + 1)
            copied |= target if isinstance(target, dict) else {}
        for key, value in schema.items():
            if key == "items" and isinstance(value, list):
                copied[key] = self.copy({"anyOf": value} if value else {}, within, depth + 1)
            elif key in HOLD_ONE:
                copied[key] = self.copy(value, within, depth + 1)
            elif key in HOLD_A_LIST and isinstance(value, list):
                copied[key] = [self.copy(inner, within, depth + 1) for inner in value]
            elif key in HOLD_A_MAP and isinstance(value, dict):
                inside = {name: self.copy(inner, within, depth + 1) for name, inner in value.items()}
                copied[key] = copied.get(key, {}) | inside
            elif key not in (*DROPPED, *HOLD_A_LIST, *HOLD_A_MAP) and not _is_from_an_old_draft(key, value):
                copied[key] = value
        kind = copied.get("type")
        if kind == "array" or (isinstance(kind, list) and "array" in kind):
            copied.setdefault("items", {})
        return copied

    def _target(self, reference: str) -> Any:
        if not reference.startswith("#/"):
            return {}
        found: Any = self.root
        try:
            for step in unquote(reference).split("/")[1:]:
                found = found[int(step) if isinstance(found, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, TypeError, ValueError):
            return {}
        return found


def _is_from_an_old_draft(key: str, value: Any) -> bool:
    return key in ("required", "exclusiveMinimum", "exclusiveMaximum") and isinstance(value, bool)
