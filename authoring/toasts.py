from django.http import HttpResponse
from django_htmx.http import trigger_client_event


def toast(text: str, response: HttpResponse | None = None) -> HttpResponse:
    return trigger_client_event(response or HttpResponse(status=204), "toast", {"text": text})


def agent_changed(text: str, response: HttpResponse | None = None) -> HttpResponse:
    """Also has the studio load its panels again."""
    return trigger_client_event(toast(text, response), "agent-changed")
