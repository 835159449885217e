"""Hermes Agent."""

import json

from runtime.harnesses.vendor import BRIDGE, GATEWAY, NO_KEY, SCRIPTS, SERVER, Acp, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import CLAUDE, GATEWAY_V1, NO_LIMIT, PATIENCE_SECONDS

VERSION = "0.19.0"
TIMEOUTS = ("API_TIMEOUT", "STREAM_READ_TIMEOUT", "STREAM_STALE_TIMEOUT", "CONCURRENT_TOOL_TIMEOUT_S")


def start(setup: Setup) -> Start:
    address, mode = (GATEWAY, "anthropic_messages") if setup.wire == "messages" else (GATEWAY_V1, "chat_completions")
    settings = {
        "model": {
            "provider": "custom",
            "default": setup.model,
            "base_url": address,
            "api_mode": mode,
            "api_key": NO_KEY,
            "context_length": NO_LIMIT,
        },
        "mcp_servers": {SERVER: {"url": BRIDGE, "timeout": PATIENCE_SECONDS}} if setup.has_tools else {},
        # Its advice on the use of tools names its own, which are gone.
        "agent": {"api_max_retries": 1, "environment_probe": False, "tool_use_enforcement": False},
        "auxiliary": {"title_generation": {"enabled": False}},
        "compression": {"enabled": False},
        "memory": {"memory_enabled": False, "user_profile_enabled": False},
        "security": {"allow_lazy_installs": False},
        "tools": {"tool_search": {"enabled": "off"}},
        "tool_loop_guardrails": {"warnings_enabled": False},
    }
    return Start(
        command=["python", str(SCRIPTS / "run_hermes.py")],
        env={"HERMES_STREAM_RETRIES": "0", **{f"HERMES_{name}": str(PATIENCE_SECONDS) for name in TIMEOUTS}},
        files={".hermes/config.yaml": json.dumps(settings), ".hermes/SOUL.md": setup.prompt},
    )


VENDOR = Vendor(
    name="hermes",
    title="Hermes",
    version=VERSION,
    megabytes=220,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model=CLAUDE,
    start=start,
    control=Acp(takes_servers=False),
    tool_prefix=f"mcp__{SERVER}__",
    pip=[f"hermes-agent[acp,mcp,anthropic]=={VERSION}"],
)
