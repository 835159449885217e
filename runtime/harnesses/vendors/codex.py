"""Codex, through the app server that its Python SDK ships."""

import json

from runtime.harnesses.vendor import BRIDGE, HOME, INSTALLED, SCRIPTS, SERVER, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import GATEWAY_V1, GPT, NO_LIMIT, OUR_SCRIPT, PATIENCE_SECONDS

VERSION = "0.173.0"
FEATURES_OFF = [
    *("shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "sleep_tool"),
    *("apps", "plugins", "hooks", "goals", "tool_suggest", "skill_search", "browser_use", "computer_use"),
    *("unbounded_connection_retries", "enable_request_compression", "api_key_model_discovery", "incremental_tools"),
]


def start(setup: Setup) -> Start:
    settings = {
        "model": setup.model,
        "model_provider": "gateway",
        "model_catalog_json": str(HOME / "models.json"),
        "model_providers.gateway.name": "gateway",
        "model_providers.gateway.base_url": GATEWAY_V1,
        "model_providers.gateway.request_max_retries": 0,
        "model_providers.gateway.stream_max_retries": 0,
        "model_providers.gateway.stream_idle_timeout_ms": PATIENCE_SECONDS * 1000,
        "approval_policy": "never",
        "web_search": "disabled",
        "agents.enabled": False,
        "analytics.enabled": False,
        "include_environment_context": False,
        "include_permissions_instructions": False,
        "skills.include_instructions": False,
        "skills.bundled.enabled": False,
        "tools.experimental_request_user_input.enabled": False,
        **{f"features.{name}": False for name in FEATURES_OFF},
    }
    if setup.has_tools:
        server = {
            "url": BRIDGE,
            "required": True,
            "tool_timeout_sec": PATIENCE_SECONDS,
            "default_tools_approval_mode": "approve",
        }
        settings |= {f"mcp_servers.{SERVER}.{name}": value for name, value in server.items()}
    return Start(
        command=["python", "-I", str(SCRIPTS / "run_codex.py"), str(INSTALLED / "python/codex_cli_bin/bin/codex")],
        files={
            ".codex/config.toml": "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()),
            "models.json": json.dumps({"models": [_model(setup)]}),
        },
    )


def _model(setup: Setup) -> dict[str, object]:
    """Codex's own list gives each model tools that no setting removes, and hides ours behind a search."""
    return {
        "slug": setup.model,
        "display_name": setup.model,
        "base_instructions": setup.prompt,
        "visibility": "list",
        "priority": 1,
        "supported_in_api": True,
        "supported_reasoning_levels": [],
        "default_reasoning_summary": "none",
        "support_verbosity": False,
        "shell_type": "disabled",
        "experimental_supported_tools": [],
        "context_window": NO_LIMIT,
        "truncation_policy": {"mode": "bytes", "limit": NO_LIMIT},
    }


VENDOR = Vendor(
    name="codex",
    title="Codex",
    version=VERSION,
    megabytes=440,
    wires={"openai": "responses"},
    default_model=GPT,
    start=start,
    control=OUR_SCRIPT,
    pip=[f"openai-codex=={VERSION}"],
)
