from typing import Literal
from uuid import UUID

from authoring.audit.models import Entry

Kind = Literal["sign-in", "people", "share", "publish", "schedule", "secret", "policy", "budget", "settings", "stop"]


def record(actor_id: int | None, kind: Kind, text: str, agent_id: UUID | None = None) -> None:
    """`text` follows the actor's name, as in "shared helper with bob to run"."""
    Entry.objects.create(actor_id=actor_id, kind=kind, text=text, agent_id=agent_id)
