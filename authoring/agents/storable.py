"""Which files a version may hold: those that an export can carry, and an import then gives back."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from runtime.formats.collection import CLUTTER
from runtime.knowledge.pointer import MOST_BYTES, MOST_DOCUMENTS, pointers_in
from runtime.spec.own_files import MOST_CHARACTERS, MOST_FILES, is_path
from runtime.spec.yaml_text import MAX_BYTES

NOT_TEXT = "This file has a NUL character, so it is not text."
OF_WINDOWS = re.compile(r"\\|^.:/")


def fault_in(filename: str, files: Mapping[str, str]) -> str | None:
    documents = pointers_in(files).values()
    if len(documents) > MOST_DOCUMENTS or sum(document.size for document in documents) > MOST_BYTES:
        return f"An agent has at most {MOST_DOCUMENTS:,} documents and {MOST_BYTES // 10**6} MB in them."
    if len(files) - len(documents) > MOST_FILES or sum(map(len, files.values())) > MOST_CHARACTERS:
        return f"An agent has at most {MOST_FILES} other files and {MOST_CHARACTERS:,} characters in them."
    if filename in files:
        return f"{filename} is the agent's own file, so it cannot be one of its other files."
    for name in (filename, *files):
        if not is_path(name) or OF_WINDOWS.search(name):
            return f"The path {name[:200]!r} leads outside the agent's folder, or cannot be stored."
        if CLUTTER.search(name):
            return f"{name} is never kept with an agent, like every .env or .git file."
        if any(str(folder) in files or str(folder) == filename for folder in PurePosixPath(name).parents):
            return f"A file and a folder of {name} cannot have the same name."
    for name, text in files.items():
        if "\0" in text:
            return f"{name}: {NOT_TEXT}"
        if len(text.encode(errors="replace")) > MAX_BYTES:
            return f"{name} is larger than {MAX_BYTES:,} bytes."
    return None
