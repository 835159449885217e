import uuid
from typing import Any

from django.db import models

from authoring.accounts.models import Person


class Agents(models.QuerySet["Agent"]):
    def visible_to(self, person: Person) -> "Agents":
        return self.filter(owner=person)


class Agent(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(Person, models.PROTECT)
    draft = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")
    """The newest version. There is none until the first write."""
    filename = models.CharField(max_length=200, default="agent.yaml")
    updated = models.DateTimeField(auto_now=True, db_index=True)

    objects = Agents.as_manager()

    @property
    def version(self) -> int:
        return self.draft.number if self.draft else 0

    @property
    def name(self) -> str:
        return self.draft.name if self.draft else "New agent"


class Version(models.Model):
    """The author's own text, which never changes once it is stored."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.TextField()
    source = models.TextField()
    files: "models.JSONField[Any, dict[str, str]]" = models.JSONField(default=dict)
    author = models.ForeignKey(Person, models.PROTECT)
    note = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="one_version_a_number")]
