"""Whether a JSON Schema from an agent can describe a function's arguments."""

import json

LARGEST = 100_000


def schema_fault(schema: object) -> str | None:
    from runtime.tools.validation import flaw_in  # Slow to import, and most files give no schema.

    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "A tool's schema has type: object, with each argument under properties."
    try:
        if len(json.dumps(schema, allow_nan=False)) > LARGEST:
            return f"A tool's schema has at most {LARGEST:,} characters."
    except (ValueError, RecursionError):
        return "A tool's schema is plain JSON, and not deeply nested."
    return f"The tool cannot be called, since {flaw}." if (flaw := flaw_in(schema)) else None
