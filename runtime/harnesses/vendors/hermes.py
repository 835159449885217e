"""Hermes."""

from runtime.harnesses.vendor import Acp, Setup, Start, Vendor

VERSION = "0.19.0"


def start(setup: Setup) -> Start:
    raise NotImplementedError


VENDOR = Vendor(
    name="hermes",
    title="Hermes",
    version=VERSION,
    megabytes=150,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model="anthropic/claude-sonnet-5-6",
    start=start,
    control=Acp(),
    pip=[f"hermes-agent[acp,mcp,anthropic]=={VERSION}"],
)
