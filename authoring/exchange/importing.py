"""Uploaded files become agents: all of them, or none."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.agents.storable import NOT_TEXT, fault_in
from authoring.documents.holding import store
from authoring.refusals import Refused
from authoring.secrets import pasted
from runtime.formats.archives import LARGEST, LARGEST_WITH_DOCUMENTS, is_archive
from runtime.formats.collection import read_upload
from runtime.knowledge.pointer import MOST_BYTES, kind_of
from runtime.spec.own_files import Given, is_path
from runtime.spec.problems import Problem
from runtime.spec.reader import Package, Reading, read_agent


class NotImported(Refused):
    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("Nothing was imported.")
        self.problems = list(dict.fromkeys(problems))

    def body(self) -> dict[str, Any]:
        return {"problems": [asdict(problem) for problem in self.problems]}


def uploaded_in(request: HttpRequest) -> dict[str, bytes]:
    """A file's name loses its folders on the way, so `paths` may give one path for each file."""
    files = [file for _, files in request.FILES.lists() for file in files]
    paths = request.POST.getlist("paths") or [file.name or "" for file in files]
    if len(paths) != len(files):
        raise _refused("", "Give one path for each file, or none.")
    others = (file for file in files if not (kind_of(file.name or "") or _is_archive(file)))
    if sum(file.size or 0 for file in others) > LARGEST or sum(f.size or 0 for f in files) > LARGEST_WITH_DOCUMENTS:
        raise _refused("", f"An import holds at most {LARGEST // 10**6} MB, and {MOST_BYTES // 10**6} MB of documents.")
    uploaded: dict[str, bytes] = {}
    for path, file in zip(map(posixpath.normpath, paths), files, strict=True):
        if not is_path(path):
            raise _refused("", f"The path {path[:200]!r} leads outside the agent's folder, or cannot be stored.")
        if path in uploaded:
            raise _refused(path, "Two files have this name. Import their folder, or one at a time.")
        uploaded[path] = file.read()
    return uploaded


def _is_archive(file: "UploadedFile[bytes]") -> bool:
    start = file.read(4)
    file.seek(0)
    return is_archive(start)


def name_for(text: str) -> str:
    """Of a pasted file."""
    found = read_agent(text).format
    if found == "agent-config" and "AgentConfig(" in text:
        return "agent.py"
    return "agent.md" if found == "markdown" else "agent.yaml"


def import_agents(person: Person, uploaded: Mapping[str, bytes]) -> tuple[list[Agent], list[Problem]]:
    """Also gives a warning for each file that was left out."""
    if not uploaded:
        raise _refused("", "Choose a file, or paste one.")
    readings = [_storable(reading) for reading in read_upload(uploaded)]
    if failed := [reading for reading in readings if reading.spec is None]:
        raise NotImported([problem for reading in failed for problem in reading.problems])
    brought = [store().put(data) for reading in readings for data in reading.originals.values()]
    with transaction.atomic():
        packages = (reading.package for reading in readings)
        agents = [drafts.create(person, p.source, p.filename, p.files, drafts.IMPORTED, brought) for p in packages]
    warnings = (
        problem
        for reading in readings
        for problem in reading.problems
        if problem.file != reading.filename
        and problem.file.removeprefix(f"{reading.folder}/") not in reading.package.files
    )
    return agents, list(dict.fromkeys(warnings))


def _storable(reading: Reading) -> Reading:
    """With the errors for which a save would be refused."""
    package, errors = reading.package, list[Problem]()
    files = {name: text for name, text in package.files.items() if "\0" not in text}
    left_out = [
        Problem("warning", name, 1, "", f"{NOT_TEXT} It is left out.") for name in package.files if name not in files
    ]
    if left_out and reading.spec:
        again = read_agent(package.source, package.filename, Given(files))
        errors += [problem for problem in again.problems if problem.severity == "error"]
    if reading.spec and (cause := NOT_TEXT if "\0" in package.source else fault_in(package.filename, files)):
        errors.append(Problem("error", package.filename, 1, "", cause))
    try:
        pasted.keep_out_of_file(package.source, files, package.filename)
    except pasted.KeyInFile as refusal:
        errors += refusal.reading.problems
    return replace(
        reading,
        spec=None if errors else reading.spec,
        problems=(*errors, *reading.problems, *left_out),
        package=Package(package.filename, package.source, files),
    )


def _refused(file: str, message: str) -> NotImported:
    return NotImported([Problem("error", file, 1, "", message)])
