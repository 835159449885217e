"""Pi."""

from runtime.harnesses.vendor import Acp, Setup, Start, Vendor

VERSION = "1.11.0"


def start(setup: Setup) -> Start:
    raise NotImplementedError


VENDOR = Vendor(
    name="pi",
    title="Pi",
    version=VERSION,
    megabytes=350,
    wires={"anthropic": "messages", "openai": "chat"},
    default_model="anthropic/claude-sonnet-5-6",
    start=start,
    control=Acp(),
    npm=[f"@earendil-works/pi-coding-agent@{VERSION}"],
    runs_on_node=True,
)
