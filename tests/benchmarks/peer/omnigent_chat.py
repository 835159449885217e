"""An Omnigent session, driven as its own page does: listen to the stream, and post messages beside it."""

import contextlib
import http.client
import json
import queue
import socket
import threading
import time

from tests.benchmarks.peer.product import Reply


class OmnigentChat:
    def __init__(self, omnigent, path, workspace):
        self.omnigent, self.path, self.workspace, self.events = omnigent, path, workspace, queue.SimpleQueue()
        self._listen()

    def _listen(self):
        # The standard library's client costs least for each event, and a slow reader is cut off.
        connection = http.client.HTTPConnection(self.omnigent.url.removeprefix("http://"))
        connection.request("GET", f"/v1/{self.path}/stream", headers={"Origin": self.omnigent.url})
        self.socket, stream = connection.sock, connection.getresponse()
        assert stream.status == 200, stream.read()
        stream.readline()  # Its first line says that the subscription holds.
        threading.Thread(target=self._read, args=(stream,), daemon=True).start()

    def _read(self, stream):
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in stream:
                if line.startswith(b"data: {"):
                    self.events.put((time.perf_counter(), json.loads(line[6:])))
        self.events.put((time.perf_counter(), {"type": "cut"}))

    def _post(self, kind, **data):
        self.omnigent.ask("POST", f"{self.path}/events", json={"type": kind, "data": data})

    def _saved_reply(self):
        (item,) = self.omnigent.ask("GET", f"{self.path}/items?order=desc&limit=1")["data"]
        return "".join(part["text"] for part in item["content"])

    def say(self, text):
        self._post("message", role="user", content=[{"type": "input_text", "text": text}])
        pieces, began, answered, cut = [], None, False, False
        while True:
            at, event = self.events.get(timeout=60)
            match event:
                case {"type": "response.output_text.delta", "delta": piece}:
                    pieces.append(piece)
                    began = began or at
                case {"type": "response.completed"}:
                    answered = True
                case {"type": "session.status", "status": "idle"} if answered:
                    break
                case {"type": "response.failed"} | {"type": "session.status", "status": "failed"}:
                    raise AssertionError(event)
                case {"type": "cut"}:
                    # It drops a listener that falls 1,024 events behind, which then has to read what was saved.
                    answered = cut = True
                    self._listen()
                    at = time.perf_counter()
                    if self.omnigent.ask("GET", self.path)["status"] == "idle":
                        break
        return Reply(self._saved_reply() if cut else "".join(pieces), began, at, cut)

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)
        self._post("stop_session")
