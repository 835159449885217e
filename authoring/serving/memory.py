"""Frees the cycles that closed conversations leave. Python's own full collections are too rare for that."""

import asyncio
import gc
import sys
import time

EVERY_SECONDS = 30
BLOCKS_A_SECOND = 3000
"""A collection stops everything, for longer the more is in memory. This keeps it to a thousandth of the time."""
YOUNG_OBJECTS = 100_000


async def keep_collecting() -> None:
    """Call it once the heavy modules are loaded. They are set aside, so that each collection takes milliseconds."""
    # Not collected first: that would stop the server for a fifth of a second, to free a few thousand objects.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    set_aside, collected = sys.getallocatedblocks(), time.monotonic()
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        if time.monotonic() - collected > (sys.getallocatedblocks() - set_aside) / BLOCKS_A_SECOND:
            gc.collect()
            collected = time.monotonic()
