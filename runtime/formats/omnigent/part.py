"""A map of an Omnigent file, on its way into our keys."""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from runtime.spec.problems import Location
from runtime.spec.translation import TRUTH, Origin, Section, Translation

Data = dict[str, Any]
# A blank here is not the same as no key.
BLANK_COUNTS = ("type", "allowed_tools", "allowed_harnesses", "hosts")
NUMBER = re.compile(r"[0-9]{1,15}")


class OmnigentPart(Section):
    """`data` starts as a copy of the map, since most keys are ours already. `to` is its place in our agent."""

    def __init__(self, out: Translation, origin: Origin, value: object, to: Location = ()) -> None:
        super().__init__(out, origin, value)
        self.data, self.to = dict(self.values), to

    @property
    def in_bundle(self) -> bool:
        return self.out.format == "omnigent-bundle"

    @property
    def for_omnigent(self) -> bool:
        return self.in_bundle or self.out.for_omnigent

    def inner(self, key: str, *to: str) -> "OmnigentPart":
        """The map under a key, which goes to the same key unless `to` says otherwise."""
        part = OmnigentPart(self.out, self.origin.at(key), self.get(key), (*self.to, *(to or [key])))
        if to or self.in_bundle:
            self.out.origins[part.to] = part.origin
        return part

    def has_map(self, key: str) -> bool:
        return isinstance(self.data.get(key), dict)

    def take(self, key: str, *kinds: type) -> Any:
        """Also a value that was moved here."""
        moved = self.data.pop(key, None)
        return self.get(key, *kinds) if key in self and self.values[key] is not None else moved

    def take_map(self, key: str) -> "OmnigentPart":
        """A map that we have no key for. What is in it goes where this part goes."""
        return OmnigentPart(self.out, self.origin.at(key), self.take(key), self.to)

    def drop_blank(self, *keys: str) -> None:
        for key in keys:
            if self.data.get(key, "") is None:
                self.take(key)

    def move(self, key: str, into: "OmnigentPart", name: str) -> None:
        """Unless `into` has that already."""
        if (value := self.take(key)) is None or into.data.get(name) == value:
            return
        if into.data.get(name) is not None:
            self.report("warning", key, f'Another key gives "{name}" and wins, so this one is not used.')
            return
        into.data[name] = value
        self.out.origins[(*into.to, name)] = self.origin.at(key)
        self.mapped(key, f"became {name}")

    def mapped(self, key: str, what: str) -> None:
        self.out.mapped.append(f"{self.label(key)} {what}.")

    def label(self, key: str) -> str:
        path = ".".join(map(str, (*self.origin.location, key)))
        return path if self.origin.file == self.out.filename else f"{path} in {self.origin.file}"

    def needs(self, messages: dict[str, str]) -> None:
        """Each of these keys that is on."""
        for key, message in messages.items():
            if key in self.data and self.take(key):
                self.report("needs", key, message)

    def warn(self, messages: dict[str, str]) -> None:
        for key, message in messages.items():
            if key in self.data and self.take(key):
                self.report("warning", key, message)
                self.keep(key)

    def no_effect(self, *keys: str) -> None:
        self.warn({key: "This has no effect here, and is kept as metadata." for key in keys if key in self.data})

    def done(self, model: type[BaseModel], *more: str) -> Data:
        """A single file is our own format, so its unknown keys go on to be errors."""
        if self.for_omnigent:
            self._fit(model)
        if not self.in_bundle:
            return self.data
        ours = keys_of(model) | set(more)
        self.finish(ours)
        return {key: value for key, value in self.data.items() if key in ours}

    def _fit(self, model: type[BaseModel]) -> None:
        """Omnigent takes a blank for no key, converts between text and numbers, and has no upper limits."""
        self.drop_blank(*keys_of(model).difference(BLANK_COUNTS))
        for key in keys_of(model) & self.data.keys():
            # A number in quotes may also be too large, which shows only once it is a number.
            while isinstance(self.data[key], str | int | float) and self._mend(key, _fault(model, key, self.data[key])):
                pass

    def _mend(self, key: str, fault: Data) -> bool:
        value = self.data[key]
        match fault.get("type"):
            case "bool_type" if str(value).lower() in TRUTH:
                self.data[key] = TRUTH[value.lower()]
            case "int_type" | "float_type" if isinstance(value, str) and NUMBER.fullmatch(value):
                self.data[key] = int(value)
            case "string_type" if key == "description":
                self.data[key] = str(value)
            case "less_than_equal":
                self.data[key] = most = int(fault["ctx"]["le"])
                origin = self.out.origins.get((*self.to, key), self.origin.at(key))
                self.out.report("warning", origin, f"The most here is {most:,}, so that is used.")
            case _:
                return False
        return True


def _fault(model: type[BaseModel], key: str, value: object) -> Data:
    try:
        model.model_validate({key: value})
    except ValidationError as error:
        return next((dict(fault) for fault in error.errors() if fault["loc"] == (key,)), {})
    return {}


@cache
def keys_of(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(info.alias or name for name, info in model.model_fields.items())
