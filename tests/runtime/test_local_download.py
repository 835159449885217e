import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from runtime.installing import InstallFailed
from runtime.models.local.install import install, model_file

WEIGHTS = bytes(range(256)) * 4000


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if not self.path.removeprefix("/api/models").startswith("/acme/tiny/"):
            return self.send_error(404)
        if "/tree/" in self.path:
            details = {"type": "file", "size": len(WEIGHTS), "lfs": {"oid": hashlib.sha256(WEIGHTS).hexdigest()}}
            return self.send(200, json.dumps([{"path": f"tiny-{q}.gguf", **details} for q in ("f16", "Q8_0")]).encode())
        hub.asked.append((self.path.rpartition("/")[2], self.headers["Range"]))
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and hub.ranges else 0
        return self.send(206 if start else 200, hub.content[start:], hub.cut_at)

    def send(self, status, body, cut_at=None):
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:cut_at])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.content, server.cut_at, server.ranges = [], WEIGHTS, None, True
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_download_resumes(hub, tmp_path, ranges):
    hub.cut_at, hub.ranges, progress = 300_000, ranges, []
    with pytest.raises(InstallFailed, match="Try again to go on"):
        install("acme/tiny", tmp_path, progress.append)
    assert not model_file("acme/tiny", tmp_path).exists()
    hub.cut_at = None
    install("acme/tiny", tmp_path, progress.append)
    assert model_file("acme/tiny", tmp_path).read_bytes() == WEIGHTS
    assert hub.asked == [("tiny-Q8_0.gguf", None), ("tiny-Q8_0.gguf", "bytes=300000-")]
    assert progress[-1].done == progress[-1].total == len(WEIGHTS)


def test_a_damaged_download_is_thrown_away(hub, tmp_path):
    hub.content = WEIGHTS[::-1]
    with pytest.raises(InstallFailed, match="damaged"):
        install("acme/tiny/tiny-f16.gguf", tmp_path, lambda progress: None)
    assert not [path for path in tmp_path.rglob("*.gguf*") if path.is_file()]


@pytest.mark.parametrize(("name", "says"), [("acme/other", "no public model"), ("/no/such.gguf", "neither a GGUF")])
def test_a_wrong_name_is_explained(hub, tmp_path, name, says):
    with pytest.raises(InstallFailed, match=says):
        install(name, tmp_path, lambda progress: None)
