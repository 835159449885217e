"""Calls an entry point for each request, and prints the events that it yields."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterable, AsyncIterator
from importlib.metadata import entry_points
from typing import Any


async def each_of(events: Any) -> AsyncIterator[Any]:
    if isinstance(events, AsyncIterable):
        async for event in events:
            yield event
    else:
        for event in events:
            yield event


async def main(group: str, name: str) -> None:
    # Whatever the extension prints goes to standard error.
    out = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if not (found := entry_points(group=group, name=name)):
        sys.exit(f"The sandbox sees no package with the entry point {name}.")
    run = found[name].load()
    while line := await asyncio.to_thread(sys.stdin.readline):
        last = {"type": "done"}
        try:
            async for event in each_of(run(json.loads(line))):
                if event.get("type") in ("done", "error"):
                    last = event
                    break
                print(json.dumps(event), file=out, flush=True)
        except Exception as error:
            last = {"type": "error", "error": f"{type(error).__name__}: {error}"}
        print(json.dumps(last), file=out, flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
