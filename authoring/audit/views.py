from typing import get_args

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.audit.names import GONE, agent_names
from authoring.audit.search import SEARCHED, Found, find
from authoring.audit.trail import Kind


class Filters(forms.Form):
    kind = forms.ChoiceField(choices={"": "Any"} | {kind: kind.capitalize() for kind in get_args(Kind)}, required=False)
    person = forms.CharField(required=False, max_length=60)
    agent = forms.CharField(required=False, max_length=200)
    text = forms.CharField(required=False, max_length=200)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@admins_only
def audit_page(request: SignedIn) -> HttpResponse:
    form = Filters(request.GET)
    found = find(**form.cleaned_data) if form.is_valid() else Found([], None)
    names = agent_names(entry.agent_id for entry in found.entries if entry.agent_id)
    rows = [(entry, names.get(str(entry.agent_id), GONE)) for entry in found.entries]
    shown = {"form": form, "rows": rows, "older": found.older, "searched": f"{SEARCHED:,}"}
    return render(request, "audit/log.html", shown)
