"""The server that `push` and `pull` talk to. Its address comes from the person, and never from a file."""

import os
from collections.abc import Sequence
from typing import Any, Literal, TypeVar
from urllib.parse import quote
from uuid import UUID

import httpx2
from pydantic import BaseModel, ValidationError

from authoring.cli.exits import SetupError
from authoring.cli.printing import note
from runtime.knowledge.pointer import Pointer

LOOPBACK = ("localhost", "127.0.0.1", "::1")
T = TypeVar("T", bound=BaseModel)


class NotSynced(Exception):
    """One agent is left as it is. The others go on."""


class Listed(BaseModel):
    id: UUID
    name: str
    version: int
    published: int | None
    role: Literal["run", "view", "edit", "own"]

    @property
    def editable(self) -> bool:
        return self.role in ("edit", "own") and self.version > 0


class Listing(BaseModel):
    agents: list[Listed]


class RemoteAgent(Listed):
    filename: str | None
    source: str | None
    files: dict[str, str] | None

    @property
    def texts(self) -> dict[str, str]:
        return {**(self.files or {}), self.filename or "": self.source or ""}


class Published(BaseModel):
    version: int


class Uploaded(BaseModel):
    receipt: str


class RemoteServer:
    def __init__(self, server: str | None) -> None:
        self.url = _address(server or os.environ.get("GREENROOM_URL", ""))
        token = os.environ.get("GREENROOM_TOKEN", "").strip()
        if not (token and token.isascii() and token.isprintable()):
            raise SetupError(f"Set GREENROOM_TOKEN to an API token. Make one at {str(self.url).rstrip('/')}/tokens/")
        is_local = self.url.host in LOOPBACK
        if self.url.scheme == "http" and not is_local:
            note(f"{self.url} is not https, so the token travels unencrypted.")
        self.token, self.through_proxy = token, not is_local or self.url.scheme == "https"
        self._http = httpx2.Client(
            base_url=f"{str(self.url).rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            follow_redirects=False,
            trust_env=self.through_proxy,
            timeout=60,
        )
        try:
            self.agents = {agent.id: agent for agent in self._ask(Listing, "GET", "agents").agents}
        except NotSynced as error:
            raise SetupError(f"{self.url} does not list its agents. Is it Greenroom's address? {error}") from error

    def get(self, agent: UUID) -> RemoteAgent:
        if self.agents[agent].role == "run":
            raise NotSynced("You may run it, but not see its files. Ask its owner.")
        return self._ask(RemoteAgent, "GET", f"agents/{agent}")

    def download(self, agent: RemoteAgent, name: str) -> bytes:
        data = self._send("GET", f"agents/{agent.id}/documents/{quote(name)}", params={"version": agent.version})
        if str(Pointer.to(data)) != agent.texts[name]:
            raise NotSynced(f"{name} arrived damaged. Pull again.")
        return data

    def upload(self, name: str, data: bytes) -> str:
        """Returns the receipt with which a save may use it."""
        return self._ask(Uploaded, "POST", "documents", files={"file": (name.rpartition("/")[2], data)}).receipt

    def save(
        self, filename: str, texts: dict[str, str], over: RemoteAgent | None, receipts: Sequence[str] = ()
    ) -> RemoteAgent:
        files = {name: text for name, text in texts.items() if name != filename}
        body: dict[str, Any] = {"filename": filename, "source": texts[filename], "files": files} | (
            {"receipts": receipts} if receipts else {}
        )
        if over is None:
            return self._ask(RemoteAgent, "POST", "agents", body)
        return self._ask(RemoteAgent, "PUT", f"agents/{over.id}", body | {"version": over.version})

    def publish(self, agent: RemoteAgent) -> None:
        self._ask(Published, "POST", f"agents/{agent.id}/publish", {"version": agent.version})

    def _ask(self, answer: type[T], method: str, route: str, body: Any = None, **options: Any) -> T:
        try:
            return answer.model_validate_json(self._send(method, route, json=body, **options))
        except ValidationError as error:
            raise SetupError(f"{self.url} does not answer as this version of Greenroom does.") from error

    def _send(self, method: str, route: str, **options: Any) -> bytes:
        try:
            response = self._http.request(method, route, **options)
        except httpx2.HTTPError as error:
            raise SetupError(f"Cannot reach {self.url}: {error}") from error
        if 300 <= response.status_code < 400:
            where = response.headers.get("location", "another address")
            raise SetupError(f"{self.url} redirects to {where}. The token is not sent on: give the final address.")
        if response.status_code == 401:
            raise SetupError(f"{self.url} does not accept GREENROOM_TOKEN.")
        if not response.is_success:
            raise NotSynced(_reason(response))
        return response.content


def _address(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query or url.fragment):
            return url
    except httpx2.InvalidURL:
        pass
    raise SetupError("Give the server as --server or GREENROOM_URL, such as https://greenroom.example.com.")


def _reason(response: httpx2.Response) -> str:
    try:
        body = response.json()
        if "problems" in body:
            errors = (each for each in body["problems"] if each["severity"] == "error")
            return " ".join(f"{each['file']}, line {each['line']}: {each['message']}" for each in errors)
        if isinstance(body["detail"], list):
            return " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in body["detail"])
        return str(body["detail"])
    except (ValueError, LookupError, TypeError):
        return f"The server answered {response.status_code} {response.reason_phrase}."
