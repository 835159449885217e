"""`/mcp`, as an ASGI app. Each request stands alone, so any process can answer it."""

import asyncio
import importlib
from typing import Any
from urllib.parse import parse_qs, urlsplit

from authoring import home
from authoring.calling import talking
from authoring.calling.answers import APPROVALS_HEADER
from authoring.limits.wire import wire_form
from authoring.refusals import Forbidden, Refused
from authoring.storage import outages
from authoring.storage.database import in_database

PATHS = ("/mcp", "/mcp/")
TRANSPORT = "authoring.calling.mcp_transport"


def with_mcp(app: Any) -> Any:
    async def route(scope: Any, receive: Any, send: Any) -> None:
        await (endpoint if scope["path"] in PATHS else app)(scope, receive, send)

    return route


async def endpoint(scope: Any, receive: Any, send: Any) -> None:
    headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in scope["headers"]}
    try:
        with outages.as_refusals():
            person = await in_database(talking.caller, headers.get("authorization", ""))
        origin = headers.get("origin")
        if origin and origin.partition("://")[2] not in (headers.get("host"), urlsplit(home.address()).netloc):
            raise Forbidden("A page of another site cannot call this endpoint.")
        approvals = talking.rule_in(headers.get(APPROVALS_HEADER.lower()))
    except Refused as refusal:
        return await _refuse(refusal, send)
    only = parse_qs(scope["query_string"].decode("latin-1")).get("agent", [])
    # The SDK takes half a second to import, which other people's turns should not wait for.
    await asyncio.to_thread(importlib.import_module, TRANSPORT)
    from authoring.calling.mcp_agents import ServedAgents
    from authoring.calling.mcp_transport import serve

    return await serve(ServedAgents(person, approvals, only, headers.get("mcp-session-id", "")), scope, receive, send)


async def _refuse(refusal: Refused, send: Any) -> None:
    headers, body = wire_form(refusal, PATHS[0], accept=b"")
    if refusal.status == talking.NotSignedIn.status:
        headers.append((b"www-authenticate", b"Bearer"))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
