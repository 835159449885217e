"""Agent files with evals."""

import json

from tests.support.agents import PLAIN


def case(*expectations, name="it", **fields):
    said = {} if "messages" in fields else {"input": "Go"}
    return {"name": name, **said, "expect": list(expectations), **fields}


def expect(kind, value=None, **keys):
    return {"type": kind, **({} if value is None else {"value": value}), **keys}


def with_evals(*cases, base=PLAIN):
    return f"{base}evals: {json.dumps(cases, ensure_ascii=False)}\n"


def last_said(request):
    """The user's last words in a request to the scripted model."""
    parts = (part for message in request["messages"] if message["role"] == "user" for part in message["content"])
    return [part["text"] for part in parts if part["type"] == "text"][-1]
