"""Checking arguments against a schema that someone else wrote. It fetches nothing, and cannot be made to hang."""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from runtime.text.patterns import matcher

CPU_SECONDS = 0.5
MOST_ERRORS = 20
# These would run the schema's patterns on Python's engine, which can take years. A tool checks them itself.
UNCHECKED = ("patternProperties", "unevaluatedProperties")

Keyword = Callable[[Any, Any, Any, Any], Any]


def fault_in(schema: dict[str, Any], arguments: object) -> str | None:
    try:
        error = _worst_error(schema, arguments)
    except TimeoutError:
        return "checking them against the tool's schema takes too long"
    except Exception:  # A wrong schema can make the library raise anything.
        return f"they cannot be checked, since {flaw_in(schema) or 'the schema is wrong'}"
    if error is None:
        return None
    where = ".".join(map(str, error.absolute_path))
    return f"{where}: {error.message[-300:]}" if where else error.message[-300:]


def _worst_error(schema: dict[str, Any], arguments: object) -> ValidationError | None:
    def check() -> ValidationError | None:
        found: ValidationError | None = best_match(
            itertools.islice(_validator(schema).iter_errors(arguments), MOST_ERRORS)
        )
        return found

    try:
        return check()
    except TimeoutError:
        # In a large process, one collection of garbage can use up all the time.
        return check()


def flaw_in(schema: dict[str, Any]) -> str | None:
    """Why no arguments could be checked against this schema."""
    try:
        dialect = _dialect(schema)
        if error := next(dialect(dialect.META_SCHEMA).iter_errors(schema), None):
            return f"its schema is wrong at {'.'.join(map(str, error.absolute_path))[:100]}: {error.message[-200:]}"
        root = Resource.from_contents(schema, DRAFT202012)
        _follow_references(root, Registry().resolver_with_root(root))
    except Unresolvable as error:
        return f"its schema refers to {error.ref[:200]}, which is not inside it"
    except (RecursionError, AttributeError, TypeError, ValueError):
        return "its schema cannot be read"
    return None


def unchecked_in(schema: object) -> str | None:
    """What `fault_in` would pass over."""
    if isinstance(schema, dict):
        if keyword := next((keyword for keyword in UNCHECKED if keyword in schema), None):
            return f"{keyword} is not supported"
        if isinstance(pattern := schema.get("pattern"), str) and not matcher(pattern):
            return f"the pattern {pattern[:100]} is wrong, or needs a look-ahead or a back-reference"
    inner = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
    return next(filter(None, map(unchecked_in, inner)), None)


def _follow_references(resource: Any, resolver: Any) -> None:
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        resolver.lookup(resource.contents["$ref"])
    for inner in resource.subresources():
        _follow_references(inner, resolver.in_subresource(inner))


def _dialect(schema: dict[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


def _validator(schema: dict[str, Any]) -> Any:
    dialect, deadline = _dialect(schema), time.thread_time() + CPU_SECONDS
    plain = dialect.VALIDATORS

    def timed(keyword: Keyword) -> Keyword:
        def check(validator: Any, value: Any, instance: Any, part: Any) -> Any:
            if time.thread_time() > deadline:
                raise TimeoutError
            return keyword(validator, value, instance, part)

        return check

    def additional(validator: Any, value: Any, instance: Any, part: Any) -> Any:
        return None if "patternProperties" in part else plain["additionalProperties"](validator, value, instance, part)

    unchecked = dict.fromkeys(UNCHECKED, lambda *_: None)
    keywords = {**plain, **unchecked, "pattern": _pattern, "additionalProperties": additional}
    guarded = validators.extend(dialect, {name: timed(keyword) for name, keyword in keywords.items()})  # type: ignore[no-untyped-call]
    return guarded(_without_dialects(schema), registry=Registry())


def _without_dialects(value: Any) -> Any:
    """A part that names its dialect would be checked by the library's own, unguarded class."""
    if isinstance(value, dict):
        return {k: _without_dialects(v) for k, v in value.items() if k != "$schema" or not isinstance(v, str)}
    return [_without_dialects(inner) for inner in value] if isinstance(value, list) else value


def _pattern(validator: Any, pattern: str, instance: Any, part: Any) -> Iterator[ValidationError]:
    """One that cannot be matched in linear time is left to the tool."""
    if isinstance(instance, str) and (linear := matcher(pattern)) and not linear.isinstance_python(instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")
