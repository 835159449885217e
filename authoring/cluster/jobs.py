"""The jobs that workers take from the queue."""

from uuid import UUID

from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.contrib.django import connector_params

from authoring.cluster.queue import ATTEND
from authoring.housekeeping import chores


def worker_app() -> App:
    app = App(connector=PsycopgConnector(kwargs=connector_params(), min_size=1, max_size=4))
    app.task(name=ATTEND, pass_context=True)(attend)
    app.periodic(cron=f"*/{chores.EVERY_MINUTES} * * * *")(app.task(name="chores")(do_chores))
    return app


async def do_chores(timestamp: int) -> None:
    await chores.run_unattended()


async def attend(context: JobContext, subject: str) -> None:
    await context.additional_context["worker"].attend(UUID(subject))
