"""An admin's list of the models that may be called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

Allowed = Callable[[], Sequence[str]]
"""Asked before each call, so that a change reaches turns that have begun. An empty list allows every model."""
AT = " at "


@dataclass(frozen=True)
class Destination:
    provider: str
    model_id: str
    address: str | None = None
    """One that an agent's file gave. Any model can answer to any id there, so an entry has to name the address."""

    def refusal(self, entries: Sequence[str]) -> str | None:
        if not entries or any(map(self._matches, entries)):
            return None
        name = f"{self.model_id}{AT}{self.address}" if self.address else self.model_id
        return f'The model "{name}" is not allowed here. Use another, or ask an admin to allow it on the Models page.'

    def _matches(self, entry: str) -> bool:
        pattern, _, address = entry.partition(AT)
        if address or self.address:
            same = bool(address and self.address) and address.rstrip("/") == str(self.address).rstrip("/")
            return same and fnmatchcase(self.model_id, pattern)
        return fnmatchcase(f"{self.provider}/{self.model_id}" if "/" in pattern else self.model_id, pattern)
