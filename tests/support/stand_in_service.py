"""A harness that speaks ADL's protocol. A message that is a JSON list is its script; any other is echoed.

It needs only the standard library, so that a container can run it too.
"""

import contextlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def text(content):
    return {"type": "text", "content": content}


def done(session=None):
    return {"type": "done", "sessionId": session}


def script(*steps):
    return json.dumps(steps)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.begin(200, "application/json")
        self.wfile.write(b'{"name": "stand-in"}')

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.seen.append((self.path, body, dict(self.headers)))
        if self.path != "/run":
            self.server.cancelled.set()
            self.do_GET()
            return
        last = body["message"].splitlines()[-1]
        steps = json.loads(last) if last.startswith("[") else [text(f"Heard: {last}"), done("s-1")]
        self.begin(*(steps[0].get("answer", ()) or (200, "text/event-stream")))
        for step in steps:
            self.take(step, body)

    def take(self, step, body):
        if "wait" in step:
            self.server.cancelled.wait()
        elif "raw" in step:
            self.wfile.write(step["raw"].encode() * step.get("times", 1))
        elif "shell" in step:
            ran = subprocess.run(["sh", "-c", step["shell"]], capture_output=True, text=True, cwd=body["workingDir"])
            self.take(text(ran.stdout + ran.stderr), body)
        else:
            self.wfile.write(f"data: {json.dumps(step)}\n\n".encode())

    def begin(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.seen, self.cancelled = [], threading.Event()

    def sent(self, path="/run"):
        return [body for at, body, _ in self.seen if at == path]

    def handle_error(self, *arguments):
        """A client that has had enough hangs up."""


@contextlib.contextmanager
def serving():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        server.executor = f"{{harness: remote, host: 127.0.0.1, port: {server.server_port}, model: theirs}}"
        try:
            yield server
        finally:
            server.cancelled.set()
            server.shutdown()


if __name__ == "__main__":
    StandIn(int(os.environ["PORT"])).serve_forever()
