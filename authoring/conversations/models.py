import uuid
from pathlib import Path

from django.db import models
from django.db.models import Q
from django.utils import timezone

from authoring import home
from authoring.accounts.models import Membership, Person, Team
from authoring.agents.models import Agent, Version

LONGEST_TITLE = 120
UNTITLED = "New conversation"


class Conversations(models.QuerySet["Conversation"]):
    def of(self, person: Person) -> "Conversations":
        return self.filter(person=person).select_related("agent", "version")

    def shared_with(self, person: Person) -> "Conversations":
        teams = Membership.objects.filter(person=person).values("team")
        shares = Reader.objects.filter(Q(person=person) | Q(team__in=teams))
        shared = self.filter(id__in=shares.values("conversation"), person__is_active=True, version__isnull=False)
        return shared.exclude(person=person).select_related("agent", "version", "person")


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.PROTECT, db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="conversations", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, null=True)
    """The version that it began with and keeps. None when it is with the builder, about the agent."""
    title = models.CharField(max_length=LONGEST_TITLE, null=True)  # noqa: DJ001
    """None until the first message or a rename."""
    origin = models.CharField(max_length=20, default="")
    """What began it, if no person did: "mcp", "openai", "schedule" or "webhook". Those are listed apart."""
    unsent = models.TextField(default="")
    """Of a fork: the message that waits in the box."""
    created = models.DateTimeField(auto_now_add=True)
    active = models.DateTimeField(default=timezone.now)
    awake = models.BooleanField(default=False)
    """Written with the events, so that a restart finds unfinished turns and timers without reading every log."""

    objects = Conversations.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["person", "origin"], condition=models.Q(awake=True), name="awake"),
            models.Index(fields=["person", "-active"], name="newest_of_a_person"),
            models.Index(fields=["agent", "person", "created"], name="with_an_agent"),
            models.Index(fields=["agent", "person", "origin", "created"], condition=Q(version=None), name="building"),
        ]

    @property
    def name(self) -> str:
        return self.title or UNTITLED

    @property
    def workspace(self) -> Path:
        return home.workspaces() / self.id.hex

    @property
    def results(self) -> Path:
        return home.results() / self.id.hex


class StoredEvent(models.Model):
    pk = models.CompositePrimaryKey("conversation_id", "seq")
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    seq = models.PositiveIntegerField()
    json = models.TextField()


class SearchText(models.Model):
    """What was said up to event `seq` since the row before, folded for search. At 0 stands the title."""

    pk = models.CompositePrimaryKey("conversation_id", "seq")
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    seq = models.PositiveIntegerField()
    text = models.TextField()


class OpenApproval(models.Model):
    """An approval that has no answer yet. It is written with the events, so the inbox reads no logs."""

    pk = models.CompositePrimaryKey("conversation_id", "approval_id")
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    approval_id = models.CharField(max_length=64)
    expires_at = models.FloatField(db_index=True)
    json = models.TextField()


class Reader(models.Model):
    """A person, or else a team, who may read a conversation."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="readers")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "person"], name="one_reader_a_person"),
            models.UniqueConstraint(fields=["conversation", "team"], name="one_reader_a_team"),
        ]

    @property
    def name(self) -> str:
        return self.person.name if self.person else self.team.name if self.team else ""
