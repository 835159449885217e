"""The folders that an agent's evals start from, which go with it when it is pushed or converted."""

import os
import posixpath
from pathlib import Path

from runtime.formats.disk import DiskFolder
from runtime.knowledge.pointer import Pointer
from runtime.spec.own_files import MOST_CHARACTERS, MOST_FILES, Given, Source, is_path
from runtime.spec.reader import Reading


def eval_folders(reading: Reading, root: Path | None) -> tuple[dict[str, str], list[str]]:
    """Their files, and a sentence for each folder that stays behind. Half a folder would be another test."""
    cases, own = reading.spec.evals if reading.spec else [], reading.spec.files if reading.spec else {}
    texts, left = dict[str, str](), []
    source = DiskFolder(root.resolve()) if root else Given(reading.package.files)
    for folder in dict.fromkeys(posixpath.normpath(case.working_dir) for case in cases if case.working_dir):
        if folder == "." or any(Given(own).names_in(folder)):
            continue
        try:
            texts |= _texts_in(folder, source, {**own, **texts})
        except ValueError as error:
            left.append(f'The folder "{folder}", which evals start from, is left out. {error}')
    return texts, left


def _texts_in(folder: str, source: Source, taken: dict[str, str]) -> dict[str, str]:
    taken = {name: text for name, text in taken.items() if not Pointer.parse(text)}
    texts, size = {}, sum(map(len, taken.values()))
    for name in sorted(source.names_in(folder)) if is_path(folder) else ():
        if not is_path(name) or (
            isinstance(source, DiskFolder) and os.path.realpath(at := source.root / name) != str(at)
        ):
            raise ValueError(f"{name!r} is a link, or has a name that cannot be kept.")
        texts[name] = source.read(name) or ""
        size += len(texts[name])
        if len(taken | texts) > MOST_FILES or size > MOST_CHARACTERS:
            raise ValueError(f"An agent has at most {MOST_FILES} files and {MOST_CHARACTERS:,} characters in them.")
    if not texts:
        raise ValueError("There are no such files beside the agent.")
    return texts
