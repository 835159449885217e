from collections.abc import Iterable

from django import template

from authoring.agents.models import Agent, Version
from authoring.evals.state import State, states_of

register = template.Library()
register.simple_tag(states_of, name="eval_states")


@register.filter
def state_in(version: Version | None, states: dict[int, State] | str) -> State | None:
    return states.get(version.id) if version and isinstance(states, dict) else None


@register.filter
def current_versions(agents: Iterable[Agent]) -> list[Version | None]:
    return [agent.current for agent in agents]
