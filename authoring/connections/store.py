"""Connections and the SDK's records, in the database."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from authoring.connections.models import Connection, Record, digest_of
from authoring.storage.encryption import decrypt, encrypt


@dataclass(frozen=True)
class Records:
    """One person's, at one server."""

    person_id: int
    url: str

    @property
    def _owner(self) -> dict[str, Any]:
        return {"person_id": self.person_id, "server": digest_of(self.url)}

    def _at(self, key: str) -> QuerySet[Record]:
        return Record.objects.filter(key=key, **self._owner)

    def get(self, key: str) -> str | None:
        return _value_of(self._at(key).first())

    def replace(self, key: str, expected: str | None, value: str | None, seconds: int | None) -> bool:
        """Only if the value is still `expected`. Of several processes that try at once, one succeeds."""
        record = self._at(key).first()
        if _value_of(record) != expected:
            return False
        expires = None if seconds is None else timezone.now() + timedelta(seconds=seconds)
        fields = {"encrypted": encrypt(value or ""), "expires": expires}
        if record is None:
            Record.objects.filter(expires__lte=timezone.now()).delete()
            return Record.objects.get_or_create(key=key, defaults=fields | self._owner)[1]
        # No two encryptions are alike, so the text also tells whether anyone has written since.
        unchanged = self._at(key).filter(encrypted=record.encrypted)
        return bool(unchanged.delete()[0] if value is None else unchanged.update(**fields))

    def want(self, name: str, agent_id: UUID, challenge: dict[str, str]) -> None:
        fields = {"url": self.url, "name": name, "agent_id": agent_id, "wanted": True, "challenge": challenge}
        Connection.objects.update_or_create(defaults=fields, **self._owner)

    @transaction.atomic
    def forget(self) -> None:
        Record.objects.filter(**self._owner).delete()
        Connection.objects.filter(**self._owner).delete()


def _value_of(record: Record | None) -> str | None:
    if record is None or (record.expires and record.expires <= timezone.now()):
        return None
    return decrypt(record.encrypted)
