"""The field reference, generated from the spec for the builder and for the docs."""

import json
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from runtime.policies.builtins import BUILTINS
from runtime.spec.fields import walk
from runtime.spec.schema import AgentSpec

TYPE_NAMES = {str: "text", int: "whole number", float: "number", bool: "true or false"}
RULE = "|---|---|---|"


def field_rows() -> dict[str, list[str]]:
    """For each top-level key, its own row and then those of the fields under it."""
    rows: dict[str, list[str]] = {"name": []}
    for path, info in walk(AgentSpec):
        name = ".".join(path).replace(".[]", "[]").replace(".<", "<")
        rows.setdefault(path[0], []).append(f"| `{name}` | {_kind(info)} | {info.description} |")
    return rows


def policy_rows() -> dict[str, str]:
    return {
        name: f"| `{name}` | {'; '.join(f'`{path[0]}`: {_kind(info)}' for path, info in walk(policy)) or 'none'} "
        f"| {policy.__doc__} |"
        for name, policy in BUILTINS.items()
    }


def reference() -> str:
    fields = [row for rows in field_rows().values() for row in rows]
    policies = ["| Policy | `factory_params` | Effect |", RULE, *policy_rows().values()]
    return "\n".join(["| Field | Value | Meaning |", RULE, *fields, "", "### Built-in policies", "", *policies])


def outline() -> str:
    """The top-level keys and the names of the policies."""
    return "\n".join([*(rows[0] for rows in field_rows().values()), f"Built-in policies: {', '.join(BUILTINS)}."])


def _kind(info: FieldInfo) -> str:
    kind = _type_name(info.annotation)
    if info.is_required():
        return f"{kind}, required"
    has_default = info.default is False or (isinstance(info.default, str | int) and info.default)
    return f"{kind} (default {json.dumps(info.default)})" if has_default else kind


def _type_name(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType):
        return " or ".join(dict.fromkeys(_type_name(each) for each in arguments if each is not types.NoneType))
    if origin is Annotated:
        return _type_name(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin is list:
        return f"list of {_type_name(arguments[0])}"
    return TYPE_NAMES.get(annotation, "map")
