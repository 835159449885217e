"""Frees the cycles that closed conversations leave. Python's own full collections are too rare for that."""

import asyncio
import gc
import time

EVERY_SECONDS = 30
LARGEST_SHARE = 0.001
"""Of the time. A collection stops every conversation, and takes longer the more are open."""
YOUNG_OBJECTS = 100_000


async def keep_collecting() -> None:
    """Call it once the heavy modules are loaded. They are set aside, so that each collection takes milliseconds."""
    # Not collected first: that would stop the server for a fifth of a second, to free a few thousand objects.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    took = 0.0
    while True:
        await asyncio.sleep(max(EVERY_SECONDS, took / LARGEST_SHARE))
        began = time.thread_time()
        gc.collect()
        took = time.thread_time() - began
