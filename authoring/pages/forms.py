"""Reading what a page has sent."""

from typing import Any

from django import forms
from django.http import QueryDict

from authoring.refusals import Refused


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """A refusal has a line for each fault."""
    if form.is_valid():
        return form.cleaned_data
    faults = [f"{field.label}: {error}" for field in form for error in field.errors]
    raise Refused("\n".join([*faults, *map(str, form.non_field_errors())]))


def number_in(fields: QueryDict, name: str) -> int:
    """0, which no version, event or page has, for anything but a number."""
    text = fields.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else 0
