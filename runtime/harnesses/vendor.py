"""What Greenroom must know to install and start one vendor's harness."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runtime.models.calls import Wire

# As the harness sees them, from inside its sandbox.
INSTALLED = Path("/opt/harness")
"""Python packages are in `python/`, npm's in `node_modules/`, and Node is `node/bin/node`."""
SCRIPTS = Path("/opt/greenroom")
"""The files of `inside/`."""
HOME = Path("/tmp")
GATEWAY = "http://127.0.0.1:3128"
BRIDGE = f"{GATEWAY}/mcp"
SERVER = "app"
"""The bridge's name as an MCP server."""
NO_KEY = "no-key-in-here"


@dataclass(frozen=True)
class Setup:
    """All that a harness is told. It gets no text of a file's or a person's, and no key."""

    model: str
    wire: Wire
    prompt: str
    """A word that the gateway replaces with the agent's prompt."""
    has_tools: bool


@dataclass(frozen=True)
class Start:
    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """Written under `HOME` first."""


@dataclass(frozen=True)
class Acp:
    """It is driven by the Agent Client Protocol."""

    takes_servers: bool = True
    """Whether it learns of the bridge that way, or from its own settings."""


@dataclass(frozen=True)
class Lines:
    """It is driven by one JSON object a line."""

    prompt: Callable[[str], dict[str, Any]]
    ends_turn: Callable[[dict[str, Any]], bool]
    error: Callable[[dict[str, Any]], str | None] = lambda line: None


@dataclass(frozen=True)
class Vendor:
    name: str
    title: str
    version: str
    megabytes: int
    """About how much it takes once installed."""
    wires: Mapping[str, Wire]
    """For each dialect of provider that it can speak to."""
    default_model: str
    start: Callable[[Setup], Start]
    control: Acp | Lines
    tool_prefix: str = ""
    """What it puts before the bridge's names when it offers them to a model."""
    pip: Sequence[str] = ()
    npm: Sequence[str] = ()
    runs_on_node: bool = False

    def folder_in(self, harnesses: Path) -> Path:
        """It exists only once the harness is whole. Packages are built for one version of Python."""
        return harnesses / f"{self.name}-{self.version}{f'-{sys.implementation.cache_tag}' * bool(self.pip)}"
