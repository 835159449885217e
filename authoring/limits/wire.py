"""A refusal as an HTTP answer, in the shape that the caller reads."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from authoring.calling.completions import error_of
from authoring.refusals import Forbidden, Refused


def wire_form(refusal: Refused, path: str, accept: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
    shaped: dict[str, Any] = refusal.body()
    if path.startswith("/v1/"):
        shaped = error_of(refusal)[1]
    elif path.rstrip("/") == "/mcp":
        shaped = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": str(refusal)}}
    for_a_person = b"text/html" in accept
    body = (str(refusal) if for_a_person else json.dumps(shaped)).encode()
    kind = "text/plain; charset=utf-8" if for_a_person else "application/json"
    headers = {"Content-Type": kind, "Content-Length": str(len(body)), **refusal.headers}
    return [(name.encode(), value.encode()) for name, value in headers.items()], body


class AnswerRefusals(MiddlewareMixin):
    """For those that a view leaves, as when it starts a turn on its way. Django has a page for a forbidden one."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused) or isinstance(error, Forbidden):
            return None
        headers, body = wire_form(error, request.path, request.headers.get("Accept", "").encode())
        return HttpResponse(body, status=error.status, headers={k.decode(): v.decode() for k, v in headers})
