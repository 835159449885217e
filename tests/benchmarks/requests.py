"""What every model call pays for, besides the conversation. It is measured on requests as the model receives them."""

import json
import tempfile
from pathlib import Path

from tests.benchmarks.timing import report
from tests.support.agents import PLAIN
from tests.support.caching import BYTES_A_TOKEN
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def requests():
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home"), model.environment()) as server:
        person = server.person("bench")
        person.talk_to(PLAIN).turn("Hi")
        person.open(build=None).turn("An agent")
    model.stop()
    plain, builder = model.requests
    report("A request with no tools, less its prompt and message", [size(plain) - len("Be brief.Hi")], "bytes")
    fixed = len(builder["system"][0]["text"].encode()) + size(builder["tools"])
    report("The builder's prompt and tools", [fixed], "bytes")
    report(f"The same, at {BYTES_A_TOKEN} bytes a token", [fixed / BYTES_A_TOKEN], "tokens")
