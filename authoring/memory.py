"""Frees the cycles that closed conversations leave. Python's own full collections are too rare for that."""

import asyncio
import gc

EVERY_SECONDS = 30


async def keep_collecting() -> None:
    """Call it once the heavy modules are loaded. They are set aside, so that each collection takes milliseconds."""
    gc.collect()
    gc.freeze()
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        gc.collect()
