"""The harnesses that call a model and run tools of their own, past the meter and the gate."""

from typing import Literal, get_args

from runtime.harnesses.names import canonical
from runtime.harnesses.vendor import Acp, Start, Vendor
from runtime.spec.executor import Executor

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
CURSOR_HOSTS = ("*.cursor.sh", "cursor.com", "*.cursor.com")
CURSOR = Vendor(
    name="cursor",
    title="Cursor",
    version="1.1.0",
    megabytes=175,
    wires={},
    default_model="composer-2",
    start=lambda setup: Start([]),
    control=Acp(),
    pip=["cursor-sdk==1.1.0"],
)
"""Only for the installer: it speaks to no model of ours, and is not started as the others are."""
ENTRY_POINTS = "greenroom.harnesses"
AS_A_TOOL = "harness"
"""What an eval's `live_tools` and `stubs` call such a harness."""


def kind_of(harness: str) -> Kind | None:
    name = harness.partition(":")[0] if harness.startswith(("acp:", "ext:")) else canonical(harness)
    return next((kind for kind in KINDS if kind == name), None)


def is_outside(harness: str) -> bool:
    return kind_of(harness) is not None


def address_of(executor: Executor) -> str:
    """Of a remote harness."""
    host = f"[{executor.host}]" if ":" in str(executor.host) else executor.host
    return f"https://{host}" if executor.port == 443 else f"http://{host}:{executor.port}"


def described(executor: Executor) -> str:
    """In words that change whenever what runs does."""
    match kind_of(executor.harness):
        case "remote":
            return f"The harness at {address_of(executor)}"
        case "docker" | "devcontainer":
            return f"A container of {executor.image or 'whichever image the devcontainer.json in its workspace names'}"
    return f"The harness {canonical(executor.harness)}"
