from django.db import models

from authoring.accounts.models import Person
from authoring.agents.models import Agent


class Held(models.Model):
    """Some version of this agent has the document with these bytes."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="held")
    sha256 = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "sha256"], name="held_once")]


class PendingDocument(models.Model):
    """A document that joins its agent with the first version. One from Home has no agent yet."""

    person = models.ForeignKey(Person, models.CASCADE)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="waiting")
    path = models.TextField()
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
