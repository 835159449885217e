"""Install a vendor's harness into a folder of its own. It is built beside its place, and renamed there once whole."""

import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runtime.harnesses.install_steps import MEGABYTE, Steps
from runtime.harnesses.outside.kinds import CURSOR
from runtime.harnesses.vendor import Vendor
from runtime.harnesses.vendors import VENDORS
from runtime.installing import InstallFailed, OnProgress, Progress

INSTALLABLE: dict[str, Vendor] = VENDORS | {CURSOR.name: CURSOR}
RATTLER = "py-rattler==0.30.2"
"""It fetches Node. At 44 MB it is no dependency of ours, and is dropped again."""
RATTLER_MB, NODE_MB = 60, 440
DOWNLOADS = 1.4
"""What a harness takes while its downloads lie beside it, relative to its final size."""


def unsupported() -> str | None:
    if sys.platform != "linux":
        return "Vendors' harnesses run only on Linux, in a bubblewrap sandbox."
    if platform.machine() not in ("x86_64", "aarch64"):
        return f"Vendors' harnesses are built for x86_64 and aarch64, and this machine is {platform.machine()}."
    return None


def install(vendor: Vendor, harnesses: Path, report: OnProgress = lambda progress: None) -> Path:
    target = vendor.folder_in(harnesses)
    if target.is_dir():
        return target
    if reason := unsupported():
        raise InstallFailed(reason)
    with _changing(vendor, harnesses, report) as scratch:
        if not target.is_dir():
            _check_room(vendor, harnesses)
            draft = scratch / "harness"
            draft.mkdir()
            _build(vendor, draft, Steps(scratch, report))
            older = copies(vendor, harnesses)
            draft.rename(target)
            _discard(older, scratch)
    return target


def remove(vendor: Vendor, harnesses: Path) -> bool:
    """Whether there was any version to remove."""
    with _changing(vendor, harnesses, report=None) as scratch:
        _discard(found := copies(vendor, harnesses), scratch)
    return bool(found)


def copies(vendor: Vendor, harnesses: Path) -> list[Path]:
    """Of any version, and for any Python."""
    return sorted(harnesses.glob(f"{vendor.name}-[0-9]*"))


def state(vendor: Vendor, harnesses: Path) -> str:
    if vendor.folder_in(harnesses).is_dir():
        return "installed"
    return "outdated" if copies(vendor, harnesses) else "missing"


@contextmanager
def _changing(vendor: Vendor, harnesses: Path, report: OnProgress | None) -> Iterator[Path]:
    """Holds the vendor's lock, and gives a scratch folder. With nobody to report to, it does not wait."""
    from filelock import FileLock, Timeout

    lock, prefix = FileLock(harnesses / f".{vendor.name}.lock"), f".{vendor.name}.scratch-"
    try:
        harnesses.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if report is None:
                raise InstallFailed(f"{vendor.title} is being installed. Try again when that has ended.") from None
            report(Progress("Waiting for another install of it"))
            lock.acquire()
        # The name is new each time, since the pip of a killed install may still be writing to the old one.
        for left in harnesses.glob(f"{prefix}*"):
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=harnesses, ignore_cleanup_errors=True) as scratch:
            yield Path(scratch).resolve()
    except OSError as error:
        raise InstallFailed(f"{harnesses} cannot be written ({error.strerror}).") from error
    finally:
        lock.release()


def _discard(folders: list[Path], scratch: Path) -> None:
    """By renaming, so that none is ever seen half deleted."""
    for folder in folders:
        folder.rename(scratch / folder.name)


def _check_room(vendor: Vendor, harnesses: Path) -> None:
    needed = 2 * vendor.megabytes + (RATTLER_MB + NODE_MB) * bool(vendor.npm)
    if (free := shutil.disk_usage(harnesses).free // MEGABYTE) < needed:
        raise InstallFailed(f"The disk is too full: the install needs {needed} MB in {harnesses}, which has {free} MB.")


def _build(vendor: Vendor, draft: Path, steps: Steps) -> None:
    step, megabytes = "Installing its packages", int(vendor.megabytes * DOWNLOADS)
    if vendor.pip:
        steps.run(step, megabytes, _pip(draft / "python", *vendor.pip))
    if vendor.npm or vendor.runs_on_node:
        node = _fetch_node(steps)
        if vendor.npm:
            steps.run(step, megabytes, _npm(node, draft, steps.scratch / "npm-cache", *vendor.npm))
            _keep_one_build(draft / "node_modules")
        if vendor.runs_on_node:
            _keep_node(node, draft / "node")


def _pip(target: Path, *packages: str) -> list[str | Path]:
    """Only wheels, so that no package's code runs outside the sandbox. Compiled, since it is mounted read-only."""
    options = "--only-binary :all: --compile --no-user --no-cache-dir --no-input --no-warn-conflicts"
    return [sys.executable, "-P", "-m", "pip", "install", *options.split(), "--target", target, *packages]


def _npm(node: Path, draft: Path, cache: Path, *packages: str) -> list[str | Path]:
    options = "--ignore-scripts --no-global --omit=dev --include=optional --no-audit --no-fund --no-update-notifier"
    return [
        node / "bin/node",
        node / "bin/npm",
        "install",
        *options.split(),
        "--prefix",
        draft,
        "--cache",
        cache,
        *packages,
    ]


def _fetch_node(steps: Steps) -> Path:
    rattler, node = steps.scratch / "rattler", steps.scratch / "node"
    steps.run("Preparing to get Node", RATTLER_MB, _pip(rattler, RATTLER))
    script = Path(__file__).with_name("install_node.py")
    steps.run("Getting Node", NODE_MB, [sys.executable, "-P", script, node], PYTHONPATH=str(rattler))
    return node


def _keep_node(whole: Path, kept: Path) -> None:
    """The program and its libraries, which it finds relative to itself."""
    for file in (whole / "bin/node", *whole.glob("lib/*.so*")):
        place = kept / file.relative_to(whole)
        place.parent.mkdir(parents=True, exist_ok=True)
        file.rename(place)


def _keep_one_build(modules: Path) -> None:
    """npm cannot tell a `-baseline` build, which is for processors without AVX2, from the usual one, and gets both."""
    for baseline in modules.glob("*-baseline"):
        usual = baseline.with_name(baseline.name.removesuffix("-baseline"))
        if "avx2" in Path("/proc/cpuinfo").read_text().split():
            shutil.rmtree(baseline)
        else:
            shutil.rmtree(usual)
            baseline.rename(usual)
