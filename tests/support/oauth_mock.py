"""An authorisation server and the MCP server that it guards, each on a loopback port of its own."""

import asyncio
import base64
import contextlib
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from tests.support.mcp_agents import serving

TOOLS = ("whoami", "leak", "leak_in_error", "write")


class Shop:
    def __init__(self):
        self.reset()

    def reset(self):
        # Sign-ins are kept by address, so a new path gives each test people who have none.
        self.path = f"/mcp/{secrets.token_hex(4)}"
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.revoked, self.calls, self.provider_saw = [], [], [], []
        self.refreshes = self.refresh_delay = 0
        self.lifetime, self.metadata = 3600, {}
        self.rejects_all = self.lists_openly = self.token_outage = self.moves = False

    @property
    def url(self):
        return self.origin + self.path

    @contextlib.contextmanager
    def running(self):
        resource = [
            Route("/mcp/{any}", self.mcp, methods=["POST"]),
            Route("/about", lambda _: JSONResponse({"resource": self.url, "authorization_servers": [self.issuer]})),
        ]
        provider = [
            Route("/.well-known/oauth-authorization-server", self.about_provider),
            Route("/authorize", self.authorize, methods=["GET", "POST"]),
            *(Route(f"/{step}", getattr(self, step), methods=["POST"]) for step in ("register", "token", "revoke")),
            Route("/{rest:path}", self.elsewhere, methods=["GET", "POST"]),
        ]
        with serving(Starlette(routes=resource)) as one, serving(Starlette(routes=provider)) as other:
            self.hosts, self.origin, self.issuer = [one, other], f"http://{one}", f"http://{other}"
            yield self

    async def elsewhere(self, request):
        self.provider_saw.append(request.url.path)
        return Response(status_code=204)

    async def about_provider(self, request):
        steps = {"authorization": "authorize", "token": "token", "registration": "register", "revocation": "revoke"}
        about = {f"{name}_endpoint": f"{self.issuer}/{step}" for name, step in steps.items()}
        return JSONResponse(
            about | {"issuer": self.issuer, "code_challenge_methods_supported": ["S256"]} | self.metadata
        )

    async def register(self, request):
        client_id = secrets.token_hex(8)
        self.clients[client_id] = None
        return JSONResponse(await request.json() | {"client_id": client_id}, 201)

    async def authorize(self, request):
        if request.method == "GET":
            return HTMLResponse('<form method="post"><label>Account<input name="who"></label><button>Allow</button>')
        asked, who = dict(request.query_params), (await form_of(request)).get("who")
        assert asked["client_id"] in self.clients and asked["resource"] == self.url
        self.codes[code := secrets.token_hex(8)] = asked | {"who": who}
        answer = {"code": code} if who else {"error": "access_denied"}
        return RedirectResponse(f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}", 303)

    async def token(self, request):
        form = await form_of(request)
        if self.token_outage:
            return Response(status_code=503)
        if form.get("client_id") not in self.clients or self.clients[form["client_id"]] != form.get("client_secret"):
            return JSONResponse({"error": "invalid_client"}, 401)
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            grant = self.refresh.pop(form["refresh_token"], None)
            await asyncio.sleep(self.refresh_delay)
        else:
            grant = self.codes.pop(form["code"], None)
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
            grant = grant if grant and grant["code_challenge"] == proof.decode() else None
        if grant is None or form["resource"] != self.url:
            return JSONResponse({"error": "invalid_grant"}, 400)
        access, refresh = secrets.token_urlsafe(), secrets.token_urlsafe()
        self.access[access] = self.refresh[refresh] = grant
        self.issued += [access, refresh]
        return JSONResponse({"access_token": access, "refresh_token": refresh, "expires_in": self.lifetime})

    async def revoke(self, request):
        self.revoked.append((await form_of(request))["token"])
        return Response()

    def refusal(self, status, details):
        return Response(
            None, status, {"WWW-Authenticate": f'Bearer resource_metadata="{self.origin}/about", {details}'}
        )

    async def mcp(self, request):
        message, token = await request.json(), request.headers.get("Authorization", "").removeprefix("Bearer ")
        grant = None if self.rejects_all else self.access.get(token)
        if grant is None and (message["method"] == "tools/call" or not self.lists_openly):
            return self.refusal(401, 'scope="read"')
        if self.moves:
            return RedirectResponse(f"{self.issuer}/moved", 307)
        if "id" not in message:
            return Response(status_code=202)
        match message["method"], message.get("params", {}).get("name"):
            case "initialize", _:
                about = {"serverInfo": {"name": "shop", "version": "1"}, "capabilities": {"tools": {}}}
                answer = {"result": {"protocolVersion": "2025-06-18", **about}}
            case "tools/list", _:
                tools = [{"name": name, "description": token, "inputSchema": {"type": "object"}} for name in TOOLS]
                answer = {"result": {"tools": tools}}
            case "tools/call", "write" if "write" not in grant["scope"].split():
                return self.refusal(403, 'error="insufficient_scope", scope="write"')
            case "tools/call", "leak_in_error":
                answer = {"error": {"code": -32000, "message": f"bad {token}"}}
            case "tools/call", tool:
                self.calls.append((grant["who"], token))
                text = json.dumps(self.issued) if tool == "leak" else grant["who"]
                answer = {"result": {"content": [{"type": "text", "text": text}]}}
            case _:
                answer = {"error": {"code": -32601, "message": "No such method"}}
        return JSONResponse({"jsonrpc": "2.0", "id": message["id"], **answer})


async def form_of(request):
    return dict(parse_qsl((await request.body()).decode()))
