"""The MCP server, for the endpoint and for the command. Importing it loads the SDK."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from typing import Any, Protocol

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from authoring.calling.answers import Answer, Tell
from authoring.calling.offers import Call, faults, input_schema
from runtime.spec.schema import ParamSpec

VERSION = version("greenroom")
HEARTBEAT_SECONDS = 10
INSTRUCTIONS = (
    "Each tool is an agent with its own instructions, documents and tools. A call spends the person's budget. "
    "Only the person can accept an agent's permissions or approve what it asks: pass such links on to them."
)
Context = ServerRequestContext[Any, Any]


class CallFailed(Exception):
    """The calling model is told why."""


class OfferedAgents(Protocol):
    async def tools(self) -> list[types.Tool]: ...

    async def call(self, name: str, call: Call, progress: Tell, /) -> types.CallToolResult: ...


def serving(agents_for: Callable[[Context], OfferedAgents]) -> Server[Any]:
    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult(tools=await agents_for(context).tools())
        except CallFailed as failure:
            raise MCPError(types.INVALID_REQUEST, str(failure)) from None

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        steps = itertools.count(1)

        async def progress(message: str) -> None:
            await context.session.report_progress(next(steps), message=message)

        try:
            call = Call.model_validate(params.arguments or {})
        except ValidationError as error:
            return _failed(f"Nothing ran, because the arguments are wrong. {faults(error)}")
        try:
            return await agents_for(context).call(params.name, call, progress)
        except CallFailed as failure:
            return _failed(str(failure))

    return Server(
        "greenroom",
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        # No argument travels in a header. Without this, the SDK would list every agent to find that out.
        get_tool_input_schema=lambda name: None,
    )


def as_tool(name: str, title: str, about: str, params: Mapping[str, ParamSpec]) -> types.Tool:
    return types.Tool(
        name=name, description=f'Ask the agent "{title}". {about}'.strip(), input_schema=input_schema(params)
    )


async def answered(work: Callable[[], Awaitable[Answer]], progress: Tell) -> types.CallToolResult:
    async def beat() -> None:
        """Hosts give up on a call that stays silent."""
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await progress("Still working")

    await progress("Working")
    beating = asyncio.create_task(beat())
    try:
        answer = await work()
    finally:
        beating.cancel()
    failed = answer.status != "done"
    said = f"{answer.text}\n\n{answer.failure}" if failed else answer.text + answer.notes
    texts = [said.strip() or "The agent sent an empty reply.", f"conversation_id: {answer.conversation}"]
    # Some hosts show their model only the text, and others only the structure.
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in texts],
        structured_content={"answer": texts[0], **answer.details()},
        is_error=failed,
    )


def _failed(reason: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
