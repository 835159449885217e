"""The address at which colleagues on the same network reach this machine."""

import ipaddress
import socket
from collections.abc import Iterable
from pathlib import Path

CARDS = ("en", "eth", "wl")
"""How Linux and macOS name wired and wireless cards, as against bridges and tunnels."""
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")


def own_address() -> str | None:
    """None in a container, whose address is not the one that its ports are published on."""
    if any(Path(mark).exists() for mark in CONTAINER_MARKS):
        return None
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = psutil.net_if_addrs()
    return choose(
        (name, each.address) for name in sorted(up) for each in found.get(name, ()) if each.family == socket.AF_INET
    )


def choose(interfaces: Iterable[tuple[str, str]]) -> str | None:
    """Never a public one, since links to it would send passwords across the internet in plain HTTP."""
    for name, text in interfaces:
        address = ipaddress.ip_address(text)
        if name.startswith(CARDS) and address.is_private and not address.is_link_local:
            return text
    return None
