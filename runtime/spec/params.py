"""The values that a conversation starts with."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from runtime.spec.problems import did_you_mean
from runtime.spec.schema import AgentSpec, ParamSpec, ParamValue

KINDS: dict[str, tuple[Any, str]] = {
    "string": (Annotated[str, Field(max_length=10_000, coerce_numbers_to_str=True)], "text of up to 10,000 characters"),
    "integer": (int, "a whole number"),
    "number": (Annotated[float, Field(allow_inf_nan=False)], "a number"),
    "boolean": (bool, "true or false"),
}


def parse_value(name: str, param: ParamSpec, value: object) -> ParamValue:
    kind, words = KINDS[param.type]
    try:
        parsed: ParamValue = TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise ValueError(f'"{name}" must be {words}.') from error
    return parsed


def parse_params(spec: AgentSpec, given: Mapping[str, object]) -> dict[str, ParamValue]:
    for name in given.keys() - spec.params.keys():
        advice = did_you_mean(name, spec.params) if spec.params else "It takes none."
        raise ValueError(f'The agent has no parameter "{name}". {advice}')
    values = {}
    for name, param in spec.params.items():
        if (value := given.get(name, param.default)) is None:
            raise ValueError(f'The agent needs a value for "{name}". {param.description}'.strip())
        values[name] = parse_value(name, param, value)
    return values
