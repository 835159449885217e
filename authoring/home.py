"""The data folder, and what stands in it."""

import os
import secrets
from pathlib import Path

import platformdirs


def folder() -> Path:
    return Path(os.environ.get("GREENROOM_HOME") or platformdirs.user_data_path("greenroom")).expanduser().resolve()


def create() -> Path:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder()


def database() -> Path:
    return folder() / "greenroom.sqlite3"


def is_installation() -> bool:
    """DATABASE_URL alone does not say so, because a shell may have it set for another program."""
    return secret_key_file().exists() if os.environ.get("DATABASE_URL") else database().exists()


def models() -> Path:
    return folder() / "models"


def harnesses() -> Path:
    return folder() / "harnesses"


def documents() -> Path:
    return folder() / "documents"


def temporary() -> Path:
    return folder() / "tmp"


def workspaces() -> Path:
    return folder() / "workspaces"


def unfinished_restore() -> Path:
    return folder() / "restore.unfinished"


def running_lock() -> Path:
    return folder() / "running.lock"


def results() -> Path:
    return folder() / "results"


def secret_key_file() -> Path:
    return folder() / "secret_key"


def secret_key() -> str:
    """Signs sessions and encrypts stored keys. It is made once, whole, however many processes race."""
    create()
    path = secret_key_file()
    if not path.exists():
        draft = path.with_name(f"secret_key.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(48))
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text().strip()


def address() -> str:
    """Where people reach the app, for links."""
    return (os.environ.get("GREENROOM_URL") or served_at()[-1]).rstrip("/")


def served_at() -> list[str]:
    """Where the last server listened: for this machine, and then for its network if that differs."""
    served = folder() / "address"
    return (served.read_text().split() if served.exists() else []) or ["http://127.0.0.1:8000"]


def remember_address(url: str, on_network: str | None) -> None:
    (folder() / "address").write_text(f"{url} {on_network}" if on_network else url)
