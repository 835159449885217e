"""Claude Code, as the Claude Agent SDK ships it. It is driven as the SDK drives it, without a second Python."""

import json

from runtime.harnesses.vendor import BRIDGE, GATEWAY, INSTALLED, NO_KEY, SERVER, Lines, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import CLAUDE

VERSION = "0.2.205"


def start(setup: Setup) -> Start:
    servers = {SERVER: {"type": "http", "url": BRIDGE}} if setup.has_tools else {}
    return Start(
        command=[
            str(INSTALLED / "python/claude_agent_sdk/_bundled/claude"),
            *("--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
            *("--model", setup.model, "--system-prompt", setup.prompt, "--setting-sources", ""),
            *("--tools", "", "--allowedTools", f"mcp__{SERVER}", "--no-session-persistence"),
            *("--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": servers})),
            # It starts sooner, and adds no notes about its own empty sandbox and the date to the first message.
            *("--bare", "--disable-slash-commands"),
        ],
        env={
            "ANTHROPIC_BASE_URL": GATEWAY,
            "ANTHROPIC_API_KEY": NO_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            # This line would open the prompt, and differs for each process, so no cache could be shared.
            "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
            "DISABLE_COMPACT": "1",
            "MCP_TOOL_TIMEOUT": "86400000",
            "MAX_MCP_OUTPUT_TOKENS": "1000000",
        },
    )


VENDOR = Vendor(
    name="claude-sdk",
    title="Claude Agent SDK",
    version=VERSION,
    megabytes=350,
    wires={"anthropic": "messages"},
    default_model=CLAUDE,
    start=start,
    control=Lines(
        prompt=lambda text: {"type": "user", "message": {"role": "user", "content": text}},
        ends_turn=lambda line: line.get("type") == "result",
        error=lambda line: str(line.get("result") or line.get("errors")) if line.get("is_error") else None,
    ),
    tool_prefix=f"mcp__{SERVER}__",
    pip=[f"claude-agent-sdk=={VERSION}"],
)
