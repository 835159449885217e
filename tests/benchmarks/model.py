"""The instant model as a process of its own. The message is its script: `stream N`, or `calls N [TOOL JSON]`."""

import sys
from collections import deque

from tests.support.script import Step, numbers, says, shell
from tests.support.scripted_model import ScriptedModel


def texts_of(message):
    content = message.get("content") or ""
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


def respond(request):
    results, script = 0, []
    for message in reversed(request.get("messages") or request["input"]):
        texts = texts_of(message) if message.get("role") == "user" else []
        # Harnesses put words of their own around the message.
        if script := [text for text in texts if text.startswith(("Say ", "stream ", "calls "))]:
            break
        results += message.get("role") == "assistant" or message.get("type") == "function_call"
    match script[-1].split(maxsplit=3) if script else []:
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
