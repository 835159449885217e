"""Frees the cycles that closed conversations leave. Python's own full collections are too rare for that."""

import asyncio
import gc

EVERY_SECONDS = 30
YOUNG_OBJECTS = 100_000


async def keep_collecting() -> None:
    """Call it once the heavy modules are loaded. They are set aside, so that each collection takes milliseconds."""
    # Not collected first: that would stop the server for a fifth of a second, to free a few thousand objects.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        gc.collect()
