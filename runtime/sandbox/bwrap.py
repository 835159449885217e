"""Linux: the bubblewrap command line: nothing of the host but its programs and what was granted."""

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from runtime.sandbox.grants import Mount
from runtime.sandbox.launch import WORKER, Launch, proxy_variables, python, worker_command
from runtime.sandbox.pinning import pin

HERE = Path(__file__).parent
WORKER_FOLDER = Path("/run/greenroom")
PROXY_PORT = 3128
SCRATCH_BYTES = 256 * 2**20
SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/certs", "/etc/pki/tls/certs")
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--as-pid-1", "--new-session", "--die-with-parent"),
)


def launch(
    mounts: Sequence[Mount], cwd: Path, hidden: Sequence[Path], network: bool, held: contextlib.ExitStack
) -> Launch:
    """Grants are mounted by descriptor: by name, another sandbox could put a link there after the check."""
    with contextlib.ExitStack() as opened:
        pinned: dict[Mount, int] = {}
        for mount in dict.fromkeys(mounts):
            # A folder to read need not exist, and "/" cannot be swapped.
            with contextlib.suppress(*(() if mount.writable else (FileNotFoundError, NotADirectoryError))):
                if mount.target != Path("/") and not mount.memory_bytes:
                    pinned[mount] = pin(mount.source)
                    opened.callback(os.close, pinned[mount])
        told, tell = os.pipe()
        held.callback(os.close, told)
        opened.callback(os.close, tell)
        command = [*_command(mounts, pinned, cwd, hidden), "--info-fd", str(tell), *worker_command(WORKER_FOLDER)]
        opened.pop_all()
    command += [str(PROXY_PORT)] if network else []
    env = proxy_variables(PROXY_PORT) if network else {}
    targets = {mount.target for mount in pinned}
    nested = {target for target in targets if targets.intersection(target.parents)}
    return Launch(command, Path("/"), env, [*pinned.values(), tell], verify=partial(_verify, told, nested))


def _verify(told: int, nested: set[Path]) -> None:
    """A descriptor fixes what is mounted, but not where: inside another grant, a new link can lead it elsewhere."""
    if not nested:
        return
    pid = json.loads(os.read(told, 4096))["child-pid"]
    escaped = (line.split(b" ")[4] for line in Path(f"/proc/{pid}/mountinfo").read_bytes().split(b"\n") if line)
    points = (re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), point) for point in escaped)
    if astray := nested - {Path(os.fsdecode(point)) for point in points}:
        raise OSError(f"Race condition: {min(astray)} was mounted elsewhere")


def _command(mounts: Sequence[Mount], pinned: Mapping[Mount, int], cwd: Path, hidden: Sequence[Path]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise FileNotFoundError("bwrap was not found")
    arguments = [program, *ISOLATION]
    system = list(_system_mounts())
    # A grant of "/" comes first, so that it cannot cover the sandbox's own /proc, /dev and /tmp.
    whole = [mount for mount in mounts if mount.target == Path("/")]
    arguments += _bind(whole) if whole else [*_bind(system), *_links(), *_identity()]
    arguments += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/run"]
    lent = [(str(mount.target), mount.memory_bytes) for mount in mounts if mount.memory_bytes]
    for scratch, size in (("/tmp", SCRATCH_BYTES), ("/dev/shm", SCRATCH_BYTES), *lent):
        arguments += ["--size", str(size), "--tmpfs", scratch]
    masks = sorted(set(_masks([*system, *mounts], [*hidden, Path("/usr/src")])))
    layers = [(["--bind-fd" if m.writable else "--ro-bind-fd", str(fd)], m.target) for m, fd in pinned.items()]
    layers += [(["--tmpfs"], mask) for mask in masks]
    # Parents first, since a hidden folder can hold the workspace.
    for words, target in sorted(layers, key=lambda layer: len(layer[1].parts)):
        arguments += [*words, str(target)]
    arguments += ["--ro-bind", str(WORKER), str(WORKER_FOLDER)]
    for folder in (*masks, "/dev", "/run", "/"):
        arguments += ["--remount-ro", str(folder)]
    return [*arguments, "--chdir", str(cwd)]


def _masks(mounts: Sequence[Mount], hidden: Sequence[Path]) -> Iterator[Path]:
    """The places where a hidden folder would show through a wider mount."""
    for folder in (path.resolve() for path in hidden if path.is_dir()):
        for mount in mounts:
            if folder.is_relative_to(mount.source):
                mask = mount.target / folder.relative_to(mount.source)
                if all(other.target != mask for other in mounts):
                    yield mask


def _bind(mounts: Sequence[Mount]) -> list[str]:
    return [
        word
        for mount in mounts
        for word in ("--bind" if mount.writable else "--ro-bind-try", str(mount.source), str(mount.target))
    ]


def _system_mounts() -> Iterator[Mount]:
    paths = [Path("/usr"), *map(Path, SYSTEM_FILES), *(path for path in _top_folders() if not path.is_symlink())]
    if not python().is_relative_to("/usr"):
        paths += [python(), Path(sys.base_prefix) / sys.platlibdir]
    return (Mount(path, path, writable=False) for path in paths)


def _top_folders() -> list[Path]:
    return [Path("/", name) for name in ("bin", "sbin", "lib", "lib64")]


def _links() -> list[str]:
    links = [path for path in _top_folders() if path.is_symlink()]
    return [word for link in links for word in ("--symlink", str(link.readlink()), str(link))]


def _identity() -> list[str]:
    return _bind([Mount(HERE / "etc" / name, Path("/etc", name), False) for name in ("passwd", "group", "hosts")])


def remedy(error: str) -> str:
    """The narrowest fix for what bubblewrap printed."""
    if "not found" in error:
        return "Install bubblewrap: sudo apt-get install bubblewrap"
    if "Unknown option" in error:
        return (
            "Install bubblewrap 0.10 or newer, or an older one that your distribution has given --bind-fd: "
            "sudo apt-get update && sudo apt-get install bubblewrap"
        )
    if "Race condition" in error:
        return "A granted folder was replaced while the sandbox started. Try again."
    if not any(word in error for word in ("namespace", "Permission denied", "not permitted")):
        return "Check that each path in os_env is the kind of thing that the file says."
    if _setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor keeps bubblewrap from making namespaces. Allow it for that one program: "
            "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' "
            "| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"
        )
    if "proc" in error:
        return "The container hides parts of /proc. Start it with --security-opt systempaths=unconfined."
    if _setting("user/max_user_namespaces") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl user.max_user_namespaces=15000"
    if _setting("kernel/unprivileged_userns_clone") == "0":
        return "User namespaces are off. Turn them on: sudo sysctl kernel.unprivileged_userns_clone=1"
    return (
        "Allow this user to make user namespaces. In Docker, start the container with "
        "--security-opt seccomp=unconfined --security-opt apparmor=unconfined."
    )


def _setting(name: str) -> str | None:
    path = Path("/proc/sys", name)
    return path.read_text().strip() if path.exists() else None
