"""What a measurement may ask of either product."""

from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Protocol

PROMPT = "Be brief."


@dataclass
class Reply:
    text: str
    began: float | None
    """When its first piece arrived, by `time.perf_counter`."""
    ended: float
    cut: bool = False
    """Whether the server closed the live stream on the way."""


class Chat(Protocol):
    workspace: Path

    def say(self, text: str) -> Reply:
        """Returns once the conversation is idle again, and fails if the turn did."""

    def close(self) -> None: ...


class Product(Protocol):
    """A fresh installation, whose agents run on one harness."""

    url: str

    def launch(self) -> None:
        """Start the server."""

    def get_ready(self) -> None:
        """Do whatever else it takes to run agents."""

    def sign_in(self, page) -> None: ...

    def agent(self, shell: bool) -> str:
        """Save one that has `PROMPT` and, if asked, a sandboxed shell without a network."""

    def open(self, agent: str) -> Chat:
        """A new conversation, with its live stream attached."""

    def run(self, text: str) -> CompletedProcess:
        """One message to an agent without tools, from the command line."""
