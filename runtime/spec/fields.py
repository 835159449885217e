"""Walk the fields of the spec, for suggestions and for the reference."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from runtime.spec.problems import Location

ANY_NAME = "NAME"


def walk(model: type[BaseModel], prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    for name, info in model.model_fields.items():
        yield (*prefix, name), info
        if inner := _model_in(info.annotation):
            yield from walk(
                inner, (*prefix, name, ANY_NAME) if get_origin(info.annotation) is dict else (*prefix, name)
            )


def keys_at(model: type[BaseModel], location: Location) -> list[str]:
    return [
        path[-1]
        for path, _ in walk(model)
        if len(path) == len(location) + 1
        and all(known in (part, ANY_NAME) for known, part in zip(path, location, strict=False))
    ]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    candidates = (annotation, *get_args(annotation))
    return next((kind for kind in candidates if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
