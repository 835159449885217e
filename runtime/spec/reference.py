"""The field reference, generated from the spec for the builder and for the docs."""

import json
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from runtime.policies.builtins import BUILTINS
from runtime.spec.fields import walk
from runtime.spec.schema import AgentSpec

TYPE_NAMES = {str: "text", int: "whole number", float: "number", bool: "true or false"}


def reference() -> str:
    rows = [
        f"| `{'.'.join(path).replace('.[]', '[]').replace('.<', '<')}` | {_kind(info)} | {info.description} |"
        for path, info in walk(AgentSpec)
    ]
    policies = [
        f"| `{name}` | {'; '.join(f'`{path[0]}`: {_kind(info)}' for path, info in walk(policy)) or 'none'} "
        f"| {policy.__doc__} |"
        for name, policy in BUILTINS.items()
    ]
    rule = "|---|---|---|"
    return "\n".join(
        ["| Field | Value | Meaning |", rule, *rows, "", "| Policy | `factory_params` | Effect |", rule, *policies]
    )


def _kind(info: FieldInfo) -> str:
    kind = _type_name(info.annotation)
    if info.is_required():
        return f"{kind}, required"
    has_default = info.default is False or (isinstance(info.default, str | int) and info.default)
    return f"{kind} (default {json.dumps(info.default)})" if has_default else kind


def _type_name(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType, Annotated):
        return _type_name(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin is list:
        return f"list of {_type_name(arguments[0])}"
    return TYPE_NAMES.get(annotation, "map")
