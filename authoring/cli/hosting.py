"""The set-up that the commands which run an agent share."""

import asyncio
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.library import find, with_harnesses
from authoring.cli.models import catalog_for, settings_for
from authoring.cli.printing import note
from runtime.host import Host
from runtime.knowledge.listed import documents_of
from runtime.knowledge.store import DocumentStore
from runtime.ledger import MemoryLedger
from runtime.needs import needs
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.spec.family import folders_at
from runtime.spec.own_files import seen_from
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import secrets_of
from runtime.tools.tool import ToolFailed


def folder_at(given: Path) -> Path:
    if not (workspace := given.resolve()).is_dir():
        raise SetupError(f"The workspace {workspace} is not a folder.")
    return workspace


def read(path: str, model: str | None, harness: str | None = None, unsandboxed: bool = False) -> Reading:
    """Read the agent as it is to run, and print its problems."""
    executor = {key: value for key, value in (("harness", harness), ("model", model)) if value}
    reading = with_harnesses(find(path, executor))
    for problem in reading.problems:
        if not (unsandboxed and problem.path == "os_env.sandbox.type" and problem.severity == "warning"):
            note(str(problem))
    if reading.spec and reading.blocking and not find(path, executor | {"harness": "api"}).blocking:
        note("Only its harness is lacking. Pass --harness api to run it on Greenroom's own.")
    for data in reading.originals.values() if reading.spec else ():
        try:
            DocumentStore(home.documents()).put(data)
        except OSError as error:
            raise SetupError(f"Cannot keep its documents in {home.documents()}: {error.strerror}.") from error
    return reading


@contextmanager
def host_for(spec: AgentSpec, workspace: Path, unsandboxed: bool = False) -> Iterator[Host]:
    settings = settings_for(spec)
    catalog = catalog_for(spec.executor, settings)
    findings = list(needs(spec, catalog, settings, home.harnesses()))
    if lacking := [finding.message for finding in findings if finding.severity != "warning"]:
        raise SetupError(" ".join(dict.fromkeys(lacking)))
    for message in dict.fromkeys(finding.message for finding in findings):
        note(f"warning: {message}")
    store = DocumentStore(home.documents())
    prepare_documents(spec, store)
    with tempfile.TemporaryDirectory() as results:
        hidden = [home.folder(), Path(results)]
        place = Place(workspace, workspace, hidden, True, Reach(["*"]), unsandboxed, home.temporary())
        secrets = secrets_from_environment(spec)
        yield Host(
            catalog,
            MemoryLedger(),
            place,
            Path(results),
            secrets,
            lambda: settings,
            harnesses=home.harnesses(),
            documents=store,
        )


def prepare_documents(spec: AgentSpec, store: DocumentStore) -> None:
    """Before any model is paid, so that the person learns at once which cannot be read."""
    for place, agent in spec.family():
        if documents := documents_of(agent.knowledge, seen_from(folders_at(spec, place), spec.files)):
            from runtime.knowledge.index import prepare

            try:
                failures = asyncio.run(prepare(store, documents))
            except ToolFailed as failure:
                raise SetupError(str(failure)) from failure
            for name, reason in failures.items():
                note(f"warning: {name} is not searched. {reason}")


def secrets_from_environment(spec: AgentSpec) -> dict[str, str]:
    names = list(dict.fromkeys(use.name for use in secrets_of(spec)))
    if unset := [name for name in names if not os.environ.get(name)]:
        raise SetupError(f"The agent needs these variables, which are not set: {', '.join(unset)}.")
    return {name: os.environ[name] for name in names}
