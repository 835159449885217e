from django import template
from django.utils.html import format_html

from authoring.agents.models import Version
from authoring.evals.models import RUNNING
from authoring.evals.state import EvalState, states_of

register = template.Library()
register.simple_tag(states_of, name="eval_states")

BADGES = {
    "pass": ("ok", "Pass"),
    "fail": ("error", "Fail"),
    "error": ("warning", "Error"),
    "skipped": ("", "Skipped"),
    "ungraded": ("", "Ungraded"),
    RUNNING: ("", "Running…"),
}


@register.filter
def state_in(version: Version | None, states: dict[int, EvalState]) -> EvalState | None:
    return states.get(version.id) if version else None


@register.simple_tag
def status_badge(status: str) -> str:
    return format_html('<span class="badge {}">{}</span>', *BADGES[status])
