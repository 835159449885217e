"""The local model's download, which goes on in the background while a page watches."""

import threading

from django.db import connection

from authoring import home
from authoring.installation.catalog import choose
from runtime.models.catalog import LOCAL
from runtime.models.local.install import InstallFailed, Progress, install


class Download:
    def __init__(self) -> None:
        self.source = self.error = ""
        self.progress: Progress | None = None
        self._starting = threading.Lock()

    def start(self, source: str) -> None:
        with self._starting:
            if self.progress is None:
                self.source, self.error, self.progress = source, "", Progress("Connecting")
                threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        try:
            install(self.source, home.models(), self._report)
            choose(LOCAL, guided=True, local_source=self.source)
        except InstallFailed as error:
            self.error = str(error)
        except Exception:
            self.error = "The download failed. The server's log has the details."
            raise
        finally:
            self.progress = None
            connection.close()

    def _report(self, progress: Progress) -> None:
        self.progress = progress


download = Download()
