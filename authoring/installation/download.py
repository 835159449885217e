"""The local model's download, which goes on in the background while a page watches."""

from authoring import home
from authoring.background import Job, JobState
from authoring.installation.catalog import choose
from runtime.installing import OnProgress
from runtime.models.catalog import LOCAL
from runtime.models.local.install import install

_job = Job("local-model")


def latest() -> JobState:
    """Its subject is the model's source."""
    return _job.state()


def start(source: str) -> None:
    def work(report: OnProgress) -> None:
        install(source, home.models(), report)
        choose(LOCAL, guided=True, local_source=source)

    _job.start(work, source)
