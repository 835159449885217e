"""Each attached file has a folder among its conversation's stored results. Events hold only its id, name and size."""

import re
import secrets
import string
from dataclasses import dataclass
from pathlib import Path

from runtime.events import Attachment

ID_LETTERS = 16
PREFIX = "attached."
"""No id of a tool call has a dot."""


def new_id() -> str:
    """Letters only, so that a policy which blanks out numbers leaves it whole."""
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(ID_LETTERS))


@dataclass(frozen=True)
class StoredAttachment:
    results: Path
    id: str

    @classmethod
    def all_in(cls, results: Path) -> list["StoredAttachment"]:
        """The oldest first."""
        found = sorted(results.glob(f"{PREFIX}*/about.json"), key=lambda path: path.stat().st_mtime_ns)
        return [cls(results, path.parent.name.removeprefix(PREFIX)) for path in found]

    @property
    def folder(self) -> Path:
        return self.results / f"{PREFIX}{self.id}"

    @property
    def file(self) -> Path:
        return self.folder / "file"

    @property
    def text(self) -> Path:
        return self.folder / "text"

    @property
    def about(self) -> Path:
        """Written last, so that an attachment is whole or is not there."""
        return self.folder / "about.json"

    @property
    def sent_mark(self) -> Path:
        return self.folder / "sent"

    def passed(self, message: int) -> Path:
        """A line with its name, and its text, as the policies passed them with that message."""
        return self.folder / f"passed.{message}"

    def name_and_text(self, message: int) -> tuple[str, str]:
        name, _, text = self.passed(message).read_bytes().decode().partition("\n")
        return name, text

    def shown(self, message: int) -> Path:
        """What the model's history holds of it."""
        return self.folder / f"shown.{message}"

    def attachment(self) -> Attachment | None:
        if not re.fullmatch(f"[a-z]{{{ID_LETTERS}}}", self.id):
            return None
        try:
            return Attachment.model_validate_json(self.about.read_bytes())
        except FileNotFoundError:
            return None
