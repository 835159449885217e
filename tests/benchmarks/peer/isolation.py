"""Namespaces for the run: no network but loopback, and no process in sight that the run did not start."""

import os
import sys
from pathlib import Path

import psutil

INSIDE = "GREENROOM_BENCH_ISOLATED"
LOCAL_PROGRAMS = Path("/usr/local/bin")


def isolated():
    if INSIDE not in os.environ or os.getppid() != 1:
        return False
    return [name for name, interface in psutil.net_if_stats().items() if interface.isup] == ["lo"]


def start_again_isolated(peer_python):
    if INSIDE in os.environ:
        sys.exit("The benchmark could not cut itself off from the network, so it does not run.")
    steps = ['PATH="$PATH:/usr/sbin" ip link set lo up']
    # Omnigent would spend time on each coding agent that it finds there.
    if LOCAL_PROGRAMS not in {Path(python).resolve().parent for python in (sys.executable, peer_python)}:
        steps.append(f"mount -t tmpfs none {LOCAL_PROGRAMS}")
    # The shell stays as process 1, to reap orphans. When it ends, the kernel ends all that is left.
    script = " && ".join([*steps, '"$@"; exit $?'])
    user = ["--map-root-user"] if os.geteuid() else []
    unshare = ["unshare", *user, "--net", "--pid", "--kill-child", "--mount-proc"]
    command = [*unshare, "sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]]
    os.execvpe("unshare", command, os.environ | {INSIDE: "1"})
