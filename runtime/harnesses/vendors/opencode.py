"""OpenCode."""

from runtime.harnesses.vendor import Acp, Setup, Start, Vendor

VERSION = "1.19.5"


def start(setup: Setup) -> Start:
    raise NotImplementedError


VENDOR = Vendor(
    name="opencode",
    title="OpenCode",
    version=VERSION,
    megabytes=410,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model="anthropic/claude-sonnet-5-6",
    start=start,
    control=Acp(),
    npm=[f"opencode-ai@{VERSION}"],
)
