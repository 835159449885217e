from typing import Any

from django.db import models
from django.db.models import Q
from django.dispatch import receiver

from authoring.accounts.models import Person, Team
from authoring.accounts.signals import person_removed
from authoring.agents.models import Agent
from authoring.storage.postgres import JsonText
from runtime.spec.destinations import in_words


class Secret(models.Model):
    """A person's, or else a team's."""

    person = models.ForeignKey(Person, models.CASCADE, null=True)
    team = models.ForeignKey(Team, models.CASCADE, null=True)
    name = models.CharField(max_length=100)
    encrypted = models.TextField()
    destinations: "models.JSONField[Any, list[str] | None]" = JsonText(null=True)
    """Where a person's may go. None until its first use, which decides. An empty list allows nowhere."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "name"], name="one_secret_a_name"),
            models.UniqueConstraint(fields=["team", "name"], name="one_team_secret_a_name"),
            models.CheckConstraint(condition=Q(person=None) ^ Q(team=None), name="one_keeper_a_secret"),
        ]

    def __str__(self) -> str:
        return f"the secret {self.name}" + (f" of the team {self.team.name}" if self.team else "")

    @property
    def places(self) -> list[str]:
        return in_words(self.destinations or ())


class Grant(models.Model):
    """Lets one agent send a team's secret to these destinations, for the team's members."""

    secret = models.ForeignKey(Secret, models.CASCADE, related_name="grants")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    destinations: "models.JSONField[Any, list[str]]" = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["secret", "agent"], name="one_grant_an_agent")]

    @property
    def places(self) -> list[str]:
        return in_words(self.destinations)


class Use(models.Model):
    """When a person last ran an agent with a secret, to within an hour."""

    secret = models.ForeignKey(Secret, models.CASCADE, related_name="uses")
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    agent_id = models.UUIDField()
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["secret", "person", "agent_id"], name="one_use_an_agent")]


class PastedKey(models.Model):
    """Taken out of a message to the builder. It waits a short time for the person to store or discard it."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    encrypted = models.TextField()
    expires = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "name"], name="one_pasted_key_a_name")]


@receiver(person_removed)
def forget_all_of(person: Person, **_: object) -> None:
    Secret.objects.filter(person=person).delete()
    PastedKey.objects.filter(person=person).delete()
