"""Granting a team's secret to an agent, for the destinations that the admin has seen."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent, Agents, Role, Version
from authoring.audit.trail import record
from authoring.refusals import Conflict
from authoring.secrets.models import Grant, Secret
from authoring.secrets.store import SecretNeed, needs_in


@dataclass(frozen=True)
class Asking:
    """A version that people run, and what it wants of one secret."""

    version: Version
    published: bool
    need: SecretNeed


def asking(agent: Agent, secret: Secret, grant: Grant | None) -> list[Asking]:
    """The published version and, if the agent was found for one of its editors, the draft."""
    found = []
    for version in dict.fromkeys([agent.published, agent.current]):
        spec = drafts.spec_of(agent, version)
        if version and spec and (need := needs_in(spec).get(secret.name)):
            need.secret, need.allowed = secret, grant.destinations if grant else []
            found.append(Asking(version, version == agent.published, need))
    return found


def candidates(admin: Person, secret: Secret) -> Agents:
    """The agents that it is granted to, and those that mention its name."""
    in_published = Q(published__source__contains=secret.name) | Q(published__files__icontains=secret.name)
    in_draft = Q(draft__source__contains=secret.name) | Q(draft__files__icontains=secret.name)
    chosen = Q(id__in=secret.grants.values("agent")) | in_published | (in_draft & Q(role__gte=Role.EDIT))
    return Agent.objects.visible_to(admin).filter(chosen).select_related("draft", "published", "owner")


@transaction.atomic
def grant(admin: Person, secret: Secret, agent: Agent, number: str) -> None:
    """What was granted before stays only while the other version still needs it."""
    versions = asking(agent, secret, secret.grants.select_for_update(no_key=True).filter(agent=agent).first())
    if not (seen := next((each for each in versions if str(each.version.number) == number), None)):
        raise Conflict("The agent has changed since you looked. Check where it sends the secret now.")
    kept = [destination for each in versions if each.need.met for destination in each.need.destinations]
    destinations = list(dict.fromkeys([*seen.need.destinations, *kept]))
    Grant.objects.update_or_create(secret=secret, agent=agent, defaults={"destinations": destinations})
    receivers = ", ".join(dict.fromkeys(use.receiver for use in seen.need.uses))
    record(
        admin.id, "secret", f"granted {secret} to version {number} of {seen.version.name}, for {receivers}", agent.id
    )


def stale_secrets(secrets: list[Secret]) -> set[int]:
    """The ids of those that an agent's published version, or else its draft, would send where they may not go."""
    grants = Grant.objects.filter(secret__in=secrets, agent__deleted=False)
    return {
        grant.secret_id
        for grant in grants.select_related("secret", "agent__draft", "agent__published")
        if any(not each.need.met for each in asking(grant.agent, grant.secret, grant)[:1])
    }
