"""Installs of harnesses, which go on in the background while pages watch."""

from functools import partial

from authoring import home
from authoring.background import Job, JobState
from runtime.harnesses.install import install
from runtime.harnesses.vendor import Vendor


def latest(vendor: Vendor) -> JobState:
    return _job(vendor).state()


def start(vendor: Vendor) -> bool:
    """False if one is under way, or there is no need."""
    folder = home.harnesses()
    return not vendor.folder_in(folder).is_dir() and _job(vendor).start(partial(install, vendor, folder))


def _job(vendor: Vendor) -> Job:
    return Job(f"harness-{vendor.name}")
