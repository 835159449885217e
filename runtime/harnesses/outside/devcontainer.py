"""The few settings of a devcontainer.json that give a container nothing of the host's."""

import json
import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runtime.harnesses.acp import HarnessFailed
from runtime.sandbox.pinning import pin
from runtime.spec.executor import Executor, image_name

PLACES = (".devcontainer/devcontainer.json", ".devcontainer.json")
LARGEST_FILE = 100_000
USUAL_PORT = 8080
STRING = r'("(?:[^"\\]|\\.)*+"?)'
COMMENT = re.compile(rf"{STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
LAST_COMMA = re.compile(rf"{STRING}|,(?=\s*+[}}\]])", re.DOTALL)
HARMLESS = {"$schema", "name", "customizations", "image", "forwardPorts", "portsAttributes", "containerEnv"}


@dataclass(frozen=True)
class Recipe:
    image: str
    port: int
    env: dict[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()


def recipe_for(executor: Executor, folder: Path) -> Recipe:
    """The agent's own image wins, and then no file is read."""
    env = {"GREENROOM_INNER_HARNESS": str(executor.inner_harness)} if executor.inner_harness else {}
    if executor.image:
        return Recipe(executor.image, executor.port or USUAL_PORT, env)
    settings = parse(_read(folder))
    try:
        image = image_name(settings["image"])
    except (KeyError, TypeError, ValueError):
        raise HarnessFailed('needs an image\'s name as "image" in devcontainer.json. Greenroom builds none.') from None
    ports, variables = settings.get("forwardPorts"), settings.get("containerEnv")
    listed = (port for port in (ports if isinstance(ports, list) else ()) if type(port) is int and 0 < port < 2**16)
    ignored = [key for key in settings if key not in HARMLESS]
    for name, value in variables.items() if isinstance(variables, dict) else ():
        # ${localEnv:NAME} asks for a variable of the host's.
        if isinstance(value, str) and "${" not in value:
            env.setdefault(name, value)
        else:
            ignored.append(f"containerEnv.{name}")
    return Recipe(image, executor.port or next(listed, USUAL_PORT), env, tuple(ignored))


def parse(text: str) -> dict[str, Any]:
    """JSON with comments and trailing commas."""
    for pattern in (COMMENT, LAST_COMMA):
        text = pattern.sub(lambda found: found[1] or " ", text)
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise HarnessFailed("cannot read devcontainer.json: it is not a JSON object.")
    return settings


def _read(folder: Path) -> str:
    for place in PLACES:
        try:
            pinned = pin(folder / place)
        except (FileNotFoundError, NotADirectoryError):
            continue
        try:
            status = os.fstat(pinned)
            if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
                raise HarnessFailed(f"cannot read {place}: it is not a file of at most {LARGEST_FILE:,} bytes.")
            with Path(f"/proc/self/fd/{pinned}").open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(LARGEST_FILE)
        finally:
            os.close(pinned)
    raise HarnessFailed(f"needs executor.image, or {PLACES[0]} in a workspace that os_env lets it read.")
