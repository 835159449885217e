"""A provider on loopback that follows a script, obeys the output cap and keeps its own bill."""

import contextlib
import json
import threading
import time
from collections import deque
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import wire
from tests.support.script import fails, says

KEY = "scripted-key-5531"
MODELS = {"anthropic": "claude-sonnet-4-6", "openai": "gpt-4o"}
# Billionths of a dollar for a fresh input token, a cached one and an output token, from the makers' price lists.
PRICES = {"claude-sonnet-4-6": (3000, 300, 15000), "gpt-4o": (2500, 1250, 10000), "gpt-5.4": (2500, 250, 15000)}
STREAMS = {"messages": wire.anthropic, "completions": wire.openai, "responses": wire.responses}


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.steps, self.requests, self.bill = deque(), [], 0
        self.otherwise = lambda request: says("Hello", " there.")

    def will(self, *steps):
        self.steps.extend(steps)

    def environment(self, dialect="anthropic"):
        return {
            f"{dialect.upper()}_API_KEY": KEY,
            f"{dialect.upper()}_BASE_URL": self.url + ("/v1" if dialect == "openai" else ""),
            "GREENROOM_MODEL": f"{dialect}/{MODELS[dialect]}",
        }

    def sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def answer(self, request, size):
        if unpaired := wire.unpaired_calls(request.get("messages") or request["input"]):
            return fails(400, f"tool calls and results do not pair up: {unpaired}"), 0
        with self.lock:
            self.requests.append(request)
            step = self.steps.popleft() if self.steps else self.otherwise(request)
            cap = request.get("max_tokens") or request.get("max_output_tokens") or request["max_completion_tokens"]
            if step.output_tokens > cap:
                step = replace(step, pieces=step.pieces[:cap], calls=[], ending="length")
            tokens = size // 4 if step.input_tokens is None else step.input_tokens
            if step.status == 200:
                fresh, cached, output = PRICES.get(request["model"], (0, 0, 0))
                self.bill += tokens * fresh + step.cached_tokens * cached + step.output_tokens * output
        return step, tokens

    def handle_error(self, request, client_address):
        """Clients that stop a reply hang up."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.send_json(200, {"models": [{"name": "tiny:1b"}]} if self.path == "/api/tags" else {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.last_headers = self.headers
        key = self.headers.get("X-Api-Key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if key not in (KEY, "none"):
            return self.send_json(401, {"error": {"message": f"invalid key {key}"}})
        request = json.loads(raw)
        step, tokens = self.server.answer(request, len(raw))
        failure = {"type": "error", "error": {"message": step.error, "code": step.code}}
        if step.in_stream:
            frame = f"event: error\ndata: {json.dumps(failure)}\n\n".encode()
            self.start(200, {"Content-Type": "text/event-stream", "Content-Length": len(frame)})
            return self.wfile.write(frame)
        if step.status != 200:
            return self.send_json(step.status, failure, step.headers)
        self.start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        with contextlib.suppress(ConnectionError):
            for frame in STREAMS[self.path.partition("?")[0].rpartition("/")[2]](step, tokens, request):
                if isinstance(frame, threading.Event):
                    # Going on unasked would pass a test of streaming that saw nothing until the end.
                    if not frame.wait(120):
                        self.close_connection = True
                        return None
                    continue
                self.wfile.write(b"%x\r\n%b\r\n" % (len(frame), frame.encode()))
                if step.gap:
                    time.sleep(step.gap)
            if not step.hang_up:
                self.wfile.write(b"0\r\n\r\n")
        self.close_connection = step.hang_up
        return None

    def send_json(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.start(status, {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})})
        self.wfile.write(data)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass
