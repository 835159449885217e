import uuid
from pathlib import Path

from django.db import models

from authoring import home
from authoring.accounts.models import Person
from authoring.agents.models import Agent, Version


class Conversations(models.QuerySet["Conversation"]):
    def of(self, person: Person) -> "Conversations":
        return self.filter(person=person).select_related("agent", "version")


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.PROTECT)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="conversations")
    version = models.ForeignKey(Version, models.CASCADE, null=True)
    """The version that it began with and keeps. None when it is with the builder, about the agent."""
    created = models.DateTimeField(auto_now_add=True)
    awake = models.BooleanField(default=False)
    """Written with the events, so that a restart finds unfinished turns and timers without reading every log."""

    objects = Conversations.as_manager()

    class Meta:
        indexes = [models.Index(fields=["awake"], condition=models.Q(awake=True), name="awake")]

    @property
    def workspace(self) -> Path:
        return home.workspaces() / self.id.hex

    @property
    def results(self) -> Path:
        return home.folder() / "results" / self.id.hex


class StoredEvent(models.Model):
    pk = models.CompositePrimaryKey("conversation_id", "seq")
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    seq = models.PositiveIntegerField()
    json = models.TextField()
