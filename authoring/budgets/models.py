from django.db import models

from authoring.accounts.models import Person


class Tally(models.Model):
    """What has been spent, and is held, against one limit. A daily limit has a key for each day."""

    key = models.TextField(primary_key=True)
    spent = models.BigIntegerField(default=0)
    held = models.BigIntegerField(default=0)


class Charge(models.Model):
    """One model call. It is a hold until `cost` is set, and it outlives its conversation."""

    payer = models.ForeignKey(Person, models.PROTECT)
    agent_id = models.UUIDField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    model = models.TextField()
    keys = models.JSONField()
    held = models.BigIntegerField()
    cost = models.BigIntegerField(null=True)
    tokens = models.JSONField(default=dict)
    price = models.TextField(default="")
    estimated = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(cost=None), name="unsettled")]
