"""Limits on all of a sandbox's processes together. The kernel's own are per process, and spare root."""

import os
import time

MEMORY_BYTES = 2 * 2**30
PROCESSES = 256
BUSY_SECONDS = 0.05
IDLE_SECONDS = 0.5


class Pace:
    """When to look next. Taking memory or starting a process takes processor time, so a quiet sandbox can wait."""

    def __init__(self) -> None:
        self._looked = 0.0
        self._interval = BUSY_SECONDS
        self._ticks: dict[str, list[bytes]] = {}

    def left(self) -> float:
        return max(0, self._looked + self._interval - time.monotonic())

    def hurry(self) -> None:
        self._interval = BUSY_SECONDS

    def advance(self) -> None:
        ticks = {pid: _ticks(pid) for pid in _pids() if pid != "1"}
        self._interval = min(IDLE_SECONDS, 1.5 * self._interval) if ticks == self._ticks else BUSY_SECONDS
        self._looked, self._ticks = time.monotonic(), ticks


def _pids() -> "list[str]":
    return [name for name in os.listdir("/proc") if name.isdigit()]


def _ticks(pid: str) -> "list[bytes]":
    """Its page faults and processor time, and those of its ended children."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()[7:15]
    except OSError:
        return []


def exceeded() -> str | None:
    pids = _pids()
    if len(pids) > PROCESSES:
        return "processes"
    unmapped = _memory_files(pids) + _shared_segments()
    # Resident sizes are cheap to read, but count what forks share once for each of them.
    for file, field in (("status", b"VmRSS:"), ("smaps_rollup", b"Pss:")):
        if unmapped + sum(_size(pid, file, field) for pid in pids) <= MEMORY_BYTES:
            return None
    return "memory"


def _size(pid: str, name: str, field: bytes) -> int:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return sum(int(line.split()[1]) * 1024 for line in file if line.startswith(field))
    except PermissionError:
        return _size(pid, "status", b"VmRSS:") if name != "status" else 0
    except OSError:
        return 0


def _memory_files(pids: "list[str]") -> int:
    sizes = {}
    for pid in pids:
        try:
            for entry in os.scandir(f"/proc/{pid}/fd"):
                if os.readlink(entry).startswith("/memfd:"):
                    sizes[entry.stat().st_ino] = entry.stat().st_blocks * 512
        except OSError:
            continue
    return sum(sizes.values())


def _shared_segments() -> int:
    try:
        with open("/proc/sysvipc/shm", "rb") as file:
            return sum(int(line.split()[3]) for line in list(file)[1:])
    except FileNotFoundError:
        return 0
