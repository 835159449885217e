"""Run a program on a pseudo-terminal, and carry bytes between that and the server's socket."""

import _signal as signal  # type: ignore[import-not-found]
import os
import select
import termios
import time

# A program that floods is held to one batch for each pause, so that the server never has to keep up with more.
BATCH_BYTES = 32_768
PAUSE_SECONDS = 0.005
LAST_BATCHES = 4


def run(command: "list[str]", env: "dict[str, str]", stdio: int, rows: int, columns: int) -> int:
    ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    os.set_inheritable(stdio, False)
    pid, master = os.forkpty()
    if pid == 0:
        _become(command, env, rows, columns)
    os.set_blocking(master, False)
    typed, sources = b"", [master]
    while not (status := os.waitpid(pid, os.WNOHANG))[0]:
        readable, writable, _ = select.select([ended, *sources, *([] if typed else [stdio])], sources * bool(typed), [])
        if ended in readable:
            os.read(ended, 4096)
        if stdio in readable and not (typed := os.read(stdio, 1024)):
            return 1
        if writable:
            typed = _type(master, typed)
        if master in readable and not _forward(master, stdio):
            sources = []
    for _batch in range(LAST_BATCHES):
        _forward(master, stdio)
    exit_code = os.waitstatus_to_exitcode(status[1])
    return exit_code if exit_code >= 0 else 128 - exit_code


def _become(command: "list[str]", env: "dict[str, str]", rows: int, columns: int) -> None:
    try:
        # A server that was started in the background, or by nohup, ignores these, and that is inherited.
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        termios.tcsetwinsize(0, (rows, columns))
        os.execvpe(command[0], command, os.environ | env)
    except FileNotFoundError:
        os.write(2, f"{command[0]}: command not found in the sandbox.\n".encode())
    except (OSError, ValueError) as error:
        os.write(2, f"{command[0]} cannot start: {error}.\n".encode())
    finally:
        os._exit(127)


def _type(master: int, typed: bytes) -> bytes:
    """Returns what the terminal has no room for yet."""
    try:
        return typed[os.write(master, typed) :]
    except BlockingIOError:
        return typed
    except OSError:
        return b""


def _forward(master: int, stdio: int) -> bool:
    """False once no program holds the terminal open."""
    batch, held = b"", True
    try:
        while held and len(batch) < BATCH_BYTES:
            piece = os.read(master, BATCH_BYTES)
            batch, held = batch + piece, bool(piece)
    except OSError as error:
        held = isinstance(error, BlockingIOError)
    while batch:
        batch = batch[os.write(stdio, batch) :]
    time.sleep(PAUSE_SECONDS)
    return held
