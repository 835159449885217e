"""macOS: a Seatbelt profile for sandbox-exec that denies everything but the system's programs and what was granted.

Seatbelt moves nothing, so every path keeps its real name. It judges the path that a link leads to, so swapping a
granted folder for a link gains nothing.
"""

import shutil
import socket
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from runtime.sandbox.grants import Mount
from runtime.sandbox.launch import WORKER, Launch, proxy_variables, python, worker_command
from runtime.tools.tool import ToolFailed

SYSTEM = (
    *("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share"),
    # Not all of /System, which holds the whole data volume, nor the `var` and `etc` of Homebrew.
    *("/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Developer/CommandLineTools"),
    *(f"{prefix}/{name}" for prefix in ("/usr/local", "/opt/homebrew") for name in ("bin", "lib", "opt", "Cellar")),
    *("/private/etc/ssl", "/private/var/db/timezone", "/private/var/db/dyld", "/private/var/select"),
)
PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"
BASE = """\
(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem pseudo-tty)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/private/etc/localtime"))
(allow file-read-metadata (literal "/etc") (literal "/tmp") (literal "/var"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-read* file-write-data file-ioctl (literal "/dev/tty"))"""


def launch(mounts: Sequence[Mount], cwd: Path, hidden: Sequence[Path], network: bool, held: ExitStack) -> Launch:
    program = shutil.which("sandbox-exec")
    if program is None:
        raise FileNotFoundError("sandbox-exec was not found")
    scratch = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="greenroom-scratch-"))).resolve()
    listener = held.enter_context(socket.create_server(("127.0.0.1", 0))) if network else None
    port = listener.getsockname()[1] if listener else None
    own = [Mount(path, path, False) for path in (python(), Path(sys.base_prefix).resolve() / sys.platlibdir, WORKER)]
    if ".framework/" in sys.base_prefix:
        own.append(Mount(Path(sys.base_prefix).resolve(), Path(sys.base_prefix), False))
    text = profile([*own, *mounts, Mount(scratch, scratch, True)], [path.resolve() for path in hidden], port)
    env = {"PATH": PATH, "HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "en_US.UTF-8"}
    env |= proxy_variables(port) if port else {}
    return Launch([program, "-p", text, *worker_command()], cwd, env, listener=listener)


def profile(mounts: Sequence[Mount], hidden: Sequence[Path], proxy_port: int | None) -> str:
    """The last rule that matches decides, so wider folders come first: a hidden one can hold a granted workspace."""
    rules = [(Path(path), "allow file-read* file-map-executable") for path in SYSTEM]
    rules += [(path, "deny file-read* file-write* file-map-executable") for path in hidden]
    rules += [(mount.source, "allow file-read* file-map-executable") for mount in mounts]
    rules += [(mount.source, "allow file-write*") for mount in mounts if mount.writable]
    lines = [BASE, *(f"({rule} (subpath {quoted(path)}))" for path, rule in sorted(rules, key=_depth))]
    granted = [*map(Path, SYSTEM), *(mount.source for mount in mounts)]
    lines.append(f"(allow file-read-metadata {_literals(parent for path in granted for parent in path.parents)})")
    if hidden:
        # Rules go by name, so a hidden folder would show if one above it were renamed.
        lines.append(f"(deny file-write-unlink {_literals(parent for path in hidden for parent in path.parents)})")
    if proxy_port:
        lines.append(f'(allow network-outbound (remote tcp "localhost:{proxy_port}"))')
    return "\n".join(lines)


def quoted(path: Path) -> str:
    text = str(path)
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise ToolFailed(f"Nothing ran: {text!r} has a character that a Seatbelt profile cannot hold.")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _depth(rule: tuple[Path, str]) -> int:
    return len(rule[0].parts)


def _literals(paths: Iterable[Path]) -> str:
    return " ".join(f"(literal {quoted(path)})" for path in sorted(set(paths)))


def remedy(error: str) -> str:
    if "not found" in error:
        return "It comes with macOS. Check that /usr/bin is in PATH."
    return "Seatbelt cannot start inside another sandbox. Otherwise, run Greenroom in a Linux virtual machine."
