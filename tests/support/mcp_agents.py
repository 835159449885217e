"""Agent files with MCP servers, and remote servers on loopback."""

import base64
import contextlib
import io
import json
import socket
import threading
import time
from pathlib import Path

import PIL.Image
import uvicorn
import yaml

MOCK = (Path(__file__).parent / "mcp_mock.py").read_text()


def mock(*moods, **keys):
    return {"type": "mcp", "command": "python", "args": ["-S", "mock.py", *moods], **keys}


def agent_with(extra=None, **servers):
    return yaml.safe_dump(
        {"name": "a", "prompt": "Help.", "tools": servers, "files": {"mock.py": MOCK}} | (extra or {})
    )


@contextlib.contextmanager
def serving(app, port=0):
    """Run an ASGI app, and give its host and port."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0.1, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def offer(workspace, schemas):
    tools = [{"name": name, "description": name, "inputSchema": schema} for name, schema in schemas.items()]
    (workspace / "tools.json").write_text(json.dumps(tools))


def picture(kind="PNG", size=(2, 2)):
    PIL.Image.new("RGB", size).save(file := io.BytesIO(), kind)
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(file.getvalue()).decode()}
