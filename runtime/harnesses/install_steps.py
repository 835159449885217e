"""Run a package manager: without the server's keys, with progress, and with its failure put into plain words."""

import contextlib
import os
import platform
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.installing import InstallFailed, OnProgress, Progress

MEGABYTE = 10**6
LONGEST_STEP_MINUTES = 60
PASSED_ON = re.compile(
    r"PATH|HOME|LANG|LD_LIBRARY_PATH|NETRC|NODE_EXTRA_CA_CERTS|NPM_TOKEN|(HTTPS?|ALL|NO)_PROXY"
    r"|(REQUESTS|CURL)_CA_BUNDLE|(LC|XDG|PIP|NPM_CONFIG|RATTLER|SSL_CERT)_\w+",
    re.IGNORECASE,
)
"""How the operator points package managers at a mirror or through a proxy."""
# In this order, since pip ends with "No matching distribution" for most of them.
CAUSES = {
    r"No space left|ENOSPC|quota exceeded": "The disk is full.",
    r"No module named pip": "This Python has no pip. Install Greenroom again, with its dependencies.",
    r"certificate.verify.failed|invalid peer certificate|SELF_SIGNED_CERT|UNABLE_TO_\w+_(CERT|SIGNATURE)": (
        "The package registry's certificate is not trusted. Behind a proxy, "
        "set PIP_CERT, SSL_CERT_FILE and NODE_EXTRA_CA_CERTS."
    ),
    r"connection broken|timed out|error sending request|ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|ENETUNREACH": (
        "The package registry cannot be reached. Check this machine's network, or set HTTPS_PROXY."
    ),
    r"different python|No matching distribution|ResolutionImpossible|EBADPLATFORM|ETARGET|E404|Cannot solve": (
        f"The package registry has no build of it for Python {platform.python_version()} on this system."
    ),
}


@dataclass(frozen=True)
class Steps:
    scratch: Path
    report: OnProgress

    def run(self, step: str, megabytes: int, command: Sequence[str | Path], **env: str) -> None:
        """`megabytes` is about how much the command will write."""
        env |= {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
        env["TMPDIR"] = str(self.scratch)
        log = self.scratch / "output"
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command, cwd=self.scratch, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            ) as process,
        ):
            try:
                self._watch(process, step, megabytes)
            finally:
                process.kill()
        if process.returncode:
            raise InstallFailed(explain(step, log.read_text(errors="replace"), process.returncode))

    def _watch(self, process: subprocess.Popen[bytes], step: str, megabytes: int) -> None:
        before, done, deadline = size_of(self.scratch), 0, time.monotonic() + 60 * LONGEST_STEP_MINUTES
        total = max(megabytes, 1) * MEGABYTE
        while process.returncode is None:
            if time.monotonic() > deadline:
                raise InstallFailed(f"{step} took more than {LONGEST_STEP_MINUTES} minutes, and was stopped.")
            self.report(Progress(step, done, total))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
            done = max(done, min(size_of(self.scratch) - before, total * 99 // 100))


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            # The package manager moves files while they are counted.
            with contextlib.suppress(OSError):
                total += os.lstat(f"{parent}/{name}").st_size
    return total


def explain(step: str, output: str, status: int) -> str:
    cause = next((words for signs, words in CAUSES.items() if re.search(signs, output, re.IGNORECASE)), None)
    # npm ends by naming a log that is deleted with the scratch folder.
    lines = [line.strip() for line in output.splitlines() if line.strip() and "complete log" not in line]
    errors = [line for line in lines if re.match(r"ERROR|npm error", line)]
    last = re.sub(r"//[^/\s]*@", "//", " ".join(errors[-3:] or lines[-1:]))[-400:]
    return f"{cause or f'{step} failed with status {status}.'}{f' ({last})' if last else ''}"
