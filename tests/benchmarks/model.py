"""The instant model as a process of its own. The message is its script: `stream N`, or `calls N [TOOL JSON]`."""

import sys
from collections import deque

from tests.support.script import Step, numbers, says, shell
from tests.support.scripted_model import ScriptedModel


def respond(request):
    results = 0
    for message in reversed(request["messages"]):
        if message["role"] == "user" and message["content"][-1]["type"] == "text":
            break
        results += message["role"] == "user"
    match message["content"][-1]["text"].split(maxsplit=3):
        case ["stream", count]:
            return says(*numbers(1, int(count)))
        case ["calls", count, *named]:
            call = Step(calls=[tuple(named)]) if named else shell("true")
            return call if results < int(count) else says(f"Ran {results}.")
    return says("Hello", " from", " the", " model.")


if __name__ == "__main__":
    model = ScriptedModel()
    model.otherwise, model.requests = respond, deque(maxlen=0)
    print(model.url, flush=True)
    sys.stdin.read()
