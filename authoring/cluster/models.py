from django.db import models


class Order(models.Model):
    """A call that one process wants a worker to make. It lasts until the caller has read its outcome."""

    subject = models.UUIDField()
    """Only the worker that attends to this takes the order."""
    call = models.TextField()
    worker = models.BigIntegerField(null=True)
    """Set before the call is made, so that none is made twice."""
    outcome = models.TextField(null=True)  # noqa: DJ001
    created = models.DateTimeField(auto_now_add=True)


class Stamp(models.Model):
    """Counts the changes to something that processes keep in memory."""

    topic = models.CharField(primary_key=True, max_length=20)
    count = models.BigIntegerField(default=0)
