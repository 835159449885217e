"""The values of `${NAME}`, and where each may go. They are written here and read only to run an agent."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from authoring.accounts.models import Team
from authoring.audit.trail import record
from authoring.refusals import Refused
from authoring.secrets.models import Grant, Secret, Use
from authoring.storage.encryption import decrypt, encrypt
from runtime.spec.destinations import in_words, plain
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import SecretUse, secrets_of

LONGEST_VALUE = 20_000
AUDIT_USE_EVERY = timedelta(hours=1)


@dataclass
class SecretNeed:
    """One name that an agent uses, and how it stands for one person."""

    name: str
    uses: list[SecretUse]
    secret: Secret | None = None
    allowed: Collection[str] | None = ()
    """None allows any destination."""

    @property
    def destinations(self) -> list[str]:
        return list(dict.fromkeys(use.destination for use in self.uses))

    @property
    def places(self) -> list[str]:
        return in_words(self.destinations, self.allowed or ())

    @property
    def unbound(self) -> list[SecretUse]:
        return [use for use in self.uses if self.allowed is not None and use.destination not in self.allowed]

    @property
    def met(self) -> bool:
        return self.secret is not None and not self.unbound

    @property
    def readable(self) -> bool:
        return any(use.readable for use in self.uses)


def sealed(value: str) -> str:
    value = value.replace("\r\n", "\n").strip()
    if not 0 < len(value) <= LONGEST_VALUE or "\0" in value:
        raise Refused(f"A secret is text of 1 to {LONGEST_VALUE:,} characters.")
    return encrypt(value)


def opened(encrypted: str) -> str:
    return decrypt(encrypted) or ""


@transaction.atomic
def store(person_id: int, name: str, value: str, team: Team | None = None) -> Secret:
    """As the person's own, or for a team of theirs. A new value keeps the bindings and grants."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", name):
        raise Refused("A secret's name has letters, digits and _, as in GITHUB_TOKEN.")
    keeper = {"team_id": team.id} if team else {"person_id": person_id}
    secret, new = Secret.objects.update_or_create({"encrypted": sealed(value)}, None, name=name, **keeper)
    record(person_id, "secret", f"{'stored' if new else 'replaced'} {secret}")
    return secret


def needs_in(spec: AgentSpec) -> dict[str, SecretNeed]:
    return _needs(secrets_of(spec), {})


def _needs(uses: Iterable[SecretUse], own: Mapping[str, Secret]) -> dict[str, SecretNeed]:
    needs: dict[str, SecretNeed] = {}
    for use in uses:
        needs.setdefault(use.name, SecretNeed(use.name, [])).uses.append(use)
    for need in needs.values():
        if (secret := own.get(need.name)) and opened(secret.encrypted):
            need.secret, need.allowed = secret, secret.destinations
    return needs


def needs_of(person_id: int, agent_id: UUID, spec: AgentSpec) -> list[SecretNeed]:
    """The person's own secret comes first, even when it may not go there."""
    needs = _with_own(person_id, spec)
    if lacking := [name for name, need in needs.items() if need.secret is None]:
        grants = Grant.objects.filter(
            agent_id=agent_id, secret__name__in=lacking, secret__team__memberships__person_id=person_id
        )
        for grant in grants.select_related("secret__team").order_by("id"):
            if not (need := needs[grant.secret.name]).met and opened(grant.secret.encrypted):
                need.secret, need.allowed = grant.secret, grant.destinations
    return list(needs.values())


def _with_own(person_id: int, spec: AgentSpec) -> dict[str, SecretNeed]:
    uses = list(secrets_of(spec))
    return _needs(uses, own_for(person_id, uses))


def own_for(person_id: int, uses: Iterable[SecretUse]) -> dict[str, Secret]:
    names = {use.name for use in uses}
    return {each.name: each for each in Secret.objects.filter(person_id=person_id, name__in=names)} if names else {}


def values_for(person_id: int, agent_id: UUID, spec: AgentSpec) -> dict[str, str]:
    """What a turn would get. It binds nothing."""
    return _values(needs_of(person_id, agent_id, spec))


def values_to_use(person_id: int, agent_id: UUID, spec: AgentSpec, by_builder: bool = False) -> dict[str, str]:
    """For a turn that is about to run. Only a person's own act decides where a secret first goes."""
    needs = [need for need in needs_of(person_id, agent_id, spec) if need.allowed is not None or not by_builder]
    for need in needs:
        if need.allowed is None:
            _bind(person_id, need, only_if_unused=True)
    _note_use(person_id, agent_id, [need.secret for need in needs if need.secret and need.met])
    return _values(needs)


def _values(needs: list[SecretNeed]) -> dict[str, str]:
    return {need.name: opened(need.secret.encrypted) for need in needs if need.secret and need.met}


def _note_use(person_id: int, agent_id: UUID, secrets: list[Secret]) -> None:
    now = timezone.now()
    lately = Use.objects.filter(person_id=person_id, agent_id=agent_id, at__gt=now - AUDIT_USE_EVERY)
    noted = set(lately.filter(secret__in=secrets).values_list("secret_id", flat=True))
    for secret in (secret for secret in secrets if secret.id not in noted):
        with transaction.atomic():
            if Secret.objects.select_for_update(no_key=True).filter(id=secret.id).exists():
                Use.objects.update_or_create(
                    secret=secret, person_id=person_id, agent_id=agent_id, defaults={"at": now}
                )
            record(person_id, "secret", f"used {secret}", agent_id)


def bound_elsewhere(uses: Iterable[SecretUse], own: Mapping[str, Secret]) -> list[str]:
    """In words, where an agent would send a secret of the person's that has so far gone only to other places."""
    needs = _needs(uses, own).values()
    return [use.words(need.allowed or ()) for need in needs if need.secret for use in need.unbound]


def bind(person_id: int, spec: AgentSpec, only: str | None = None) -> None:
    """The person has accepted every place to which this agent sends their secrets, or the one named."""
    for need in _with_own(person_id, spec).values():
        if need.secret and only in (None, need.name):
            _bind(person_id, need)


@transaction.atomic
def _bind(person_id: int, need: SecretNeed, only_if_unused: bool = False) -> None:
    # Read again under a lock, so that of two first uses at once only one decides.
    need.secret = secret = (
        Secret.objects.select_for_update(no_key=True).filter(person_id=person_id, name=need.name).first()
    )
    if secret is None:
        return
    if secret.destinations is None or not only_if_unused:
        need.allowed = before = secret.destinations or []
        if receivers := ", ".join(dict.fromkeys(use.receiver for use in need.unbound)):
            secret.destinations = list(dict.fromkeys([*before, *need.destinations]))
            secret.save(update_fields=["destinations"])
            record(person_id, "secret", f"let {secret} go to {receivers}")
    need.allowed = secret.destinations


@transaction.atomic
def unbind(person_id: int, name: str, place: str) -> None:
    secret = Secret.objects.select_for_update(no_key=True).filter(person_id=person_id, name=name).first()
    if secret and secret.destinations and place in secret.places:
        secret.destinations = [each for each in secret.destinations if plain(each) != place]
        secret.save(update_fields=["destinations"])
        record(person_id, "secret", f"took a destination away from {secret}")


def missing(spec: AgentSpec, values: dict[str, str]) -> Iterator[Finding]:
    for use in secrets_of(spec):
        if use.name not in values:
            message = f"It needs your secret {use.name}, and your permission to give it to {use.receiver}."
            yield Finding("needs", use.location, message)
