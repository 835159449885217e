from authoring.agents import drafts, sharing
from tests.authoring.routes.table import AGENT, EDITORS, OPEN, SIGNED_IN, VIEWERS, Route
from tests.support.agents import PLAIN


def a_file(world):
    drafts.save(world.agent, world.owner, PLAIN, 2, "Added", {"notes.md": "Notes."})
    sharing.publish(world.agent, world.owner, 3, "")
    return {}


class Upload:
    """A file that each person can send again."""

    name = "agent.yaml"

    def read(self):
        return PLAIN


ROUTES = [
    Route("GET import/", SIGNED_IN),
    Route("POST import/", SIGNED_IN, form={"text": PLAIN}),
    Route("GET import/done/", SIGNED_IN),
    *(Route(f"GET {AGENT}/{part}/", EDITORS) for part in ("setup", "files")),
    *(Route(f"POST {AGENT}/{part}/", EDITORS) for part in ("setup/fix", "setup/accept", "files/change")),
    Route(f"GET {AGENT}/export/", VIEWERS),
    Route(f"GET {AGENT}/files/view/", VIEWERS, form={"path": "notes.md"}, prepare=a_file),
    Route("GET schema/agent.json", OPEN),
    Route("POST api/v1/agents/import", SIGNED_IN, form={"files": Upload()}),
    Route(f"GET api/v1/{AGENT}/export", VIEWERS),
]
