import argparse
import asyncio
import logging
import os
import signal

from authoring import startup
from authoring.cli.exits import SUCCESS, SetupError
from authoring.serving.memory import keep_collecting

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1


def main(arguments: argparse.Namespace) -> int:
    if not os.environ.get("REDIS_URL"):
        raise SetupError("A worker needs DATABASE_URL and REDIS_URL. On one machine, `greenroom serve` does it all.")
    with startup.keeping_restores_out():
        startup.open_database()
        startup.offer_metrics()
        asyncio.run(work())
    logger.info("The worker has stopped")
    return SUCCESS


def say_ready() -> None:
    from authoring.cluster import here

    print("The worker is ready.", flush=True)
    logger.info("The worker takes jobs", extra={"fields": {"worker": here.worker_id}})


async def work() -> None:
    from authoring.cluster import changes
    from authoring.cluster.jobs import worker_app
    from authoring.cluster.worker import Worker
    from authoring.installation.catalog import warm_up

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    following = asyncio.create_task(changes.follow())
    await warm_up()
    collecting = asyncio.create_task(keep_collecting())
    while not stop.is_set():
        try:
            async with worker_app().open_async() as app:
                await Worker(app).work(stop, say_ready)
        except Exception:
            logger.exception("The worker cannot reach the database, and tries again")
        await asyncio.sleep(0 if stop.is_set() else RETRY_SECONDS)
    following.cancel()
    collecting.cancel()
