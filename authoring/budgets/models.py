from django.db import models

from authoring.accounts.models import Person, Team
from authoring.storage.postgres import JsonText


class Budget(models.Model):
    """The limits of one holder. None is no limit. A person without a row has the newcomers' limits."""

    holder = models.TextField(primary_key=True)
    """`person/ID`, `team/ID`, `agent/ID` or `newcomers`."""
    team = models.OneToOneField(Team, models.CASCADE, null=True)
    daily = models.PositiveBigIntegerField(null=True)
    monthly = models.PositiveBigIntegerField(null=True)


class Tally(models.Model):
    """What has been spent, and is held, against one limit. A budget has a key for each day and each month."""

    key = models.TextField(primary_key=True)
    spent = models.BigIntegerField(default=0)
    held = models.BigIntegerField(default=0)
    topped_up = models.BigIntegerField(db_default=0)


class Charge(models.Model):
    """One model call. It is a hold until `cost` is set, and it outlives its conversation and its agent."""

    payer = models.ForeignKey(Person, models.PROTECT)
    agent_id = models.UUIDField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    day = models.DateField(db_index=True)
    model = models.TextField()
    keys = JsonText()
    held = models.BigIntegerField()
    worker = models.BigIntegerField(null=True)
    cost = models.BigIntegerField(null=True)
    tokens = JsonText(default=dict)
    price = models.TextField(default="")
    estimated = models.BooleanField(default=False)
    first_cost = models.BigIntegerField(null=True)
    """What it cost before an admin corrected it."""

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=models.Q(cost=None), name="unsettled"),
            models.Index(fields=["day"], condition=models.Q(estimated=True), name="estimates"),
        ]


class Total(models.Model):
    """The sum of a day's or a month's charges on one agent or model, so that reports need not read the charges."""

    ALL_PAYERS = 0

    pk = models.CompositePrimaryKey("kind", "period", "payer", "start", "name")
    kind = models.CharField(max_length=5)
    """Whether `name` is that of a `model`, or the id of an `agent`."""
    period = models.CharField(max_length=5)
    payer = models.BigIntegerField()
    start = models.DateField()
    name = models.TextField()
    cost = models.BigIntegerField()


class TopUpRequest(models.Model):
    """A person has met a limit, and asks for more until it starts again."""

    person = models.ForeignKey(Person, models.CASCADE)
    holder = models.TextField()
    period = models.CharField(max_length=5)
    lapses = models.DateField()
    note = models.TextField()
    created = models.DateTimeField(auto_now_add=True)
    granted = models.PositiveBigIntegerField(null=True)
    """None while it waits, and zero once it is declined."""
    answered = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lapses", "person", "holder", "period"], condition=models.Q(granted=None), name="one_request"
            )
        ]
