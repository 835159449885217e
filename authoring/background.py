"""Long work that goes on in one web process, while the pages of any of them watch.

It is known by files in the data folder. One is locked while it runs, so the work of a killed process counts as over.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db import connection
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel

from authoring import home
from runtime.installing import InstallFailed, OnProgress, Progress

REPORT_SECONDS = 0.2


class JobState(BaseModel):
    subject: str = ""
    progress: Progress | None = None
    """None unless it is under way."""
    error: str = ""


@dataclass(frozen=True)
class Job:
    name: str

    def state(self) -> JobState:
        with _looking():
            try:
                state = JobState.model_validate_json(self._file.read_bytes())
            except (FileNotFoundError, ValueError):
                return JobState()
            if state.progress and (free := claim(self.name)):
                free.release()
                return JobState(subject=state.subject, error="Greenroom stopped before this had finished. Try again.")
            return state

    def start(self, work: Callable[[OnProgress], object], subject: str = "") -> bool:
        """False if it is under way."""
        with _looking(), contextlib.ExitStack() as undo:
            if not (running := claim(self.name)):
                return False
            undo.callback(running.release)
            self._write(JobState(subject=subject, progress=Progress("Starting")))
            threading.Thread(target=self._run, args=[work, subject, running], daemon=True).start()
            undo.pop_all()
            return True

    @property
    def _file(self) -> Path:
        return _folder() / f"{self.name}.json"

    def _run(self, work: Callable[[OnProgress], object], subject: str, running: BaseFileLock) -> None:
        step, due, error = "", 0.0, "It failed. The server's log has the details."

        def report(progress: Progress) -> None:
            nonlocal step, due
            if progress.step != step or time.monotonic() > due:
                step, due = progress.step, time.monotonic() + REPORT_SECONDS
                self._write(JobState(subject=subject, progress=progress))

        try:
            work(report)
            error = ""
        except InstallFailed as failure:
            error = str(failure)
        finally:
            connection.close()
            with _looking():
                running.release()
                self._write(JobState(subject=subject, error=error))

    def _write(self, state: JobState) -> None:
        draft = self._file.with_suffix(".draft")
        draft.write_text(state.model_dump_json(), encoding="utf-8")
        draft.replace(self._file)


def claim(name: str) -> BaseFileLock | None:
    """A lock for the caller to release, or None while any process has it."""
    lock = FileLock(_folder() / f"{name}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


@contextlib.contextmanager
def _looking() -> Iterator[None]:
    """Looking at a job's lock takes it for a moment, which must not make a start think that it runs."""
    with FileLock(_folder() / "looking"):
        yield


def _folder() -> Path:
    (folder := home.create() / "background").mkdir(mode=0o700, exist_ok=True)
    return folder
