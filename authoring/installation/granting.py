"""The page of folders and private hosts that agents may reach."""

import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from uuid import UUID

from asgiref.sync import async_to_sync
from django import forms
from django.conf import settings as environment
from django.http import HttpResponse
from django.shortcuts import render

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.agents.drafts import spec_of
from authoring.audit.names import GONE, agent_choices, agent_names
from authoring.conversations import stopping
from authoring.evals import running
from authoring.installation.changes import change
from authoring.installation.places import fault_of, ungranted
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.refusals import Refused
from runtime.sandbox.grants import GrantedFolder
from runtime.spec.family import as_they_run
from runtime.spec.powers import asks_for_no_sandbox
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import contacts_of


class FolderForm(forms.Form):
    path = forms.CharField(label="Folder", max_length=1024)
    writable = forms.BooleanField(required=False)
    scope = forms.ChoiceField(label="For", choices=[("all", "all"), ("named", "named")])
    agents = forms.MultipleChoiceField(choices=agent_choices, required=False)

    def clean_path(self) -> Path:
        written = self.cleaned_data["path"]
        if not written.startswith("/"):
            raise forms.ValidationError("Give its full path, starting with /.")
        path = Path(os.path.realpath(written))
        if not os.path.isdir(path):  # noqa: PTH112  # Path's own raises where it may not look.
            raise forms.ValidationError("Greenroom finds no such folder on this server. Make it first.")
        if path != Path(written):
            raise forms.ValidationError(f"That leads to {path}. If you mean that folder, give its own path.")
        return path


class HostForm(forms.Form):
    host = forms.CharField(max_length=260)

    def clean_host(self) -> str:
        written = self.cleaned_data["host"]
        fault = forms.ValidationError("Give one name or address, with a port if you like, as in wiki.internal:8443.")
        try:
            parts = urlsplit(f"//{written}")
            host, port = parts.hostname, parts.port
        except ValueError:
            raise fault from None
        if not host or not re.fullmatch(r"[\w.:\[\]-]+", written, re.ASCII):
            raise fault
        return host if port is None else f"{host}:{port}"


@admins_only
def page(request: SignedIn) -> HttpResponse:
    settings, choices = server_settings(), agent_choices()
    names = agent_names(id for grant in settings.folders.values() for id in grant.agents) | dict(choices)
    folders = [
        {
            **grant.model_dump(),
            "id": key,
            "agents": [names.get(id, GONE) for id in grant.agents],
            "fault": fault_of(GrantedFolder(Path(grant.path), grant.writable)),
        }
        for key, grant in sorted(settings.folders.items(), key=lambda item: item[1].path)
    ]
    shown: dict[str, object] = {"folders": folders, "agents": choices, "hosts": sorted(settings.private_hosts)}
    shown["unsandboxed"] = settings.unsandboxed
    return render(request, "installation/access.html", shown | {"fixed_hosts": environment.PRIVATE_HOSTS})


@change("access")
def grant_folder(request: SignedIn) -> str:
    given = cleaned(FolderForm(request.POST))
    if fault := fault_of(GrantedFolder(given["path"], given["writable"])):
        raise Refused(fault)
    agents = sorted(set(given["agents"])) if given["scope"] == "named" else []
    if given["scope"] == "named" and not agents:
        raise Refused("Choose at least one agent.")
    grant = {"path": str(given["path"]), "writable": given["writable"], "agents": agents}
    with changing_settings() as settings:
        if grant in settings["folders"].values():
            raise Refused("That folder is granted in just this way already.")
        settings["folders"][secrets.token_hex(8)] = grant
    whom = ", ".join(agent_names(agents).values()) or "every agent"
    return f"let {whom} {'change' if given['writable'] else 'read'} {given['path']}"


@change("access")
def take_back_folder(request: SignedIn) -> str:
    with changing_settings() as settings:
        if (grant := settings["folders"].pop(request.POST.get("id"), None)) is None:
            raise Refused("That folder has been taken back already.")
    stop_holders(lambda spec, agent_id: any(ungranted(spec, agent_id)), "a folder")
    return f"took back the folder {grant['path']}"


@change("access")
def allow_host(request: SignedIn) -> str:
    host = cleaned(HostForm(request.POST))["host"]
    with changing_settings() as settings:
        settings["private_hosts"] = sorted({*settings["private_hosts"], host})
    return f"allowed the private host {host}"


@change("access")
def take_back_host(request: SignedIn) -> str:
    host = request.POST.get("host", "")
    with changing_settings() as settings:
        if host not in settings["private_hosts"]:
            raise Refused("That host has been taken back already.")
        settings["private_hosts"].remove(host)
    stop_holders(lambda spec, _: _may_contact(spec, host), "a private host")
    return f"took back the private host {host}"


@change("access")
def set_unsandboxed(request: SignedIn) -> str:
    allowed = request.POST.get("allowed") == "yes"
    with changing_settings() as settings:
        if settings["unsandboxed"] == allowed:
            raise Refused("It is set that way already.")
        settings["unsandboxed"] = allowed
    # Also when it is allowed: their cards have changed, and nobody has accepted those yet.
    reason = "Stopped: an admin changed whether this agent may run without a sandbox."
    _stop(lambda spec, _: any(asks_for_no_sandbox(agent) for _, agent in as_they_run(spec)), reason)
    return "allowed agents to run without a sandbox" if allowed else "required a sandbox for every agent"


def _may_contact(spec: AgentSpec, host: str) -> bool:
    """In doubt, yes: a pattern, or a name in another alphabet, can stand for this host."""
    name = re.sub(r":\d+$", "", host)
    wanted = ((each.host or each.whom).lower() for _, agent in spec.family() for each in contacts_of(agent))
    return any(name in each or re.search(r"[*?\[%]|[^ -~]", each) for each in wanted)


def stop_holders(holds: Callable[[AgentSpec, UUID], bool], what: str) -> None:
    _stop(holds, f"Stopped: an admin took back {what} that this agent could use.")


def _stop(holds: Callable[[AgentSpec, UUID], bool], reason: str) -> None:
    """Idle conversations too: a terminal or a server keeps its sandbox between turns."""
    holders = {
        each.id
        for each in (*async_to_sync(stopping.active)(), *async_to_sync(running.conversations)())
        if (spec := spec_of(each.agent, each.version)) and holds(spec, each.agent_id)
    }
    async_to_sync(stopping.stop_all)(lambda conversation: conversation.id in holders, reason)
