"""The Harnesses page, and its part for the harnesses that Greenroom installs."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from authoring import home
from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.audit.trail import record
from authoring.installation import installs, outside
from authoring.installation.changes import change
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.harnesses.install import INSTALLABLE, remove, state, unsupported
from runtime.harnesses.names import canonical
from runtime.harnesses.vendor import Vendor
from runtime.harnesses.vendors import VENDORS
from runtime.installing import InstallFailed

SPOKEN_TO = {"messages": "Anthropic", "responses": "OpenAI's Responses API", "chat": "OpenAI and compatible services"}


@admins_only
def page(request: SignedIn) -> HttpResponse:
    rows = {name: _shown(vendor) for name, vendor in INSTALLABLE.items()}
    shown = {
        "metered": [rows[name] for name in VENDORS],
        "unmetered": [row for name, row in rows.items() if name not in VENDORS],
        "unsupported": unsupported(),
    }
    return render(request, "installation/harnesses.html", shown | outside.shown())


@admins_only
def install(request: SignedIn, name: str) -> HttpResponse:
    """A POST starts it, and the fragment polls until the end. `?row` is for the page's list, and not an offer."""
    vendor = _vendor(name)
    if request.method == "POST" and installs.start(vendor):
        record(request.user.id, "settings", f"began to install the harness {vendor.name} {vendor.version}")
    row = _shown(vendor)
    template = "installation/harness.html" if "row" in request.GET else "installation/harness_install.html"
    fragment = render(request, template, {"row": row, "unsupported": unsupported()})
    if "watching" in request.GET and not row["progress"] and row["state"] == "installed":
        return agent_changed(f"{vendor.title} is installed.", fragment)
    return fragment


@change("harnesses")
def uninstall(request: SignedIn) -> str:
    vendor = _vendor(request.POST.get("name", ""))
    try:
        if not remove(vendor, home.harnesses()):
            raise Refused(f"{vendor.title} has been removed already.")
    except InstallFailed as error:
        raise Refused(str(error)) from error
    outside.stop_agents_on(lambda harness: canonical(harness) == vendor.name)
    return f"removed the harness {vendor.name}"


def _vendor(name: str) -> Vendor:
    if vendor := INSTALLABLE.get(canonical(name)):
        return vendor
    raise Http404


def _shown(vendor: Vendor) -> dict[str, Any]:
    # Progress is read first: once that has ended, the error and the folder are as they will stay.
    job = installs.latest(vendor)
    progress, error, found = job.progress, job.error, state(vendor, home.harnesses())
    return {
        "vendor": vendor,
        "progress": progress,
        "error": error,
        "state": found,
        "verb": "Try again" if error else "Update" if found == "outdated" else "Install",
        "spoken_to": [SPOKEN_TO[wire] for wire in vendor.wires.values()],
    }
