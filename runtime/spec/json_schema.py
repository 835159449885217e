"""Whether a JSON Schema from an agent can safely check a tool's arguments."""

import json
from collections.abc import Iterator
from typing import Any

LARGEST = 100_000


def schema_fault(schema: object) -> str | None:
    import jsonschema  # Slow to import, and most files give no schema.

    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "A tool's schema has type: object, with each argument under properties."
    try:
        if len(json.dumps(schema, allow_nan=False)) > LARGEST:
            return f"A tool's schema has at most {LARGEST:,} characters."
        jsonschema.Draft202012Validator.check_schema(schema)
        defined = {f"#/{key}/{name}" for key in ("$defs", "definitions") for name in schema.get(key, ())}
        if stray := [reference for reference in _references(schema) if reference not in defined]:
            return f'"{stray[0][:100]}" is not in this schema. A reference has the form #/$defs/NAME.'
    except jsonschema.SchemaError as error:
        return f"This is not a JSON Schema: at {error.json_path}, {error.message[-300:]}."
    except (ValueError, TypeError, RecursionError):
        return "A tool's schema is plain JSON, and not deeply nested."
    return None


def _references(part: Any) -> Iterator[str]:
    """With each `$id`, which would move what a reference means. The validator would fetch one that leads outside."""
    if isinstance(part, dict):
        yield from (part[key] for key in ("$ref", "$dynamicRef", "$id") if isinstance(part.get(key), str))
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _references(inner)
