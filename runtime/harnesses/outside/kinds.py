"""The harnesses that call a model and run tools of their own, past the meter and the gate."""

from typing import Literal, get_args

from runtime.harnesses.names import canonical

Kind = Literal["cursor", "acp", "remote", "docker", "devcontainer", "ext"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CONTAINERS = ("docker", "devcontainer")
DESCRIPTIONS: dict[Kind, str] = {
    "cursor": "Cursor's agent, in the sandbox, on Cursor's service and each person's own key",
    "acp": "A registered command that speaks the Agent Client Protocol, in the sandbox",
    "remote": "A service at an address that the agent's file names",
    "docker": "A container, from any image on this machine",
    "devcontainer": "A container, from the image that a devcontainer.json names",
    "ext": "A harness from an installed Python package, in the sandbox",
}
CURSOR_KEY = "CURSOR_API_KEY"
CURSOR_HOSTS = ("*.cursor.sh:443", "cursor.com:443", "*.cursor.com:443")
ENTRY_POINTS = "greenroom.harnesses"


def kind_of(harness: str) -> Kind | None:
    name = harness.partition(":")[0] if harness.startswith(("acp:", "ext:")) else canonical(harness)
    return next((kind for kind in KINDS if kind == name), None)


def is_outside(harness: str) -> bool:
    return kind_of(harness) is not None
