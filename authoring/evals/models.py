import uuid

from django.db import models
from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents.models import Version

RUNNING = "running"


class Suite(models.Model):
    """What a version's file says about its evals, so that a list of versions need not read their files."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="+")
    enabled = models.PositiveIntegerField()
    manual = models.PositiveIntegerField()
    """Of those, the ones that expect nothing."""
    harness = models.TextField()
    model = models.TextField()
    tier = models.CharField(max_length=20)
    own_key = models.BooleanField()


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    model = models.TextField()
    harness = models.TextField(default="")
    """Empty for the file's own."""
    batch = models.UUIDField(default=uuid.uuid4)
    """Runs that share one take turns, and count as one."""
    on_own_model = models.BooleanField()
    """And on its own harness, when it began. An admin may have changed the installation's model since."""
    by_builder = models.BooleanField()
    worker = models.BigIntegerField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    ended = models.DateTimeField(null=True, db_index=True)
    stopped = models.TextField(default="")
    """Why it ended early."""
    cost = models.BigIntegerField(default=0)
    """With what the cases that were cut short had spent."""


class Outcome(models.Model):
    """One case in one run. It is stored before the case begins, so no crash leaves an older pass standing."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="outcomes")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    model = models.TextField()
    harness = models.TextField(default="")
    name = models.TextField()
    latest = models.BooleanField(default=True)
    status = models.CharField(max_length=10, default=RUNNING)
    reason = models.TextField(default="")
    seconds = models.FloatField(default=0)
    cost = models.BigIntegerField(default=0)
    reached_outside = models.BooleanField(default=False)
    transcript = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "name"], name="one_outcome_a_case"),
            models.UniqueConstraint(
                fields=["version", "model", "harness", "name"], condition=Q(latest=True), name="one_latest"
            ),
        ]

    def hidden_from(self, person_id: int) -> bool:
        return self.reached_outside and self.run.person_id != person_id
