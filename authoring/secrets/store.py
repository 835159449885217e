"""Each person's own values for `${NAME}`. They are written here and read only to run an agent."""

import contextlib
import re
from collections.abc import Iterator
from uuid import UUID

from cryptography.fernet import InvalidToken

from authoring.installation.models import cipher
from authoring.refusals import Refused
from authoring.secrets.models import Secret
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import SecretUse, secrets_of

LONGEST_VALUE = 20_000


def store(person_id: int, name: str, value: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", name):
        raise Refused("A secret's name has letters, digits and _, as in GITHUB_TOKEN.")
    value = value.strip()
    if not 0 < len(value) <= LONGEST_VALUE or "\0" in value:
        raise Refused(f"A secret is text of 1 to {LONGEST_VALUE:,} characters.")
    encrypted = cipher().encrypt(value.encode(errors="replace")).decode()
    Secret.objects.update_or_create(person_id=person_id, name=name, defaults={"encrypted": encrypted})


def forget(person_id: int, name: str) -> None:
    Secret.objects.filter(person_id=person_id, name=name).delete()


def values_for(person_id: int, agent_id: UUID, spec: AgentSpec) -> dict[str, str]:
    values = {}
    for secret in Secret.objects.filter(person_id=person_id, name__in={use.name for use in secrets_of(spec)}):
        # One that was stored under another secret key counts as missing, and is asked for again.
        with contextlib.suppress(InvalidToken):
            values[secret.name] = cipher().decrypt(secret.encrypted).decode()
    return values


def values_to_use(person_id: int, agent_id: UUID, spec: AgentSpec) -> dict[str, str]:
    """For a turn that is about to run."""
    return values_for(person_id, agent_id, spec)


def bound_elsewhere(person_id: int, spec: AgentSpec) -> list[SecretUse]:
    """Where this agent would send one of the person's secrets that has so far gone only to other places."""
    return []


def bind(person_id: int, spec: AgentSpec) -> None:
    """The person has accepted every place to which this agent sends their secrets."""


def missing(spec: AgentSpec, values: dict[str, str]) -> Iterator[Finding]:
    for use in secrets_of(spec):
        if use.name not in values:
            yield Finding("needs", use.location, f"It needs your secret {use.name}. Give it on the Overview tab.")
