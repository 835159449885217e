"""Pi, in its RPC mode."""

import json
from typing import Any

from runtime.harnesses.vendor import BRIDGE, GATEWAY, INSTALLED, NO_KEY, SCRIPTS, SERVER, Lines, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import CLAUDE, GATEWAY_V1, NO_LIMIT, PATIENCE_SECONDS

VERSION = "1.11.0"
PACKAGE = "@earendil-works/pi-coding-agent"


def start(setup: Setup) -> Start:
    address, api = (GATEWAY, "anthropic-messages") if setup.wire == "messages" else (GATEWAY_V1, "openai-completions")
    model = {"id": setup.model, "contextWindow": NO_LIMIT, "input": ["text", "image"]}
    bridge = {"url": BRIDGE, "exposure": "direct", "timeout": PATIENCE_SECONDS}
    files = {
        "models": {"providers": {"gateway": {"baseUrl": address, "api": api, "apiKey": NO_KEY, "models": [model]}}},
        "mcp": {"mcpServers": {SERVER: bridge} if setup.has_tools else {}},
        "settings": {
            "compaction": {"enabled": False},
            "retry": {"enabled": False},
            "cacheWarming": "off",
            "httpIdleTimeoutMs": PATIENCE_SECONDS * 1000,
        },
    }
    return Start(
        command=[
            *(str(INSTALLED / "node/bin/node"), str(INSTALLED / "node_modules" / PACKAGE / "dist/bundle/cli.js")),
            *("--mode", "rpc", "--offline", "--provider", "gateway", "--model", setup.model),
            *("--system-prompt", setup.prompt, "--extension", str(SCRIPTS / "whole_results.js")),
            *("--no-builtin-tools", "--no-skills", "--no-context-files", "--no-prompt-templates", "--no-themes"),
            *("--no-approve", "--no-session"),
        ],
        # Its cache would be written to a home that does not last.
        env={"NODE_DISABLE_COMPILE_CACHE": "1"},
        files={f".pi/agent/{name}.json": json.dumps(content) for name, content in files.items()},
    )


def _error(line: dict[str, Any]) -> str | None:
    error: str | None = None
    if line.get("type") == "response":
        error = line.get("error")
    elif line.get("type") == "message_end":
        error = line["message"].get("errorMessage")
    return error


VENDOR = Vendor(
    name="pi",
    title="Pi",
    version=VERSION,
    megabytes=330,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model=CLAUDE,
    start=start,
    control=Lines(
        prompt=lambda text: {"type": "prompt", "message": text},
        ends_turn=lambda line: line.get("type") == "agent_settled" or line.get("success") is False,
        error=_error,
    ),
    tool_prefix=f"mcp__{SERVER}__",
    npm=[f"{PACKAGE}@{VERSION}"],
    runs_on_node=True,
)
