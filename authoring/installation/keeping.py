"""The page that says how long things are kept."""

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.housekeeping import chores
from authoring.installation.changes import change
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.refusals import Refused


def days(label: str, hint: str) -> forms.IntegerField:
    box = forms.NumberInput({"placeholder": "For ever"})
    return forms.IntegerField(label=label, help_text=hint, required=False, min_value=1, max_value=36500, widget=box)


class RetentionForm(forms.Form):
    conversations = days("Conversations", "Days since the last turn. Their files go with them, and their charges stay.")
    workspaces = days(
        "Workspaces", "Days since the last turn. The conversation stays, and says that its files are gone."
    )
    automatic_runs = days("Automatic runs", "Days for what a schedule, a webhook or a calling program began.")
    audit_entries = days("Audit entries", "Days since each was written. The audit log then no longer lists it.")


@admins_only
def page(request: SignedIn) -> HttpResponse:
    form = RetentionForm(initial=server_settings().retention.model_dump())
    return render(request, "installation/retention.html", {"form": form, "minutes": chores.EVERY_MINUTES})


@change("retention")
def save(request: SignedIn) -> str:
    given = cleaned(form := RetentionForm(request.POST))
    with changing_settings() as settings:
        settings["retention"] = given
    limited = [f"{field.label.lower()} for {_in_days(given[field.name])}" for field in form if given[field.name]]
    return f"chose to keep {', '.join(limited) or 'everything for ever'}"


@change("retention")
def clean_up(request: SignedIn) -> str:
    if failed := async_to_sync(chores.run)():
        raise Refused(f"Cleaning up failed for: {', '.join(failed).replace('_', ' ')}. The server's log says why.")
    return "ran the clean-up"


def _in_days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"
