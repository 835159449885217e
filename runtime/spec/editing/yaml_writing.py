"""Writing YAML in the manner of the file that it goes into."""

import io
import re
from typing import Any

from ruamel.yaml import YAML


class CannotRewrite(Exception):
    pass


def editor_for(source: str) -> YAML:
    """An editor that indents as the file does."""
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 1_000_000
    editor.explicit_start = source.startswith("---")
    nested = re.search(r"^\w+:\s*\n( +)[\w\"']", source, re.MULTILINE)
    listed = re.search(r"^( *)\w+:\s*\n\1( *)- ", source, re.MULTILINE)
    offset = len(listed[2]) if listed else 2
    editor.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
    return editor


def dump(editor: YAML, data: Any) -> str:
    text = io.StringIO()
    editor.dump(data, text)
    return text.getvalue()


class Rewrite:
    """Change `data`, which keeps its comments, and then take `text`."""

    def __init__(self, source: str) -> None:
        self._editor, self._newline = editor_for(source), "\r\n" if "\r\n" in source else "\n"
        self.data: Any = self._editor.load(source.replace("\r\n", "\n"))

    def text(self) -> str:
        return dump(self._editor, self.data).replace("\n", self._newline)
