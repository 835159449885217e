from typing import Any

from django import template

from authoring.agents.diagram import figures
from runtime.spec.schema import AgentSpec

register = template.Library()


@register.inclusion_tag("agents/diagram.html")
def diagram(spec: AgentSpec) -> dict[str, Any]:
    return {"figures": figures(spec)}
