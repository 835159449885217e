"""What a case's fresh workspace starts with, and what it ends with."""

import posixpath
import shutil
from collections.abc import Callable, Mapping, Sequence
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


def from_disk(given: Path | None, beside: Path | None, files: Mapping[str, str], hidden: Sequence[Path]) -> Fill:
    """A case that names no folder gets `given`. One that does gets it from there, `beside` or the agent's own files."""
    roots = [root.resolve() for root in (given, beside) if root]

    def fill(case: EvalCase, workspace: Path) -> None:
        if case.working_dir is None:
            return _copy(roots[0], workspace, hidden) if given else None
        for root in roots:
            if (source := (root / case.working_dir).resolve()).is_relative_to(root) and source.is_dir():
                return _copy(source, workspace, hidden)
        if roots and not seen_from([posixpath.normpath(case.working_dir)], files):
            where = " or ".join(map(str, dict.fromkeys(roots)))
            raise CaseError(f'"{case.working_dir}" is not a folder inside {where}. Pass -w with one that holds it.')
        return from_files(files)(case, workspace)

    return fill


def _copy(source: Path, workspace: Path, hidden: Sequence[Path]) -> None:
    """Links stay links, and so lead to nothing that the sandbox does not have anyway."""
    unseen = [*(folder.resolve() for folder in hidden), workspace.parent]
    if source in unseen:
        raise CaseError(f"{source} is Greenroom's own data, so it cannot be copied.")

    def left_out(folder: str, names: list[str]) -> list[str]:
        paths = (Path(folder, name) for name in names)
        return [p.name for p in paths if p in unseen or not (p.is_symlink() or p.is_file() or p.is_dir())]

    shutil.copytree(source, workspace, symlinks=True, ignore=left_out, dirs_exist_ok=True)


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
