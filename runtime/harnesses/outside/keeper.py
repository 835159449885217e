"""Runs an engine's commands, one for each line of input. When the input ends, however, it removes the containers."""

import json
import signal
import subprocess
import sys

COMMAND_SECONDS = 120
TAIL = 4000


def run(command: list[str]) -> tuple[bool, str]:
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=COMMAND_SECONDS
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return False, type(error).__name__
    return ended.returncode == 0, ended.stdout[-TAIL:].decode(errors="replace")


def main(engine: list[str], containers: list[str]) -> None:
    # A service manager signals the server and its children at once.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        for line in sys.stdin:
            print(json.dumps(run([*engine, *json.loads(line)])), flush=True)
    finally:
        for container in containers:
            run([*engine, "rm", "--force", "--volumes", container])


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
