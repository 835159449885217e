"""Why a request cannot be done, in words for a person and a status for a program."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.core.exceptions import PermissionDenied

from runtime.spec.reader import Reading


class Refused(Exception):
    status = 422
    headers: Mapping[str, str] = {}

    def body(self) -> dict[str, Any]:
        return {"detail": str(self)}


class Forbidden(Refused, PermissionDenied):
    status = 403


class Conflict(Refused):
    status = 409


class NoFileYet(Conflict):
    def __str__(self) -> str:
        return "This agent has no file yet. Describe it to the builder first."


class TooLarge(Refused):
    status = 413


class TooMany(Refused):
    status = 429
    headers = {"Retry-After": "1"}


class Unavailable(Refused):
    status = 503


class Invalid(Refused):
    """An agent file with errors. Nothing was saved."""

    def __init__(self, reading: Reading) -> None:
        errors = [problem for problem in reading.problems if problem.severity == "error"]
        super().__init__(" ".join(problem.message for problem in errors))
        self.reading = reading

    def body(self) -> dict[str, Any]:
        return {"problems": [asdict(problem) for problem in self.reading.problems]}
