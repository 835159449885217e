"""The instant model as a process of its own. It prints its address and serves until its input closes.

The message is its script: `stream N`, `paced N`, `calls N [TOOL JSON]` or `Say hello`. A paced piece is the time at
which it was sent, and a space. `GET /sizes` gives the size of each request since it was last asked.
"""

import asyncio
import contextlib
import json
import sys
import threading
import time
from collections import deque

from tests.support.script import Step, numbers, says, shell
from tests.support.scripted_model import STREAMS

PACE = 0.02
PAUSE, NOW = threading.Event(), "<now>"
FRAMES_A_WRITE = 50
sizes = deque(maxlen=100)


def texts_of(message):
    content = message.get("content") or ""
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


def respond(request):
    results, script = 0, []
    for message in reversed(request.get("messages") or request["input"]):
        texts = texts_of(message) if message.get("role") == "user" else []
        # Harnesses put words of their own around the message.
        if script := [text for text in texts if text.startswith(("Say ", "stream ", "paced ", "calls "))]:
            break
        results += message.get("role") == "assistant" or message.get("type") == "function_call"
    match script[-1].split(maxsplit=3) if script else []:
        case ["stream", count]:
            return says(*numbers(1, int(count)))
        case ["paced", count]:
            return says(*[PAUSE, f"{NOW} "] * int(count))
        case ["calls", count, *named]:
            call = Step(calls=[tuple(named)]) if named else shell("true")
            return call if results < int(count) else says(f"Ran {results}.")
    return says("Hello", " from", " the", " model.")


async def stream(writer, frames):
    unsent = [b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"]
    due = time.monotonic()
    for frame in frames:
        if frame is PAUSE or len(unsent) == FRAMES_A_WRITE:
            writer.write(b"".join(unsent))
            unsent.clear()
            await writer.drain()
        if frame is PAUSE:
            due += PACE
            await asyncio.sleep(due - time.monotonic())
        else:
            data = (frame.replace(NOW, f"{time.time():.4f}") if NOW in frame else frame).encode()
            unsent.append(b"%x\r\n%b\r\n" % (len(data), data))
    writer.write(b"".join(unsent) + b"0\r\n\r\n")


def send_json(writer, status, body):
    data = json.dumps(body).encode()
    writer.write(b"HTTP/1.1 %b\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % (status, len(data)))
    writer.write(data)


async def answer(reader, writer):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().strip().split("\r\n")
    body = await reader.readexactly(int(dict(line.split(":", 1) for line in lines).get("content-length", 0)))
    endpoint = first.split()[1].partition("?")[0].rpartition("/")[2]
    if endpoint in STREAMS:
        sizes.append(len(body))
        request = json.loads(body)
        await stream(writer, STREAMS[endpoint](respond(request), len(body) // 4, request))
    elif endpoint == "sizes":
        send_json(writer, b"200 OK", list(sizes))
        sizes.clear()
    elif endpoint == "count_tokens":
        send_json(writer, b"200 OK", {"input_tokens": len(body) // 4})
    else:
        writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")


async def converse(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError, asyncio.CancelledError):
        while True:
            await answer(reader, writer)


async def main():
    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main())
