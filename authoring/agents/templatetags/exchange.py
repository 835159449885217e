from typing import Any

from django import template
from django.conf import settings
from django.utils.html import format_html

from authoring.agents import drafts
from authoring.agents.models import Agent
from runtime.formats.archives import LARGEST_WITH_DOCUMENTS
from runtime.spec.translation import Format

FORMATS: dict[Format, str] = {
    "omnigent": "an Omnigent file",
    "omnigent-bundle": "an Omnigent bundle",
    "adl": "ADL",
    "markdown": "a Markdown agent",
    "agent-config": "an AgentConfig",
}

register = template.Library()


@register.filter
def format_name(name: Format) -> str:
    return FORMATS[name]


@register.inclusion_tag("exchange/converts.html")
def converts(agent: Agent, what: str) -> dict[str, Any]:
    """Says beforehand that an edit converts an agent which is in another format."""
    return {"reading": agent.draft and drafts.read_version(agent, agent.draft), "what": what}


@register.simple_tag
def upload_limits() -> str:
    return format_html(
        'data-most="{}" data-largest="{}"', settings.DATA_UPLOAD_MAX_NUMBER_FILES, LARGEST_WITH_DOCUMENTS
    )
