"""ADL's protocol: a turn is one POST, answered with server-sent events."""

import asyncio
import contextlib
import json
import secrets
from collections.abc import AsyncGenerator

import httpx2

from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.outside.driver import Driver, Task
from runtime.harnesses.outside.kinds import address_of
from runtime.harnesses.outside.retelling import Retelling
from runtime.http import checked_client

LONGEST_LINE = 4 * 2**20
HEADERS_SECONDS = 30
PARTING_SECONDS = 1
# Compressed, a small answer could fill the memory.
HEADERS = {"Accept-Encoding": "identity", "Content-Type": "application/json", "Connection": "close"}


class Remote(Driver):
    async def run(self, task: Task, told: Retelling) -> None:
        address = address_of(self.kit.spec.executor)
        async with checked_client(self.kit.reach, base_url=address) as client:
            try:
                await Service(client).run(task.body(None), told)
            except HarnessFailed as failure:
                raise HarnessFailed(f"at {address} {failure}") from None


class Service:
    def __init__(self, client: httpx2.AsyncClient) -> None:
        self.client = client
        client.headers.update(HEADERS)
        client.timeout = httpx2.Timeout(None)

    async def run(self, body: dict[str, str], told: Retelling) -> None:
        run_id, ended = secrets.token_hex(16), False
        content = json.dumps(body | {"runId": run_id})
        try:
            async with contextlib.aclosing(self._lines(content)) as lines:
                async for line in lines:
                    if line.startswith(b"data:") and (ended := told.hear(line[5:])):
                        return
            raise HarnessFailed("closed its stream before it had finished.")
        except TimeoutError:
            raise HarnessFailed(f"did not answer within {HEADERS_SECONDS} seconds.") from None
        except (httpx2.ConnectError, httpx2.InvalidURL) as error:
            ended = True
            raise HarnessFailed(f"cannot be reached: {error}.") from None
        except httpx2.HTTPError:
            raise HarnessFailed("lost its connection before it had finished.") from None
        finally:
            if not ended:
                await self.tell("POST", "/cancel", json.dumps({"runId": run_id}))

    async def tell(self, method: str, path: str, content: str | None = None) -> bool:
        """Whether it said yes in time."""
        with contextlib.suppress(httpx2.HTTPError, TimeoutError):
            async with asyncio.timeout(PARTING_SECONDS), self.client.stream(method, path, content=content) as response:
                return response.is_success
        return False

    async def _lines(self, content: str) -> AsyncGenerator[bytes, None]:
        request = self.client.build_request("POST", "/run", content=content, headers={"Accept": "text/event-stream"})
        async with asyncio.timeout(HEADERS_SECONDS):
            response = await self.client.send(request, stream=True)
        try:
            if response.status_code != 200:
                raise HarnessFailed(f"answered POST /run with status {response.status_code}.")
            if not response.headers.get("content-type", "").lower().startswith("text/event-stream"):
                raise HarnessFailed("answered POST /run with something other than text/event-stream.")
            rest = bytearray()
            async for chunk in response.aiter_raw():
                first, *others = chunk.split(b"\n")
                rest += first
                if len(rest) > LONGEST_LINE:
                    raise HarnessFailed(f"sent a line of more than {LONGEST_LINE:,} bytes.")
                for following in others:
                    yield bytes(rest)
                    rest = bytearray(following)
            yield bytes(rest)
        finally:
            await response.aclose()
