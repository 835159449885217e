from typing import Any

from django.db.models import Max
from ninja import Router, Status
from pydantic import BaseModel

from authoring.accounts.middleware import SignedIn
from authoring.secrets import revoking, store
from authoring.secrets.models import Secret
from runtime.spec.destinations import in_words

router = Router()


class Value(BaseModel):
    value: str


@router.get("secrets")
def list_secrets(request: SignedIn) -> dict[str, Any]:
    mine = Secret.objects.filter(person=request.user).annotate(last_used=Max("uses__at")).order_by("name")
    rows = mine.values("name", "destinations", "last_used")
    return {"secrets": [row | {"destinations": row["destinations"] and in_words(row["destinations"])} for row in rows]}


@router.put("secrets/{name}", response={204: None})
def put_secret(request: SignedIn, name: str, body: Value) -> Status[None]:
    store.store(request.user.id, name, body.value)
    return Status(204, None)


@router.delete("secrets/{name}", response={204: None})
def delete_secret(request: SignedIn, name: str) -> Status[None]:
    revoking.forget_own(request.user.id, name)
    return Status(204, None)
