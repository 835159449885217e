"""Installs of harnesses, which go on in the background while pages watch."""

import threading
from dataclasses import dataclass

from authoring import home
from runtime.harnesses.install import install
from runtime.harnesses.install_steps import InstallFailed, Progress
from runtime.harnesses.vendor import Vendor


@dataclass
class Install:
    progress: Progress | None = None
    error: str = ""

    def run(self, vendor: Vendor) -> None:
        try:
            install(vendor, home.harnesses(), self._report)
        except InstallFailed as error:
            self.error = str(error)
        except Exception:
            self.error = "The install failed. The server's log has the details."
            raise
        finally:
            self.progress = None

    def _report(self, progress: Progress) -> None:
        self.progress = progress


_latest: dict[str, Install] = {}
_starting = threading.Lock()


def latest(vendor: Vendor) -> Install:
    return _latest.get(vendor.name, Install())


def start(vendor: Vendor) -> bool:
    """False if one is under way, or there is no need."""
    with _starting:
        if latest(vendor).progress or vendor.folder_in(home.harnesses()).is_dir():
            return False
        _latest[vendor.name] = job = Install(Progress("Starting"))
        threading.Thread(target=job.run, args=[vendor], daemon=True).start()
        return True
