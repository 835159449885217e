"""Waiting for an effect, and skipping the wait for a deadline."""

import asyncio
import time

PATIENCE_SECONDS = 60


def until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.perf_counter() + seconds
    while not (result := condition()):
        assert time.perf_counter() < deadline, "timed out"
        time.sleep(0.01)
    return result


async def eventually(condition):
    """`until`, for a test whose event loop has to go on."""
    deadline = time.perf_counter() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.perf_counter() < deadline, "timed out"
        await asyncio.sleep(0.01)
    return result


_real, _skipped = time.monotonic, 0


def skip_ahead(seconds):
    """Move this process's deadlines nearer. A short one would also catch a slow machine at its ordinary work.

    It is never undone, since a clock that went back would strand what had been timed meanwhile.
    """
    global _skipped
    _skipped += seconds
    time.monotonic = lambda: _real() + _skipped
