"""What a scripted model says, in no provider's format."""

import json
import threading
from dataclasses import dataclass, field, replace


@dataclass
class Step:
    pieces: list = field(default_factory=list)
    """Text to stream. A threading.Event among the pieces holds the stream there until it is set."""
    calls: list = field(default_factory=list)
    gap: float = 0
    status: int = 200
    error: str = "scripted failure"
    code: str | None = None
    in_stream: bool = False
    """The request is accepted, and its stream holds only the error."""
    headers: dict = field(default_factory=dict)
    ending: str | None = None
    usage: bool = True
    cached_tokens: int = 0
    input_tokens: int | None = None
    thinking: str | None = None
    hang_up: bool = False

    def __add__(self, other):
        return replace(self, pieces=self.pieces + other.pieces, calls=self.calls + other.calls)

    @property
    def output_tokens(self):
        return sum(not isinstance(piece, threading.Event) for piece in self.pieces) + len(self.calls)


def says(*pieces, **options):
    return Step(list(pieces), **options)


def calls(tool, /, **arguments):
    return Step(calls=[(tool, json.dumps(arguments))])


def shell(command, **options):
    return calls("sys_os_shell", command=command, **options)


def fails(status, error="scripted failure", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Step(status=status, error=error, code=code, headers=headers)


def gives_up(code, error="scripted failure"):
    return replace(fails(400, error, code), in_stream=True)


def numbers(first, last):
    return [f"{number} " for number in range(first, last + 1)]
