"""OpenCode."""

import json
import platform

from runtime.harnesses.vendor import INSTALLED, NO_KEY, SERVER, Acp, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import CLAUDE, GATEWAY_V1, NO_LIMIT, PATIENCE_SECONDS

VERSION = "1.19.5"
PROVIDERS = {"messages": "@ai-sdk/anthropic", "chat": "@ai-sdk/openai-compatible"}
SWITCHED_OFF = [
    *("MODELS_FETCH", "PROJECT_CONFIG", "DEFAULT_PLUGINS", "EXTERNAL_SKILLS"),
    *("CLAUDE_CODE", "LSP_DOWNLOAD", "FFF"),
]


def start(setup: Setup) -> Start:
    options = {"baseURL": GATEWAY_V1, "apiKey": NO_KEY, "timeout": False, "headerTimeout": False, "chunkTimeout": False}
    model = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
    settings = {
        "model": f"gateway/{setup.model}",
        "enabled_providers": ["gateway"],
        "provider": {
            "gateway": {
                "npm": PROVIDERS[setup.wire],
                "options": options,
                "models": {setup.model: model},
            }
        },
        "agent": {"build": {"prompt": setup.prompt}, "title": {"disable": True}},
        "permission": {"*": "deny", f"{SERVER}_*": "allow", "doom_loop": "allow"},
        "compaction": {"auto": False, "prune": False},
        "tool_output": {"max_lines": NO_LIMIT, "max_bytes": NO_LIMIT},
        "experimental": {"mcp_timeout": PATIENCE_SECONDS * 1000},
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
    }
    build = "arm64" if platform.machine() == "aarch64" else "x64"
    return Start(
        command=[str(INSTALLED / f"node_modules/opencode-linux-{build}/bin/opencode"), "acp"],
        env={
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DB": ":memory:",
            "OPENCODE_PURE": "1",
            "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER": "1",
            **{f"OPENCODE_DISABLE_{name}": "1" for name in SWITCHED_OFF},
        },
    )


VENDOR = Vendor(
    name="opencode",
    title="OpenCode",
    version=VERSION,
    megabytes=205,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model=CLAUDE,
    start=start,
    control=Acp(),
    tool_prefix=f"{SERVER}_",
    npm=[f"opencode-ai@{VERSION}"],
)
