"""The first process of a sandbox: it forks a child for each request, and reports what the child printed.

Its standard input is a socket to the server. A request is a length and a marshalled (id, operation, arguments);
an answer is the line `id exit_code limit size`, then the output. It stays small, because every live conversation
has one, and so it imports very little.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` brings enum and its friends.
import marshal
import os
import resource
import select
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runtime.sandbox.worker import operations, watch
else:
    import operations
    import watch

SERVER = 0
OUTPUT_END_BYTES = 16_000
FILE_BYTES = 2**30
PR_SET_DUMPABLE = 4
# Only the first process of a sandbox may count, and kill, "every process".
CONFINED = os.getpid() == 1


class Job:
    def __init__(self, request_id: int, operation: str, arguments: "dict[str, Any]") -> None:
        self.id = request_id
        self.output = bytearray()
        self.dropped = 0
        self.limit = "-"
        self.pipe, child_end = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            perform(operation, arguments, child_end)
        os.close(child_end)
        os.set_blocking(self.pipe, False)
        self.open = True

    def collect(self) -> bool:
        """Keep the start and the end of the output. True when there was some."""
        try:
            data = os.read(self.pipe, 65536)
        except BlockingIOError:
            return False
        self.open = bool(data)
        self.output += data
        self.dropped += max(0, len(self.output) - 2 * OUTPUT_END_BYTES)
        del self.output[OUTPUT_END_BYTES:-OUTPUT_END_BYTES]
        return self.open

    def report(self, exit_code: int) -> None:
        kill(-self.pid)
        # A process that left the group may still be printing, so read no more than a pipe holds.
        for _ in range(16):
            if not self.collect():
                break
        os.close(self.pipe)
        if self.dropped:
            self.output[OUTPUT_END_BYTES:OUTPUT_END_BYTES] = b"\n[%d bytes are left out here.]\n" % self.dropped
        send(b"%d %d %b %d\n%b" % (self.id, exit_code, self.limit.encode(), len(self.output), bytes(self.output)))


def perform(operation: str, arguments: "dict[str, Any]", output: int) -> None:
    exit_code = 1
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        if arguments.pop("no_writes", False):
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
            if operation in ("write", "edit"):
                # Opening the file would empty it.
                raise ValueError("Nothing was written.")
        os.write(1, getattr(operations, operation)(**arguments).encode(errors="replace"))
        exit_code = 0
    except OSError as error:
        os.write(2, f"{error.filename or operation}: {error.strerror}.".encode(errors="replace"))
    except Exception as error:
        os.write(2, str(error).encode(errors="replace"))
    finally:
        os._exit(exit_code)


def send(data: bytes) -> None:
    while data:
        data = data[os.write(SERVER, data) :]


def receive(size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (piece := os.read(SERVER, size - len(data))):
            raise EOFError
        data += piece
    return bytes(data)


def kill(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        pass


def confine() -> None:
    import ctypes

    # Commands run as the same user, and must not be able to attach to their warden.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for kind, most in ((resource.RLIMIT_NPROC, 2 * watch.PROCESSES), (resource.RLIMIT_FSIZE, FILE_BYTES)):
        resource.setrlimit(kind, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.nice(5)


def say_ready(proxy_port: int) -> None:
    if not proxy_port:
        return send(b"!")
    import socket

    # The socket stays in the sandbox's network, and the server accepts on it from outside.
    with socket.create_server(("127.0.0.1", proxy_port)) as listener, socket.socket(fileno=os.dup(SERVER)) as server:
        socket.send_fds(server, [b"!"], [listener.fileno()])
    return None


def serve(jobs: "dict[int, Job]") -> None:
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    pace = watch.Pace()
    while True:
        pipes = {job.pipe: job for job in jobs.values() if job.open}
        ready = select.select([SERVER, woken, *pipes], [], [], pace.left() if CONFINED and jobs else None)[0]
        for pipe in pipes.keys() & ready:
            pipes[pipe].collect()
        if SERVER in ready:
            handle(jobs, *marshal.loads(receive(int.from_bytes(receive(4)))))
            pace.hurry()
        if woken in ready:
            os.read(woken, 4096)
            reap(jobs)
        if CONFINED and jobs and not pace.left():
            pace.advance()
            if limit := watch.exceeded():
                kill(-1)
                for job in jobs.values():
                    job.limit = limit


def handle(jobs: "dict[int, Job]", request_id: int, operation: str, arguments: "dict[str, Any]") -> None:
    if operation == "variables":
        os.environ.update(arguments)
    elif operation != "kill":
        job = Job(request_id, operation, arguments)
        jobs[job.pid] = job
        if operation in ("execute", "terminal"):
            os.close(arguments["stdio"])
        if operation == "execute":
            os.close(arguments["stdout"])
    for job in jobs.values():
        if operation == "kill" and job.id == request_id:
            kill(job.pid)


def reap(jobs: "dict[int, Job]") -> None:
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        if pid == 0:
            return
        if job := jobs.pop(pid, None):
            if CONFINED and not jobs:
                kill(-1)
            job.report(os.waitstatus_to_exitcode(status))


def main() -> None:
    if CONFINED:
        confine()
    say_ready(proxy_port=int(sys.argv[1]) if sys.argv[1:] else 0)
    jobs: dict[int, Job] = {}
    try:
        serve(jobs)
    except (EOFError, ConnectionError):
        pass
    finally:
        for pid in jobs:
            kill(-pid)
