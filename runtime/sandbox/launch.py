"""What a backend hands over: how to start the worker."""

import socket
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

WORKER = Path(__file__).resolve().parent / "worker"


def python() -> Path:
    return Path(sys.executable).resolve()


def worker_command(folder: Path = WORKER) -> list[str]:
    return [str(python()), "-I", "-S", str(folder / "main.py")]


def proxy_variables(port: int) -> dict[str, str]:
    return dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{port}")


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)
    descriptors: Sequence[int] = ()
    """Passed on to the command, and closed here once it has started."""
    listener: socket.socket | None = None
    """Where the proxy listens, unless the worker opens that socket in a network of its own."""
    verify: Callable[[], None] | None = None
    """Called once the worker is up, before it is told anything. Raises OSError if the sandbox is not as asked."""
