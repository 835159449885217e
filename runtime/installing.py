"""How an install of a harness or of the local model says how it goes."""

from collections.abc import Callable
from dataclasses import dataclass


class InstallFailed(Exception):
    pass


@dataclass(frozen=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0
    """The bytes of this step, where they are known or can be estimated."""


OnProgress = Callable[[Progress], None]
