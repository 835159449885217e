import argparse
import json
from dataclasses import asdict, replace
from typing import Any

from authoring import home
from authoring.cli.exits import FAILED, SUCCESS, SetupError
from authoring.cli.library import find_all, with_harnesses
from authoring.cli.printing import plain
from runtime.harnesses.outside.kinds import is_outside
from runtime.needs import unmetered_lacks
from runtime.spec.problems import Problem
from runtime.spec.reader import Reading, unreadable


def main(arguments: argparse.Namespace) -> int:
    status = SUCCESS
    for path, reading in ((given, each) for given in arguments.paths for each in readings_at(given)):
        if reading.spec is None:
            status = FAILED
        if arguments.json:
            print(json.dumps(summary(path, reading)))
            continue
        for problem in reading.problems:
            print(plain(str(in_its_own_keys(problem, reading))))
        if reading.spec:
            lacking = ", but it cannot run here yet" if reading.blocking else ""
            print(plain(f"{reading.filename}: valid{lacking}"))
    return status


def in_its_own_keys(problem: Problem, reading: Reading) -> Problem:
    """Another format is checked in our keys, which its author would look for in vain. The line still says where."""
    if reading.format == "omnigent" or not reading.translation:
        return problem
    return (
        problem if any(problem.path == own.path for own in reading.translation.problems) else replace(problem, path="")
    )


def readings_at(path: str) -> list[Reading]:
    """A wrong name fails like a missing file, so the other paths are still checked."""
    try:
        return [with_outside_lacks(with_harnesses(reading)) for reading in find_all(path)]
    except SetupError as error:
        return [unreadable(path, str(error))]


def with_outside_lacks(reading: Reading) -> Reading:
    """Only a file with an unmetered harness pays for reading the installation's settings."""
    if not (reading.spec and any(is_outside(agent.executor.harness) for _, agent in reading.spec.family())):
        return reading
    from authoring.cli.models import settings_for

    return reading.including(unmetered_lacks(reading.spec, settings_for(None), home.harnesses()))


def summary(path: str, reading: Reading) -> dict[str, Any]:
    """As much as could be read, also of a file with errors."""
    data = reading.data
    executor = data.get("executor")
    written = {"model": executor} if isinstance(executor, str) else _map(executor)
    tools = _map(data.get("tools"))
    cases = data["evals"] if isinstance(data.get("evals"), list) else []
    return {
        "path": path,
        "file": reading.filename,
        "format": reading.format,
        "valid": reading.spec is not None,
        "name": _text(data.get("name")),
        "harness": _text(written.get("harness")),
        "model": _text(written.get("model")),
        "sub_agents": [
            name for name, tool in tools.items() if tool == "self" or _map(tool).get("type") in ("agent", "handoff")
        ],
        "mcp_servers": [name for name, tool in tools.items() if _map(tool).get("type") == "mcp"],
        "policies": list(_map(data.get("policies"))),
        "evals": [str(name) for case in cases if isinstance(name := _map(case).get("name"), str | int | float)],
        "problems": [asdict(problem) for problem in reading.problems],
    } | (reading.translation.written if reading.translation else {})


def _map(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
