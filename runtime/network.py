"""Which addresses a file may reach."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

# IPv6 ranges that carry an IPv4 address inside them.
TRANSLATED = tuple(map(ipaddress.ip_network, ("::/96", "::ffff:0:0/96", "64:ff9b::/32", "2002::/16", "fec0::/10")))
# Not the loop's own few threads: a sandbox that asks for slow names would hold up every conversation's model.
_lookups = ThreadPoolExecutor(32, "lookup")


@dataclass(frozen=True)
class Reach:
    private_hosts: Sequence[str] = ()
    """Allowed besides public addresses: `host`, `host:port`, or `*` for all."""
    only_hosts: Sequence[str] | None = None
    """Patterns such as `*.example.com` or `example.com:8443`, outside which nothing is reached."""

    def limited_to(self, hosts: Sequence[str] | None) -> "Reach":
        return replace(self, only_hosts=hosts)

    def allows(self, host: str, port: int, address: str) -> bool:
        if {"*", host, f"{host}:{port}"} & set(self.private_hosts):
            return True
        ip = ipaddress.ip_address(address)
        return ip.is_global and not ip.is_multicast and not any(ip in network for network in TRANSLATED)

    def names(self, host: str, port: int) -> bool:
        """Whether `only_hosts` has room for this host."""
        if self.only_hosts is None:
            return True
        # The resolver stops at a NUL, and so would look up another name than the one that matched.
        if not re.fullmatch(r"[\w.:-]+", host):
            return False
        names = (host.lower(), f"{host.lower()}:{port}")
        return any(fnmatchcase(name, pattern.lower()) for name in names for pattern in self.only_hosts)

    async def addresses(self, host: str, port: int) -> list[str]:
        """Connect to one of these, and never to the name: it could resolve differently a second time."""
        if not self.names(host, port):
            raise PermissionError(f"{host} is not among the hosts that this agent may contact")
        found = await asyncio.wrap_future(_lookups.submit(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM))
        if allowed := [str(address) for *_, (address, *_) in found if self.allows(host, port, str(address))]:
            return allowed
        raise PermissionError(f"{host} is a private address, which an admin has not allowed")
