"""Codex."""

from runtime.harnesses.vendor import Acp, Setup, Start, Vendor

VERSION = "0.173.0"


def start(setup: Setup) -> Start:
    raise NotImplementedError


VENDOR = Vendor(
    name="codex",
    title="Codex",
    version=VERSION,
    megabytes=440,
    wires={"openai": "responses"},
    default_model="openai/gpt-5.4",
    start=start,
    control=Acp(),
    pip=[f"openai-codex=={VERSION}"],
)
