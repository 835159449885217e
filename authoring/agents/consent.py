"""Nobody runs what someone else wrote before they have accepted its card."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.db import transaction

from authoring.agents.models import Consent
from authoring.installation.places import powers_here
from authoring.installation.server_settings import server_settings
from authoring.refusals import Conflict
from authoring.secrets import store
from authoring.secrets.models import Secret
from runtime.spec.destinations import CHANGED
from runtime.spec.gains import gains, listed
from runtime.spec.powers import UNCONFINED, Power, powers_of
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import SecretUse, secrets_of


@dataclass(frozen=True)
class ConsentRequest:
    """A card that waits for a person's yes."""

    version: int
    gains: list[str]
    """Since the card that they last accepted. None the first time."""

    def __str__(self) -> str:
        if self.gains:
            return f"Version {self.version} can also {listed(self.gains)}."
        return "Someone else wrote this agent."


class ConsentMissing(Conflict):
    def __init__(self, question: ConsentRequest) -> None:
        super().__init__(f"{question} Accept its permissions before you run it.")
        self.question = question

    def body(self) -> dict[str, Any]:
        return super().body() | asdict(self.question)


@dataclass(frozen=True)
class Asks:
    """What a version needs a yes to."""

    version: int
    powers: list[Power]
    secrets: list[SecretUse]

    @classmethod
    def of(cls, version: int, spec: AgentSpec, unsandboxed: bool) -> "Asks":
        return cls(version, powers_of(spec, unsandboxed), list(secrets_of(spec)))

    def question(self, accepted: list[Power], own: Mapping[str, Secret]) -> ConsentRequest | None:
        found = [*gains(accepted, self.powers), *store.bound_elsewhere(self.secrets, own)]
        new = [words for words in dict.fromkeys(found) if words + CHANGED not in found]
        return ConsentRequest(self.version, new) if new else None


def question_for(person_id: int, agent_id: UUID, version: int, spec: AgentSpec) -> ConsentRequest | None:
    if (accepted := _accepted(person_id, agent_id)) is None:
        return ConsentRequest(version, [])
    asks = Asks.of(version, spec, server_settings().unsandboxed)
    return asks.question(accepted, store.own_for(person_id, asks.secrets))


def accepted_by(person_id: int, **only: Any) -> dict[UUID, list[Power]]:
    rows = Consent.objects.filter(person_id=person_id, **only).values_list("agent", "powers")
    return {agent_id: [Power(**power) for power in powers] for agent_id, powers in rows}


def check(person_id: int, agent_id: UUID, version: int, spec: AgentSpec) -> None:
    if question := question_for(person_id, agent_id, version, spec):
        raise ConsentMissing(question)


def accepted_no_sandbox(person_id: int, agent_id: UUID) -> bool:
    return any(power.key == UNCONFINED for power in _accepted(person_id, agent_id) or ())


@transaction.atomic
def accept(person_id: int, agent_id: UUID, spec: AgentSpec) -> None:
    _remember(person_id, agent_id, spec)
    store.bind(person_id, spec)


def follow_edit(person_id: int, agent_id: UUID, before: Reading | None, after: AgentSpec) -> None:
    """People accept what they write, but an edit does not accept what a colleague had added before it."""
    accepted = _accepted(person_id, agent_id) if before else None
    if before is None or (before.spec and accepted is not None and not gains(accepted, powers_here(before.spec))):
        _remember(person_id, agent_id, after)


def _accepted(person_id: int, agent_id: UUID) -> list[Power] | None:
    return next(iter(accepted_by(person_id, agent_id=agent_id).values()), None)


def _remember(person_id: int, agent_id: UUID, spec: AgentSpec) -> None:
    powers = [asdict(power) for power in powers_here(spec) if power.words]
    Consent.objects.update_or_create(person_id=person_id, agent_id=agent_id, defaults={"powers": powers})
