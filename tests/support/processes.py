"""Looking at processes, any of which may end between two looks."""

import contextlib

import psutil


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def command_of(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def name_of(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.name()
    return ""


def descendants():
    """Those of other tests are among them, such as a shared server."""
    return set(psutil.Process().children(recursive=True))


def has_descendant(name):
    return name in map(name_of, descendants())
