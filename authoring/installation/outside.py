"""The Harnesses page's part for the harnesses that cannot be metered."""

import os
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django import forms

from authoring.accounts.middleware import SignedIn
from authoring.installation.changes import change
from authoring.installation.granting import stop_holders
from authoring.installation.places import fault_of
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.refusals import Refused
from runtime.harnesses.outside.kinds import DESCRIPTIONS, KINDS, Kind, kind_of
from runtime.harnesses.outside.lacks import engine_of
from runtime.sandbox.grants import GrantedFolder

OWN_TOOLS = "No budget sees its model calls, and no policy sees its tools."
IN_A_CONTAINER = "The engine confines it, and no budget or policy sees what it does inside."
UNREACHED: dict[Kind, str] = {
    "cursor": "No budget sees what Cursor charges, and no policy sees its tools.",
    "acp": OWN_TOOLS,
    "remote": "Messages leave this server, and no budget, policy or sandbox follows them.",
    "docker": IN_A_CONTAINER,
    "devcontainer": IN_A_CONTAINER,
    "ext": OWN_TOOLS,
}


class WordsField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        try:
            words = shlex.split(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None
        if words and not words[0]:
            raise forms.ValidationError("Start with the program.")
        return words


class KindForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS])


class CommandForm(forms.Form):
    name = forms.RegexField(
        r"^[A-Za-z0-9_-]+\Z", max_length=60, strip=True, error_messages={"invalid": "Use letters, digits, - and _."}
    )
    command = WordsField(max_length=4000)
    folders = forms.CharField(required=False, max_length=4000)

    def clean_folders(self) -> list[str]:
        folders = [line.strip() for line in self.cleaned_data["folders"].splitlines() if line.strip()]
        for folder in folders:
            if not folder.startswith("/") or not os.path.isdir(folder):  # noqa: PTH112  # Path's own may raise.
                raise forms.ValidationError(f"{folder} is not the full path of a folder on this server.")
            if fault := fault_of(GrantedFolder(Path(folder).resolve(), writable=False)):
                raise forms.ValidationError(fault)
        return folders


class EngineForm(forms.Form):
    engine = WordsField(required=False, max_length=1000)


def shown() -> dict[str, Any]:
    settings = server_settings()
    return {
        "kinds": [
            {
                "name": kind,
                "about": DESCRIPTIONS[kind],
                "unreached": UNREACHED[kind],
                "on": kind in settings.outside_harnesses,
            }
            for kind in KINDS
        ],
        "commands": [
            {"name": name, "line": shlex.join(each.command), "folders": each.folders}
            for name, each in sorted(settings.acp_commands.items())
        ],
        "commands_run": "acp" in settings.outside_harnesses,
        "engine": shlex.join(settings.container_engine),
        "engine_found": shlex.join(engine_of(settings)),
    }


@change("harnesses")
def allow(request: SignedIn) -> str:
    kind = cleaned(KindForm(request.POST))["kind"]
    with changing_settings() as settings:
        settings["outside_harnesses"] = sorted({*settings["outside_harnesses"], kind})
    return f"turned on the unmetered harness {kind}"


@change("harnesses")
def forbid(request: SignedIn) -> str:
    kind = cleaned(KindForm(request.POST))["kind"]
    with changing_settings() as settings:
        settings["outside_harnesses"] = sorted({*settings["outside_harnesses"]} - {kind})
    stop_agents_on(lambda harness: kind_of(harness) == kind)
    return f"turned off the unmetered harness {kind}"


@change("harnesses")
def register_command(request: SignedIn) -> str:
    given = cleaned(CommandForm(request.POST))
    name = given["name"]
    with changing_settings() as settings:
        if name in settings["acp_commands"]:
            raise Refused(f"There is an acp:{name} already. Remove it first, or choose another name.")
        settings["acp_commands"][name] = {"command": given["command"], "folders": given["folders"]}
    return f"registered {given['command'][0]} as acp:{name}"


@change("harnesses")
def remove_command(request: SignedIn) -> str:
    name = request.POST.get("name")
    with changing_settings() as settings:
        if settings["acp_commands"].pop(name, None) is None:
            raise Refused("That command has been removed already.")
    stop_agents_on(lambda harness: harness == f"acp:{name}")
    return f"removed the command acp:{name}"


@change("harnesses")
def set_engine(request: SignedIn) -> str:
    engine = cleaned(EngineForm(request.POST))["engine"]
    if engine and not shutil.which(engine[0]):
        raise Refused(f'Greenroom finds no program "{engine[0]}" on this server.')
    with changing_settings() as settings:
        settings["container_engine"] = engine
    return f"set the container engine to {shlex.join(engine) or 'podman, or else docker'}"


def stop_agents_on(is_gone: Callable[[str], bool]) -> None:
    stop_holders(lambda spec, _: any(is_gone(agent.executor.harness) for _, agent in spec.family()), "a harness")
