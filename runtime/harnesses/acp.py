"""The one Agent Client Protocol client. It lends no files and no terminal, and permits nothing unless told to."""

import asyncio
import contextlib
import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

if TYPE_CHECKING:
    from acp.client.connection import ClientSideConnection

VERSION = 1


class HarnessFailed(Exception):
    """The message is the harness's own."""


class _Client:
    def __init__(self, on_update: Callable[[Any], None], permits: bool) -> None:
        self.on_update, self.permits = on_update, permits

    async def session_update(self, session_id: str, update: Any, **extra: Any) -> None:
        self.on_update(update)

    async def request_permission(self, **request: Any) -> Any:
        from acp.schema import AllowedOutcome, DeniedOutcome, RequestPermissionResponse

        # "cancelled" says that the whole turn was, so it is the answer only where no option fits.
        kinds = ("allow_once", "allow_always") if self.permits else ("reject_once",)
        for option in (option for kind in kinds for option in request["options"] if option.kind == kind):
            return RequestPermissionResponse(outcome=AllowedOutcome(outcome="selected", option_id=option.option_id))
        return RequestPermissionResponse(outcome=DeniedOutcome(outcome="cancelled"))


class _Lines(asyncio.StreamReader):
    """The library would gather a line of any length. Here that ends the input, as a lost connection does."""

    def __init__(self, source: asyncio.StreamReader) -> None:
        super().__init__()
        self.source = source

    async def readuntil(self, separator: Any = b"\n") -> bytes:
        try:
            return await self.source.readline()
        except (ValueError, ConnectionError):
            return b""


class AcpSession:
    def __init__(self, connection: "ClientSideConnection", session_id: str, loaded: bool = False) -> None:
        self.connection, self.id, self.loaded = connection, session_id, loaded

    @classmethod
    async def open(
        cls,
        stdin: asyncio.StreamWriter,
        stdout: asyncio.StreamReader,
        cwd: str,
        servers: Mapping[str, str],
        on_update: Callable[[Any], None] = lambda update: None,
        load: str = "",
        permits: bool = False,
    ) -> Self:
        """`servers` gives each MCP server's address by its name. `load` is a session to take up, if it still can."""
        # Half a second, in which the harness is starting too.
        await asyncio.to_thread(importlib.import_module, "acp")
        import acp

        connection = acp.connect_to_agent(cast(acp.Client, _Client(on_update, permits)), stdin, _Lines(stdout))
        listed = [
            acp.schema.HttpMcpServer(type="http", name=name, url=url, headers=[]) for name, url in servers.items()
        ]
        try:
            agreed = await connection.initialize(protocol_version=VERSION)
            if agreed.protocol_version != VERSION:
                raise HarnessFailed(f"it speaks version {agreed.protocol_version} of ACP, and Greenroom {VERSION}.")
            if load and agreed.agent_capabilities and agreed.agent_capabilities.load_session:
                with contextlib.suppress(acp.RequestError):
                    await connection.load_session(cwd=cwd, session_id=load, mcp_servers=[*listed])
                    return cls(connection, load, loaded=True)
            return cls(connection, (await connection.new_session(cwd=cwd, mcp_servers=[*listed])).session_id)
        except BaseException as error:
            await connection.close()
            raise _explained(error) from None

    async def prompt(self, text: str) -> str:
        """Returns when its turn has ended, with the reason."""
        from acp.schema import TextContentBlock

        try:
            ended = await self.connection.prompt(session_id=self.id, prompt=[TextContentBlock(type="text", text=text)])
        except Exception as error:
            raise _explained(error) from None
        return ended.stop_reason

    async def close(self) -> None:
        await self.connection.close()


def _explained(error: BaseException) -> BaseException:
    from acp import RequestError

    if isinstance(error, RequestError):
        return HarnessFailed(f"{error} {error.data or ''}".strip())
    return HarnessFailed(str(error)) if isinstance(error, OSError | ValueError) else error
