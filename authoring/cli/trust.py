"""A file that wants more than its workspace shows its card once for that set of permissions."""

import hashlib
import sys
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.printing import confirm, note
from runtime.spec.base import is_outside
from runtime.spec.card import card_text
from runtime.spec.schema import AgentSpec


def reaches_outside(spec: AgentSpec) -> bool:
    if spec.os_env is None or not spec.os_tool_names:
        return False
    return spec.os_env.sandbox.allow_network or any(is_outside(path) for _, path in spec.os_env.paths())


def require_trust(spec: AgentSpec, filename: str, workspace: Path) -> None:
    card = card_text(spec)
    subject = "\0".join([str(Path(filename).resolve()), str(workspace), card])
    accepted = home.folder() / "trusted" / hashlib.sha256(subject.encode(errors="replace")).hexdigest()
    if not reaches_outside(spec) or accepted.exists():
        return
    note(f"{spec.name} reaches beyond its workspace, {workspace}.\n{card}")
    if not sys.stdin.isatty():
        raise SetupError("Nobody is here to accept these permissions. Pass --trust to accept them.")
    if not confirm("Accept these permissions?"):
        raise SetupError("The permissions were not accepted, so nothing ran.")
    (home.create() / "trusted").mkdir(exist_ok=True)
    accepted.touch()
