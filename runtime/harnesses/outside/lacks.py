"""What an installation lacks to run an agent on a harness that it cannot meter."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from runtime.harnesses.outside.kinds import CONTAINERS, CURSOR, ENTRY_POINTS, kind_of
from runtime.policies.builtins import rules_from
from runtime.server_settings import ServerSettings
from runtime.spec.checks.outside import out_of_reach
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentBody


def lacks(agent: AgentBody, settings: ServerSettings, harnesses: Path | None = None) -> Iterator[Finding]:
    """Nothing for any other harness. Places are relative to the agent."""
    for message in _lacking(agent.executor.harness, settings, harnesses):
        yield Finding("needs", ("executor", "harness"), message)


def engine_of(settings: ServerSettings) -> list[str]:
    """The command that runs containers. Empty if there is none."""
    for name, *options in [settings.container_engine] if settings.container_engine else [["podman"], ["docker"]]:
        if program := shutil.which(name):
            return [program, *options]
    return []


def _lacking(harness: str, settings: ServerSettings, harnesses: Path | None) -> Iterator[str]:
    if (kind := kind_of(harness)) is None:
        return
    name = harness.partition(":")[2]
    if kind not in settings.outside_harnesses:
        yield f'The harness "{harness}" cannot be metered, so it is off. An admin can allow it under Harnesses.'
    elif kind != "remote" and sys.platform != "linux":
        yield f'The harness "{harness}" runs only on Linux.'
    elif kind == "acp" and name and name not in settings.acp_commands:
        yield f'No command is registered as "{name}". An admin can add it on the Harnesses page.'
    elif kind in CONTAINERS and not engine_of(settings):
        yield f'The harness "{harness}" needs {next(iter(settings.container_engine), "podman or docker")}. Install it.'
    elif kind == "ext" and not _is_installed(name):
        yield f'No installed Python package has the entry point "{name}" in the group {ENTRY_POINTS}.'
    elif kind == "cursor" and not (harnesses and CURSOR.folder_in(harnesses).is_dir()):
        yield 'The harness "cursor" is not installed. Install it with "greenroom harness install cursor".'
    for rule in rules_from(settings.policies, waivable=False):
        if reason := out_of_reach(rule, harness):
            yield f'The server\'s policy "{rule.name}" {reason} Only an admin can change that policy.'


def _is_installed(name: str) -> bool:
    from importlib.metadata import entry_points

    return bool(entry_points(group=ENTRY_POINTS, name=name))
