"""What the guided builder can propose: how each is put to the person, and what a yes writes into the file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from authoring.builder.wording import Span
from runtime.money import dollars, from_usd
from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostBudget, UserDailyCostBudget
from runtime.spec.editing.edits import Choices, choices_of, rewrite
from runtime.spec.editing.eval_edits import free_name
from runtime.spec.editing.yaml_splices import data_of, with_value
from runtime.spec.gains import listed
from runtime.spec.schema import AgentSpec

Wish = Literal[
    "may read files",
    "must not read files",
    "may write files",
    "must not write files",
    "may run commands",
    "must not run commands",
    "may read web pages",
    "may search the web",
    "may download with commands",
    "must not use the internet",
    "may set timers",
    "must not set timers",
    "may act without asking",
    "must ask first",
]
NO_COMMANDS = {"shell": False, "network": False}
OFFLINE = {"network": False, "web_fetch": False, "web_search": False}
# The question, and the choices that a yes makes.
WISHES: dict[Wish, tuple[str, dict[str, Any]]] = {
    "may read files": ("Let the agent read the files that you give it?", {"read": True}),
    "must not read files": ("Stop the agent from reading files and running commands?", {"read": False} | NO_COMMANDS),
    "may write files": ("Let the agent read the files that you give it, and write to {}?", {}),
    "must not write files": ("Stop the agent from changing files?", {"write_paths": (), "write_files": ()}),
    "may run commands": ("Let the agent run commands, in a sandbox, on the files that you give it?", {"shell": True}),
    "must not run commands": ("Stop the agent from running commands?", NO_COMMANDS),
    "may read web pages": ("Let the agent read web pages on {}?", {"web_fetch": True}),
    "may search the web": ("Let the agent search the web?", {"web_search": True}),
    "may download with commands": (
        "Let the agent run commands, on the files that you give it, that can reach any website?",
        {"shell": True, "network": True},
    ),
    "must not use the internet": ("Stop the agent from reaching the internet?", OFFLINE),
    "may set timers": ("Let the agent set timers that wake it, and spend while you are away?", {"timers": True}),
    "must not set timers": ("Stop the agent from setting timers?", {"timers": False}),
    "may act without asking": ("Let the agent use its tools without asking you each time?", {"ask_first": False}),
    "must ask first": ("Have the agent ask you before each file or command?", {"ask_first": True}),
}
USUAL_FOLDER = "output"


def question(wish: Wish, only: Sequence[str]) -> str:
    """`only` holds the places to write, or the hosts to read."""
    if wish == "may write files":
        return WISHES[wish][0].format(listed([_place_in_words(place) for place in only or [USUAL_FOLDER]]))
    return WISHES[wish][0].format(listed(only) or "any site")


def budget_question(usd: float, span: Span) -> str:
    amount = dollars(from_usd(usd))
    if span == "conversation":
        return f"Limit the agent to {amount} in each conversation?"
    return f"Stop the agent once you have spent {amount} in a {span}, on all agents together?"


def choices_with(wish: Wish, only: Sequence[str], now: Choices) -> Choices:
    if wish != "may write files":
        return replace(now, **WISHES[wish][1])
    places = only or [USUAL_FOLDER]
    folders = dict.fromkeys([*now.write_paths, *(place for place in places if not _is_file(place))])
    files = dict.fromkeys([*now.write_files, *filter(_is_file, places)])
    return replace(now, write_paths=tuple(folders), write_files=tuple(files))


def with_wish(source: str, spec: AgentSpec, wish: Wish, only: Sequence[str], unasked: bool) -> str:
    now = choices_of(spec)
    wanted = choices_with(wish, only, now)
    # An agent's first tool comes with asking first, unless the person has said otherwise.
    first_tool = wanted.has_tools and not now.has_tools and not unasked
    source = rewrite(source, spec, replace(wanted, ask_first=wanted.ask_first or first_tool))
    if wish == "may read web pages" and only:
        tools = data_of(source)["tools"]
        return with_value(source, "tools", tools | {"web_fetch": tools["web_fetch"] | {"hosts": list(only)}})
    return source


def caps_of(spec: AgentSpec, span: Span) -> dict[str, float | None]:
    """By the name of each policy that limits every model's spending in this span."""
    return {
        rule.name: budget.max_cost_usd
        for rule in rules_of(spec)
        if isinstance(budget := rule.policy, CostBudget | UserDailyCostBudget)
        and getattr(budget, "span", "conversation") == span
        and not budget.expensive_models
    }


def with_budget(source: str, spec: AgentSpec, usd: float, span: Span) -> str:
    if span == "conversation":
        return rewrite(source, spec, replace(choices_of(spec), max_cost_usd=usd))
    policies = data_of(source).get("policies") or {}
    if not (names := caps_of(spec, span)):
        policy = {"handler": "user_period_cost_budget", "factory_params": {"max_cost_usd": usd, "period": span}}
        policies[free_name(f"budget_each_{span}", policies).replace(" ", "_")] = policy
    for declared in (policies[name] for name in names):
        (declared.get("factory_params") or declared["function"]["arguments"])["max_cost_usd"] = usd
    return with_value(source, "policies", policies)


def _is_file(place: str) -> bool:
    return bool(re.search(r"\.\w+$", place))


def _place_in_words(place: str) -> str:
    return "any of them" if place == "." else f"the file {place}" if _is_file(place) else f"the folder {place}/"
