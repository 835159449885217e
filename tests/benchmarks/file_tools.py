"""The file tools on a large workspace, and a command with a large output."""

import json

from tests.benchmarks.timing import report, timed
from tests.support.agents import WORKER
from tests.support.server import ended, of_kind, receive_until

LINES = 400_000
CALLS = {
    "Read the start of a 15 MB file": ("read", {"path": "big.txt"}, "More follows"),
    "Read its last lines": ("read", {"path": "big.txt", "offset": LINES - 5}, f"line {LINES - 1} "),
    "Edit it": ("edit", {"path": "big.txt", "oldText": "line 399999 ", "newText": "line 399999 "}, "Edited"),
    "Glob for one file among 20,000": ("glob", {"pattern": "**/7-77.py"}, "7/7-77.py"),
    "Grep for one line in them": ("grep", {"pattern": "def f7_77\\b", "path": "src"}, "7-77.py:1"),
    "Grep that matches 400,000 lines": ("grep", {"pattern": "line", "path": "big.txt"}, "big.txt:1:"),
    "A command that prints 15 MB": ("shell", {"command": "cat big.txt"}, "left out"),
    "Write a small file there": ("write", {"path": "note.txt", "content": "Hi"}, "Wrote 2"),
}


def fill(workspace):
    for folder in range(200):
        (workspace / f"src/{folder}").mkdir(parents=True)
        for file in range(100):
            (workspace / f"src/{folder}/{folder}-{file}.py").write_text(f"def f{folder}_{file}():\n    pass\n")
    (workspace / "big.txt").write_text("".join(f"line {number} of a long and dull report\n" for number in range(LINES)))


def file_tools(person):
    def call(socket, tool, arguments, expected):
        socket.send(json.dumps({"kind": "message", "text": f"calls 1 sys_os_{tool} {json.dumps(arguments)}"}))
        [result] = of_kind("tool_result", receive_until(socket, ended))
        assert expected in result["output"], result

    conversation = person.talk_to(WORKER)
    fill(conversation.workspace)
    with conversation.socket() as socket:
        report("A first command among 20,000 files", [timed(call, socket, "shell", {"command": "ls"}, "big.txt")])
        for work, each in CALLS.items():
            report(f"{work}, whole turn", [timed(call, socket, *each) for _ in range(3)])
