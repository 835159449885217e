"""That each document is there, and of a kind that can be read. None is opened here."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from runtime.knowledge.citations import SEARCH
from runtime.knowledge.pointer import KINDS_IN_WORDS, MOST_DOCUMENTS, kind_of, refusal
from runtime.spec.family import folders_at
from runtime.spec.own_files import OwnFiles, SeenFrom, Source, is_path
from runtime.spec.problems import Finding, Severity, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec

MOST_NAMED = 5


def check_top(spec: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for place, agent in spec.family():
        for finding in _check(agent, SeenFrom(folders_at(spec, place), files)):
            yield replace(finding, location=(*place, *finding.location))


def _check(agent: AgentBody, files: Source) -> Iterator[Finding]:
    if agent.knowledge and SEARCH in agent.tools:
        yield Finding("error", ("tools", SEARCH), f'"{SEARCH}" is the tool that searches its documents. Rename this.')
    if agent.knowledge and not agent.allows(SEARCH):
        yield Finding("warning", ("knowledge",), f"It cannot search these, since allowed_tools lacks {SEARCH}.")
    for index, entry in enumerate(agent.knowledge):
        try:
            yield from (Finding(severity, ("knowledge", index), text) for severity, text in _take(entry, files))
        except ValueError as error:
            yield Finding("error", ("knowledge", index), str(error))


def _take(entry: str, files: Source) -> Iterator[tuple[Severity, str]]:
    path = posixpath.normpath(entry)
    if not is_path(path):
        raise ValueError(f'"{entry[:200]}" is not a file or a folder inside the agent\'s own, such as documents/.')
    if kind_of(path) and files.document(path) is not None:
        return
    # Office keeps a ~$ file beside each one that is open.
    inside = [name for name in files.names_in(path) if not posixpath.basename(name).startswith("~$")]
    if len(inside) > MOST_DOCUMENTS:
        raise ValueError(f"{path}/ holds over {MOST_DOCUMENTS:,} files. Remove some.")
    for name in filter(kind_of, inside):
        if files.document(name) is None:
            yield "warning", f"{name[:200]!r} is left out, since its name is too long or cannot be stored."
    if others := [name for name in inside if not kind_of(name)]:
        named = ", ".join(others[:MOST_NAMED]) + (f" and {len(others) - MOST_NAMED} more" * (len(others) > MOST_NAMED))
        yield "warning", f"Not searched: {named}. Documents are {KINDS_IN_WORDS} files."
    if inside:
        return
    if entry.endswith("/"):
        yield "warning", f"There are no documents in {entry} yet."
    elif posixpath.splitext(path)[1] and not kind_of(path):
        raise ValueError(refusal(path, 0))
    else:
        beside = list(files.names_in(folder)) if (folder := posixpath.dirname(path)) else []
        advice = did_you_mean(path, beside) if beside else "Add it, or remove this line."
        raise ValueError(f'There is no file or folder "{entry}" among the agent\'s own. {advice}')
