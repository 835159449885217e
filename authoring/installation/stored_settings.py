"""All that an admin sets, and its form in the database."""

from typing import Any, Self

from authoring.storage.encryption import decrypt, encrypt
from runtime.server_settings import ServerSettings
from runtime.spec.base import Strict


class Grant(Strict):
    path: str
    writable: bool
    agents: list[str]
    """Their ids. Empty means every agent."""


class Retention(Strict):
    """In days. None is for ever."""

    conversations: int | None = None
    workspaces: int | None = None
    automatic_runs: int | None = None
    audit_entries: int | None = None


class Settings(ServerSettings):
    """With what only a server has."""

    folders: dict[str, Grant] = {}
    private_hosts: list[str] = []
    unsandboxed: bool = False
    """Whether `sandbox.type: none` is honoured."""
    retention: Retention = Retention()
    halts: list[str] = []
    """The ids of stopped agents, and `halts.EVERYTHING`."""

    def to_store(self, stored: dict[str, Any]) -> dict[str, Any]:
        """A service that this secret key cannot open stays as it was stored, for when the right key is back."""
        data = self.model_dump()
        for service in filter(None, (*data["providers"].values(), data["search"])):
            service["api_key"] = encrypt(service["api_key"])
        locked = {name: each for name, each in stored.get("providers", {}).items() if not _opened(each)}
        locked_search = None if _opened(stored.get("search")) else stored.get("search")
        return data | {"providers": locked | data["providers"], "search": data["search"] or locked_search}

    @classmethod
    def from_stored(cls, data: dict[str, Any]) -> Self:
        """If the secret key was replaced, a service counts as not set up, and every restriction still holds."""
        providers = {name: opened for name, each in data.get("providers", {}).items() if (opened := _opened(each))}
        return cls.model_validate(data | {"providers": providers, "search": _opened(data.get("search"))})


def _opened(service: dict[str, Any] | None) -> dict[str, Any] | None:
    if service and (key := decrypt(service["api_key"])) is not None:
        return service | {"api_key": key}
    return None
