from django.db import models

from authoring.accounts.models import Person


class Entry(models.Model):
    """Something that happened. It never holds a secret, or text from a conversation."""

    created = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(Person, models.PROTECT, null=True, db_index=False)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    agent_id = models.UUIDField(null=True)

    class Meta:
        # Each filter of the page reads its newest entries straight from one of these.
        indexes = [
            models.Index(fields=[*by.split(), "id"], name=f"entries_by_{by.replace(' ', '_')}")
            for by in ("kind", "actor", "agent_id", "actor kind", "agent_id kind")
        ]
