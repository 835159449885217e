"""A person's sign-ins to remote MCP servers. Whoever runs an agent keeps them."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from runtime.network import Reach

if TYPE_CHECKING:
    import httpx2
    from mcp.client.oauth import Challenge


class SignIn(ABC):
    """One person's, at one server. It may have no tokens yet."""

    tokens: set[str]
    """Every one that `auth` has held, to be masked in what the server sends."""

    @property
    @abstractmethod
    def auth(self) -> "httpx2.Auth": ...

    @abstractmethod
    async def ask(self, challenge: "Challenge | None") -> None:
        """Put a prompt to sign in before the person. It does not wait for them."""


class SignIns:
    """This one has none, and nobody to ask."""

    def at(self, name: str, url: str, reach: Reach) -> SignIn | None:
        return None
