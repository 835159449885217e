import hashlib
from typing import Any

from django.db import models
from django.dispatch import receiver

from authoring.accounts.models import Person
from authoring.accounts.signals import person_removed
from authoring.storage.postgres import JsonText
from runtime.spec.wants import host_of


def digest_of(url: str) -> str:
    """An address can be too long for an index."""
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()


class Connection(models.Model):
    """A server that has asked this person to sign in, while they ran an agent."""

    person = models.ForeignKey(Person, models.CASCADE)
    server = models.CharField(max_length=64)
    """The digest of `url`."""
    url = models.TextField()
    name = models.TextField()
    agent_id = models.UUIDField()
    """The agent that asked last, whose name for the server is `name`."""
    wanted = models.BooleanField(default=True)
    challenge: "models.JSONField[Any, dict[str, str]]" = JsonText(default=dict)
    signed_in = models.DateTimeField(null=True)
    encrypted_client = models.TextField(default="")
    """A client that the person registered with the provider by hand."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "server"], name="one_connection_a_server")]

    @property
    def host(self) -> str:
        return host_of(self.url)


class Record(models.Model):
    """What the SDK keeps for a person at a server: tokens with the lease to refresh them, or a sign-in under way."""

    key = models.CharField(primary_key=True, max_length=128)
    person = models.ForeignKey(Person, models.CASCADE)
    server = models.CharField(max_length=64)
    encrypted = models.TextField()
    expires = models.DateTimeField(null=True)


@receiver(person_removed)
def forget_person(person: Person, **_: object) -> None:
    Record.objects.filter(person=person).delete()
    Connection.objects.filter(person=person).delete()
