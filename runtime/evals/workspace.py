"""What a case's fresh workspace starts with, and what it ends with."""

import posixpath
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from runtime.evals.results import CaseError
from runtime.spec.evals import EvalCase
from runtime.spec.own_files import seen_from

LARGEST_READ = 10_000_000

Fill = Callable[[EvalCase, Path], None]
"""Supplies `working_dir`."""


def from_files(files: Mapping[str, str]) -> Fill:
    def fill(case: EvalCase, workspace: Path) -> None:
        if case.working_dir and (folder := posixpath.normpath(case.working_dir)) != ".":
            if not (inside := seen_from([folder], files)):
                raise CaseError(f'The agent\'s own files have no folder "{folder}". Give the case its files instead.')
            put(inside, workspace)

    return fill


def from_folder(folder: Path, always: bool) -> Fill:
    """`always` gives a copy of the folder itself to the cases that name none inside it."""

    def fill(case: EvalCase, workspace: Path) -> None:
        if case.working_dir or always:
            source = (folder / (case.working_dir or ".")).resolve()
            if not source.is_relative_to(folder.resolve()) or not source.is_dir():
                raise CaseError(
                    f'"{case.working_dir}" is not a folder inside {folder}. Pass -w with one that holds it.'
                )
            if workspace.is_relative_to(source):
                raise CaseError(
                    f"{source} holds Greenroom's own data, so it cannot be copied. Name a folder inside it."
                )
            shutil.copytree(source, workspace, symlinks=True, dirs_exist_ok=True)

    return fill


def put(files: Mapping[str, str], workspace: Path) -> None:
    for name, text in files.items():
        if not (path := (workspace / name).resolve()).is_relative_to(workspace):
            raise CaseError(f"{name} leads out of the workspace.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")


def text_of(name: str, workspace: Path) -> str | None:
    """The agent has ended, so a link that it made cannot change between the check and the read."""
    try:
        path = (workspace / name).resolve()
        if not path.is_relative_to(workspace) or not path.is_file():
            return None
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LARGEST_READ)
    except (OSError, RuntimeError):
        return None
