"""Which of an agent's files its `knowledge` names."""

import posixpath
from collections.abc import Mapping, Sequence

from runtime.knowledge.pointer import kind_of

CORRECTIONS = "corrections.md"
"""Where the builder for small models keeps corrected facts, each under its question."""


def documents_of(knowledge: Sequence[str], files: Mapping[str, str]) -> dict[str, str]:
    """By path, each as a pointer, or as its text where it was written inline."""
    named = {posixpath.normpath(entry) for entry in knowledge}
    folders = tuple(f"{entry}/" for entry in named)
    return {
        path: files[path] for path in sorted(files) if (path in named or path.startswith(folders)) and kind_of(path)
    }
