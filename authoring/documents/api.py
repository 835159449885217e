from typing import Annotated, Any
from uuid import UUID

from django.http import Http404, HttpResponse
from ninja import File, Query, Router, Status, UploadedFile

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.api import AGENT
from authoring.agents.models import Role
from authoring.documents.downloading import download_of
from authoring.documents.holding import receipt_for
from authoring.documents.reading import Document, described, take
from authoring.documents.shelf import Shelf
from authoring.limits import uploads
from authoring.refusals import Refused

DOCUMENT = AGENT + "/documents/{path:path}"

router = Router()


@router.get(f"{AGENT}/documents")
def list_documents(request: SignedIn, agent_id: UUID) -> dict[str, Any]:
    documents = Shelf(request.user, find_agent(request, agent_id, Role.VIEW)).documents()
    return {"documents": [_shown(described(path, text, read_now=True)) for path, text in documents.items()]}


@router.post(f"{AGENT}/documents", response={201: dict, 422: dict})
def add_documents(request: SignedIn, agent_id: UUID, files: File[list[UploadedFile]]) -> Status[Any]:
    """Those that are ready join the agent as one version. If any has failed, the status is 422."""
    agent = find_agent(request, agent_id)
    documents = Shelf(request.user, agent).add(files)
    status = 201 if all(document.status == "ready" for document in documents) else 422
    return Status(status, {"version": agent.version, "documents": list(map(_shown, documents))})


@router.get(DOCUMENT)
def download_document(
    request: SignedIn, agent_id: UUID, path: str, version: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> HttpResponse:
    return download_of(find_agent(request, agent_id, Role.VIEW), path, version)


@router.delete(DOCUMENT, response={204: None})
def remove_document(request: SignedIn, agent_id: UUID, path: str) -> Status[None]:
    shelf = Shelf(request.user, find_agent(request, agent_id))
    if path not in shelf.documents():
        raise Http404
    shelf.remove(path)
    return Status(204, None)


@router.post("documents", response={201: dict})
def send_document(request: SignedIn, file: File[UploadedFile]) -> Status[Any]:
    """For a later save, which has the pointer in its `files` and the receipt in its `receipts`."""
    uploads.check_room(request.user.id, file.size or 0)
    document = take(file)
    if document.status != "ready" or document.pointer is None:
        raise Refused(document.reason)
    return Status(201, {"pointer": str(document.pointer), "receipt": receipt_for(request.user, document.pointer)})


def _shown(document: Document) -> dict[str, Any]:
    return {name: getattr(document, name) for name in ("path", "size", "status", "summary", "reason")}
