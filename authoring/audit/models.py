from django.db import models

from authoring.accounts.models import Person


class Entry(models.Model):
    """Something that happened. It never holds a secret, or text from a conversation."""

    created = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(Person, models.PROTECT, null=True)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    agent_id = models.UUIDField(null=True)
