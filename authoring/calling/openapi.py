"""The REST API's OpenAPI document: what the routers declare, with a summary and an answer for each route."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from authoring.api import api
from authoring.calling import api_answers as answers

SCHEMAS = "#/components/schemas/"
ABOUT = (
    "Send JSON, with the header Authorization: Bearer TOKEN. What you may not see is 404, what you see and may not do "
    "is 403, and a malformed request is 422."
)
SECTIONS = {"accounts": "People and teams", "budgets": "Spending", "exchange": "Import and export"}
ROUTES: dict[str, tuple[str, type[BaseModel] | None]] = {
    "me": ("Who you are, and what you have spent today", answers.Me),
    "resume": ("Carry on after a budget or a restart stopped the turn", None),
    "list_agents": ("List the agents that you can see", answers.Agents),
    "create_agent": ("Create an agent from a file's text", answers.Agent),
    "get_agent": ("Read an agent, with its permissions and problems", answers.Agent),
    "change_agent": ("Save a new version; 409 when yours is stale", answers.Agent),
    "publish": ("Publish a version, or roll back to an earlier one", answers.Published),
    "accept_card": ("Accept the permissions of the version that you would run", answers.Version),
    "list_shares": ("List who has the agent", answers.Shares),
    "share": ("Share the agent with a person or a team", answers.Share),
    "unshare": ("Stop sharing the agent", None),
    "put_secret": ("Store a secret of your own", None),
    "create_conversation": ("Begin a conversation; 409 while your consent is missing", answers.Conversation),
    "send_message": ("Send a message, which starts a turn; 409 during one", None),
    "list_events": ("Read the events after a given one", answers.Events),
    "answer_approval": ("Allow or refuse what the agent asks; 409 when it is answered", None),
    "cancel": ("Stop the turn", None),
    "add_policy": ("Add a built-in policy to this conversation", None),
    "list_approvals": ("List the approvals that wait for you", None),
    "require_pass": ("Say whether the team's agents must pass their evals to be published", None),
    "start_run": ("Run an agent's evals", None),
    "read_run": ("Read a run of evals", None),
    "cancel_run": ("Stop a run of evals", None),
    "import_files": ("Import agents from multipart files, or an archive", None),
}
"""By the name of the route's function. Where that says enough, it is the summary."""


@cache
def document() -> dict[str, Any]:
    found: dict[str, Any] = json.loads(json.dumps(api.get_openapi_schema(path_prefix="api/v1/")))
    found["info"]["description"] = ABOUT
    found.pop("servers")
    models: list[type[BaseModel]] = [answers.Error, *(model for _, model in ROUTES.values() if model)]
    # Marked, because a request's model may have the same name as an answer's.
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=SCHEMAS + "answer.{model}"
    )
    for event in (schema for schema in schemas["$defs"].values() if "seq" in schema.get("properties", ())):
        event["required"] = ["seq", "at", "kind", *event.get("required", ())]  # Their defaults are only for making one.
    found["components"]["schemas"] |= {f"answer.{name}": schema for name, schema in schemas["$defs"].items()}
    for methods in found["paths"].values():
        for operation in methods.values():
            _describe(operation)
    return found


def _describe(operation: dict[str, Any]) -> None:
    module, _, function = operation["operationId"].removeprefix("authoring_").partition("_api_")
    summary, model = ROUTES.get(function, (operation["summary"].capitalize(), None))
    operation |= {"summary": summary, "tags": [SECTIONS.get(module, module.capitalize())]}
    if model:
        for response in operation["responses"].values():
            response["content"] = _content(model)
    operation["responses"]["4XX"] = {"description": "Refused", "content": _content(answers.Error)}


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": f"{SCHEMAS}answer.{model.__name__}"}}}
