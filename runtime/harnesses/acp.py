"""The one Agent Client Protocol client. It lends the harness no files and no terminal, and permits nothing."""

import asyncio
import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

if TYPE_CHECKING:
    from acp.client.connection import ClientSideConnection


class HarnessFailed(Exception):
    """The message is the harness's own."""


class _Client:
    def __init__(self, on_update: Callable[[Any], None]) -> None:
        self.on_update = on_update

    async def session_update(self, session_id: str, update: Any, **extra: Any) -> None:
        self.on_update(update)

    async def request_permission(self, **request: Any) -> Any:
        from acp.schema import DeniedOutcome, RequestPermissionResponse

        return RequestPermissionResponse(outcome=DeniedOutcome(outcome="cancelled"))


class AcpSession:
    def __init__(self, connection: "ClientSideConnection", session_id: str) -> None:
        self.connection, self.id = connection, session_id

    @classmethod
    async def open(
        cls,
        stdin: asyncio.StreamWriter,
        stdout: asyncio.StreamReader,
        cwd: str,
        servers: Mapping[str, str],
        on_update: Callable[[Any], None] = lambda update: None,
    ) -> Self:
        """`servers` gives the address of each MCP server by its name."""
        # Half a second, in which the harness is starting too.
        await asyncio.to_thread(importlib.import_module, "acp")
        import acp

        connection = acp.connect_to_agent(cast(acp.Client, _Client(on_update)), stdin, stdout)
        listed = [
            acp.schema.HttpMcpServer(type="http", name=name, url=url, headers=[]) for name, url in servers.items()
        ]
        try:
            await connection.initialize(protocol_version=1)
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
