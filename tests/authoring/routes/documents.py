from authoring.agents import drafts, sharing
from authoring.documents.holding import store
from authoring.documents.models import PendingDocument
from tests.authoring.routes.table import AGENT, EDITORS, PRIVATE, SIGNED_IN, VIEWERS, Route
from tests.support.agents import PLAIN

PATH = "documents/returns.txt"
TEXT = "Kettles may be returned within 17 days."


def a_document(world):
    drafts.save(world.agent, world.owner, PLAIN + "knowledge: [documents/]\n", 2, "Added", {PATH: TEXT})
    sharing.publish(world.agent, world.owner, 3, "")
    return {"path": PATH}


def one_on_home(world):
    pointer = store().put(TEXT.encode())
    PendingDocument.objects.create(person=world.owner, path=PATH, sha256=pointer.sha256, size=pointer.size)
    return {}


class Upload:
    """A file that each person can send again."""

    name = "returns.txt"

    def read(self):
        return TEXT


ROUTES = [
    Route("GET documents/", SIGNED_IN),
    *(Route(f"POST documents/{part}/", SIGNED_IN) for part in ("add", "remove")),
    Route("GET documents/preview/", PRIVATE, form={"path": PATH}, prepare=one_on_home),
    Route(f"GET {AGENT}/documents/", VIEWERS),
    *(Route(f"POST {AGENT}/documents/{part}/", EDITORS) for part in ("add", "remove")),
    Route(f"GET {AGENT}/documents/preview/", VIEWERS, form={"path": PATH}, prepare=a_document),
    Route(f"GET {AGENT}/documents/download/", VIEWERS, form={"path": PATH}, prepare=a_document),
    Route("POST api/v1/documents", SIGNED_IN, form={"file": Upload()}),
    Route(f"GET api/v1/{AGENT}/documents", VIEWERS),
    Route(f"POST api/v1/{AGENT}/documents", EDITORS, form={"files": Upload()}),
    Route(f"GET api/v1/{AGENT}/documents/<path>", VIEWERS, prepare=a_document),
    Route(f"DELETE api/v1/{AGENT}/documents/<path>", EDITORS, prepare=a_document),
]
