"""Walk the fields of the spec, for suggestions and for the reference."""

from collections.abc import Iterator
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from runtime.spec.problems import Location
from runtime.spec.schema import SubAgentSpec

ANY_NAME = "NAME"

Path = tuple[str, ...]
STEPS: dict[object, Path] = {dict: (ANY_NAME,), list: ("[]",)}


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    model.model_rebuild()
    return {info.alias or name: info for name, info in model.model_fields.items()}


def walk(model: type[BaseModel], prefix: Path = (), seen: set[type] | None = None) -> Iterator[tuple[Path, FieldInfo]]:
    """Every field once. A sub-agent adds only the fields that an agent does not have."""
    seen = set() if seen is None else seen
    for name, info in fields_of(model).items():
        if model is not SubAgentSpec or name in model.__annotations__:
            yield (*prefix, name), info
            for inner in _models_in(info.annotation):
                if inner not in seen:
                    seen.add(inner)
                    yield from walk(inner, (*prefix, name, *_steps_into(info, inner)), seen)


def keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that belong at a place, as pydantic names it."""
    if not location:
        return list(fields_of(model))
    info = fields_of(model)[str(location[0])]
    for inner in _models_in(info.annotation):
        steps = _steps_into(info, inner)
        if len(steps) < 2 or steps[1] == location[2]:
            return keys_at(inner, location[1 + len(steps) :])
    return []


def _steps_into(info: FieldInfo, inner: type[BaseModel]) -> Path:
    kinds = get_args(info.annotation) if get_origin(info.annotation) in (Union, UnionType) else [info.annotation]
    step = next((STEPS[get_origin(kind)] for kind in kinds if get_origin(kind) in STEPS), ())
    if len(_models_in(info.annotation)) > 1:
        return (*step, f"<{get_args(inner.model_fields['type'].annotation)[0]}>")
    return step


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models_in(argument)]
