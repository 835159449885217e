"""Imports an agent's Python and calls it, inside a sandbox. The server never imports this file.

A request is a line of JSON. The line `{}` says that its code is loaded; `{"value"}` or `{"error"}` answers it.
"""

import importlib
import inspect
import json
import os
import traceback
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any

LARGEST_ANSWER = 10_000_000
Parameter = inspect.Parameter
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def find(path: str) -> Any:
    module, _, name = path.rpartition(".")
    found = getattr(importlib.import_module(module), name)
    if not callable(found):
        raise TypeError(f"{path} is not a function.")
    return found


@cache
def runner() -> Any:
    """One loop for every call, so that a module can keep a client or a lock between them."""
    import asyncio  # Slow to import, and most functions are not async.

    return asyncio.Runner()


def settled(value: Any) -> Any:
    return runner().get_loop().run_until_complete(value) if inspect.isawaitable(value) else value


def parameters_of(function: Any) -> list[Parameter]:
    try:
        return list(inspect.signature(function, eval_str=True).parameters.values())
    except NameError:  # An annotation names something that only type checkers import.
        written = inspect.signature(function).parameters.values()
        return [each.replace(annotation=Any) if isinstance(each.annotation, str) else each for each in written]
    except ValueError:  # Some functions written in C have no signature.
        return [Parameter("options", Parameter.VAR_KEYWORD)]


@cache
class Function:
    def __init__(self, path: str) -> None:
        from pydantic import ConfigDict, Field, create_model

        self.function = find(path)
        parameters = parameters_of(self.function)
        named = [each for each in parameters if each.kind in (*POSITIONAL, Parameter.KEYWORD_ONLY)]
        # Fields go by number, because a model reserves names such as `json` and `_id`.
        self.fields = {f"field_{number}": each for number, each in enumerate(named)}
        fields: dict[str, Any] = {
            key: (
                Annotated[Any if each.annotation is each.empty else each.annotation, Field(alias=each.name)],
                ... if each.default is each.empty else each.default,
            )
            for key, each in self.fields.items()
        }
        takes_more = any(each.kind == Parameter.VAR_KEYWORD for each in parameters)
        config = ConfigDict(extra="allow" if takes_more else "forbid", arbitrary_types_allowed=True)
        self.model = create_model("arguments", __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self.model.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        return schema

    def call(self, arguments: dict[str, Any]) -> str:
        from pydantic import ValidationError
        from pydantic_core import to_json

        try:
            given = self.model.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise TypeError(f"The arguments do not fit the function. {'; '.join(faults)}.") from None
        values = {each.name: getattr(given, key) for key, each in self.fields.items()} | (given.model_extra or {})
        first = [values.pop(each.name) for each in self.fields.values() if each.kind == Parameter.POSITIONAL_ONLY]
        result = settled(self.function(*first, **values))
        return result if isinstance(result, str) else to_json(result, fallback=str).decode()


@cache
def policy(path: str, parameters: str, name: str) -> Any:
    """`name` keeps apart the closures of policies that are otherwise alike."""
    handler, given = find(path), json.loads(parameters)
    takes_an_event = any(
        each.kind == Parameter.VAR_POSITIONAL or (each.kind in POSITIONAL and each.default is each.empty)
        for each in parameters_of(handler)
    )
    made = handler if takes_an_event and not given else settled(handler(**given))
    if not callable(made):
        raise TypeError(f"{path} is called as a factory, and must return a function.")
    return made


def load(request: dict[str, Any]) -> Callable[[], Any]:
    match request["do"]:
        case "explain":
            return partial(inspect.getdoc, find(request["path"]))
        case "schema":
            return Function(request["path"]).schema
        case "call":
            return partial(Function(request["path"]).call, request["arguments"])
    judge = policy(request["path"], json.dumps(request["parameters"]), request["name"])
    return lambda: settled(judge(request["event"]))


def line_of(answer: dict[str, Any]) -> bytes:
    line = json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n"
    if len(line) > LARGEST_ANSWER:
        raise ValueError(f"The result is larger than {LARGEST_ANSWER:,} bytes.")
    return line


def main() -> None:
    # The agent's code gets other streams, so that what it prints or reads cannot touch the requests.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for request in requests:
            try:
                work = load(json.loads(request))
                answers.write(line_of({}))
                answers.flush()
                line = line_of({"value": work()})
            except BaseException as error:
                line = line_of({"error": "".join(traceback.format_exception_only(error)).strip()[:10_000]})
            answers.write(line)
            answers.flush()


if __name__ == "__main__":
    main()
