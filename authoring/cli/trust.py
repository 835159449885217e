"""A file that wants a variable, the network or an outside path shows its card once for that set of permissions."""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.printing import confirm, note
from runtime.harnesses.outside.kinds import is_outside
from runtime.spec.card import card_text
from runtime.spec.powers import powers_of
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import outside_paths, secrets_of


def reaches_outside(spec: AgentSpec) -> bool:
    contacts = any(power.topic == "Contacts" for power in powers_of(spec))
    unmetered = any(is_outside(agent.executor.harness) for _, agent in spec.family())
    return contacts or unmetered or any(secrets_of(spec)) or any(outside_paths(spec))


def require_trust(
    spec: AgentSpec, filename: str, workspace: str, live_tools: Sequence[str] = (), unsandboxed: bool = False
) -> None:
    card = card_text(spec, unsandboxed)
    if live_tools:
        card += f"\nIts evals really run: {', '.join(live_tools)}"
    subject = "\0".join([str(Path(filename).resolve()), workspace, card])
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
