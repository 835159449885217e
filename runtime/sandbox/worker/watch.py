"""Limits on all of a sandbox's processes together. The kernel's own are per process, and spare root."""

import os

MEMORY_BYTES = 2 * 2**30
PROCESSES = 256


def exceeded() -> str | None:
    pids = [name for name in os.listdir("/proc") if name.isdigit()]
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
