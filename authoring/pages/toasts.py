"""Telling a person how a request went: on the page that made it, or on the next."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django_htmx.http import trigger_client_event

from authoring.refusals import Forbidden, Refused

# A refresh may have taken the form that asked out of the page, and nobody would hear an event raised there.
# htmx keeps this target for the events after it, so one that is meant for the form must come first.
ON_THE_PAGE = {"target": "body"}


def toast(text: str, response: HttpResponse | None = None) -> HttpResponse:
    return trigger_client_event(response or HttpResponse(status=204), "toast", {"text": text} | ON_THE_PAGE)


def agent_changed(text: str, response: HttpResponse | None = None) -> HttpResponse:
    """Also has the studio load its panels again."""
    return trigger_client_event(toast(text, response), "agent-changed", ON_THE_PAGE)


@contextmanager
def explained(request: HttpRequest) -> Iterator[None]:
    """A refusal becomes a message on the next page."""
    try:
        yield
    except Forbidden:
        raise
    except Refused as refusal:
        messages.error(request, str(refusal))
