"""Taking a secret back. A running turn has the value already, so it is stopped."""

from asgiref.sync import async_to_sync
from django.db.models import QuerySet

from authoring.audit.trail import record
from authoring.conversations import stopping
from authoring.secrets.models import Grant, Secret, Use


def forget_own(person_id: int, name: str) -> None:
    if secret := Secret.objects.filter(person_id=person_id, name=name).first():
        forget(person_id, secret)


def forget(actor_id: int, secret: Secret) -> None:
    holders = _holders(secret.uses.all())
    secret.delete()
    record(actor_id, "secret", f"forgot {secret}")
    _stop(holders, secret)


def revoke(actor_id: int, grant: Grant) -> None:
    grant.delete()
    record(actor_id, "secret", f"revoked a grant of {grant.secret}", grant.agent_id)
    _stop(_holders(grant.secret.uses.filter(agent_id=grant.agent_id)), grant.secret)


def _holders(uses: QuerySet[Use]) -> set[object]:
    return set(uses.values_list("person_id", "agent_id"))


def _stop(holders: set[object], secret: Secret) -> None:
    async_to_sync(stopping.stop_all)(
        lambda each: each.version_id is not None and (each.person_id, each.agent_id) in holders,
        f"Stopped: {secret} was taken back.",
    )
