"""The MCP server that a harness sees. It runs nothing: it hands over what the gate made of the model's own calls."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from typing import Any

from runtime.events import ToolCall, ToolResult
from runtime.harnesses.door import HttpAnswer
from runtime.harnesses.vendor import SERVER
from runtime.models.calls import Json
from runtime.tools.mcp.names import wire_name
from runtime.tools.tool import Tool

VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
LONGEST_NAME = 52
"""Providers take 64 characters, and harnesses add a prefix."""


def bridge_name(name: str) -> str:
    return wire_name(name, LONGEST_NAME, hyphens=False)


class Bridge:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.listed = listing(tools)
        self.own_names = {bridge_name(tool.name): tool.name for tool in tools}
        self.unclaimed: list[tuple[ToolCall, asyncio.Future[ToolResult]]] = []
        self._expected: list[tuple[ToolCall, asyncio.Future[ToolResult]]] = []

    def expect(self, calls: Iterable[ToolCall]) -> None:
        self._expected = [(call, asyncio.Future()) for call in calls]
        self.unclaimed = list(self._expected)

    def deliver(self, results: Iterable[ToolResult]) -> None:
        by_id = {result.id: result for result in results}
        for call, result in self._expected:
            if not result.done():
                result.set_result(by_id[call.id])

    async def handle(self, message: Json) -> HttpAnswer:
        if "id" not in message:
            return HttpAnswer(202)
        params = message.get("params") or {}
        answer: Json
        match message.get("method"):
            case "initialize":
                version = params["protocolVersion"] if params["protocolVersion"] in VERSIONS else VERSIONS[0]
                server = {"name": SERVER, "version": "1"}
                answer = {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": server}}
            case "tools/list":
                answer = {"result": {"tools": self.listed}}
            case "tools/call":
                answer = {"result": _content(await self._claim(params["name"], params.get("arguments") or {}))}
            case "ping":
                answer = {"result": {}}
            case _:
                answer = {"error": {"code": -32601, "message": "Method not found"}}
        return HttpAnswer(200, json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}).encode())

    async def _claim(self, name: str, arguments: Any) -> ToolResult:
        named = [each for each in self.unclaimed if each[0].name == self.own_names.get(name)]
        # A harness may tidy the arguments. Among several calls, a guess could hand over the wrong result.
        found = next((each for each in named if each[0].arguments == arguments or len(named) == 1), None)
        if found is None:
            return ToolResult(id="", output="Nothing ran: the model did not make this call.", is_error=True)
        self.unclaimed.remove(found)
        return await found[1]


def listing(tools: Sequence[Tool]) -> list[Json]:
    return [{"name": bridge_name(t.name), "description": t.description, "inputSchema": t.wire_schema} for t in tools]


def _content(result: ToolResult) -> Json:
    text = {"type": "text", "text": result.output if result.output.strip() else "(no output)"}
    images = [{"type": "image", "data": image.data, "mimeType": image.media_type} for image in result.images]
    return {"content": [text, *images], "isError": result.is_error}
