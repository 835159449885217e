from ninja import Router, Status
from pydantic import BaseModel

from authoring.accounts.middleware import SignedIn
from authoring.secrets import store

router = Router()


class Value(BaseModel):
    value: str


@router.put("secrets/{name}", response={204: None})
def put_secret(request: SignedIn, name: str, body: Value) -> Status[None]:
    store.store(request.user.id, name, body.value)
    return Status(204, None)


@router.delete("secrets/{name}", response={204: None})
def delete_secret(request: SignedIn, name: str) -> Status[None]:
    store.forget(request.user.id, name)
    return Status(204, None)
