"""OpenAI Agents SDK."""

from runtime.harnesses.vendor import Acp, Setup, Start, Vendor

VERSION = "0.30.0"


def start(setup: Setup) -> Start:
    raise NotImplementedError


VENDOR = Vendor(
    name="openai-agents",
    title="OpenAI Agents SDK",
    version=VERSION,
    megabytes=70,
    wires={"openai": "chat"},
    default_model="openai/gpt-5.4",
    start=start,
    control=Acp(),
    pip=[f"openai-agents=={VERSION}"],
)
