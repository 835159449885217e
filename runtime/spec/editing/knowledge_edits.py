"""Keeping `knowledge` in step with an agent's documents. Every other byte of its file stays as it was."""

import fnmatch
import posixpath
from collections.abc import Sequence
from typing import Any

from runtime.knowledge.citations import SEARCH
from runtime.knowledge.listed import documents_of
from runtime.spec.editing.yaml_splices import data_of, with_value

FOLDER = "documents/"
"""Where uploaded documents go."""


def with_knowledge(source: str, entries: Sequence[str], may_search: bool = True) -> str:
    """With these entries too, and unless told otherwise, leave to search them. Raises CannotRewrite."""
    data = data_of(source)
    listed = _names(data.get("knowledge"))
    known = set(map(posixpath.normpath, listed))
    if missing := [entry for entry in entries if posixpath.normpath(entry) not in known]:
        source = with_value(source, "knowledge", [*listed, *missing])
    if not may_search:
        return source
    if data.get("tools") == []:  # It is another way to write `allowed_tools: []`.
        return with_value(with_value(source, "tools", {}), "allowed_tools", [SEARCH])
    allowed = data.get("allowed_tools")
    if isinstance(allowed, list) and not any(fnmatch.fnmatchcase(SEARCH, pattern) for pattern in _names(allowed)):
        source = with_value(source, "allowed_tools", [*allowed, SEARCH])
    return source


def with_documents_changed(source: str, added: Sequence[str], gone: str = "") -> str:
    """`added` are files beside it from now on. Raises CannotRewrite."""
    data = data_of(source)
    listed, inline = _names(data.get("knowledge")), data.get("files") or {}
    if inline.keys() & {gone, *added}:
        source = with_value(source, "files", {path: inline[path] for path in inline if path not in (gone, *added)})
    kept = [entry for entry in listed if posixpath.normpath(entry) != gone or gone in added]
    if kept != listed:
        # Its evals and `allowed_tools` may name the search, so the last document does not take that away.
        source = with_value(source, "knowledge", kept or [FOLDER])
    all_named = len(documents_of(kept, dict.fromkeys(added, ""))) == len(added)
    return source if all_named else with_knowledge(source, [FOLDER])


def _names(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
