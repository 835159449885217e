"""The Policies page: rules for every agent, and feature flags."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.installation.changes import change
from authoring.installation.policy_forms import SCOPE, PolicyForm, chosen_in
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.refusals import Refused
from runtime.policies.builtins import BUILTINS, rules_from
from runtime.policies.verdict import Rule

# One guards a tool that no agent has, and the other is cost_budget under a name that only fits a sub-agent.
LEFT_OUT = ("ask_on_add_policy", "subagent_cost_budget")
TITLES = {
    "blast_radius": "Stop dangerous commands",
    "ask_on_os_tools": "Ask before files and commands",
    "deny_pii_in_llm_request": "Keep personal data from models",
    "prompt_policy": "A rule in your own words",
    "cost_budget": "Limit what a conversation spends",
    "max_tool_calls_per_session": "Limit tool calls",
    "detect_loop": "Catch loops",
    "enforce_sandbox": "Limit what sandboxes grant",
    "make_fixed_action_callable": "Deny or ask about named tools",
    "limit_arguments": "Limit a tool by its arguments",
    "limit_commands": "Limit which commands run",
    "read_only_os": "No writing or editing files",
    "worktree_guard": "No edits outside the working folder",
    "block_skills": "Block skills",
    "ask_on_scheduled_task_change": "Ask before timers",
    "user_daily_cost_budget": "Limit what a person spends in a day",
    "user_period_cost_budget": "Limit what a person spends in a period",
    "spawn_bounds": "Limit tasks for sub-agents",
    "headless_subagent_purpose_guard": "Limit what sub-agents are for",
    "cel_policy": "A rule as a CEL expression",
}
# Where a policy's own description speaks of its parameters, or of one agent.
ABOUT = {
    "prompt_policy": "A model checks what agents do against your rule. Each check is a paid call.",
    "detect_loop": "Asks the person when an agent makes the same call again and again.",
    "make_fixed_action_callable": "Always denies, or always asks, for the tools that you name.",
    "limit_arguments": "Lets a tool run only with the values that you allow.",
    "limit_commands": "Lets only the shell commands that you allow run, or denies those that you list.",
    "cel_policy": "Allows, asks or denies by an expression that you write in CEL.",
    "user_daily_cost_budget": "Stops every agent once the person has spent this much today.",
    "user_period_cost_budget": "Stops every agent once the person has spent this much in the period.",
    "headless_subagent_purpose_guard": "Denies a task for a sub-agent unless its purpose is one that you list.",
}


class FlagForm(forms.Form):
    name = forms.CharField(max_length=100)
    state = forms.ChoiceField(choices=[(state, state) for state in ("on", "off", "removed")])


@admins_only
def page(request: SignedIn) -> HttpResponse:
    settings = server_settings()
    shown = {
        "policies": [_in_words(rule) for rule in rules_from(settings.policies)],
        "builtins": [_builtin(handler) for handler in TITLES | BUILTINS if handler not in LEFT_OUT],
        "flags": sorted(settings.feature_flags.items()),
    }
    return render(request, "installation/policies.html", shown)


@admins_only
def form_page(request: SignedIn, handler: str) -> HttpResponse:
    """For a new policy, or with `?name=` for one that is in force."""
    builtin, name = _builtin(handler), request.GET.get("name", "")
    initial: dict[str, Any] = {"name": name or builtin["title"].lower().replace(" ", "-")}
    if name:
        policy = server_settings().policies.get(name)
        if policy is None or policy.handler != handler:
            raise Http404
        initial |= policy.factory_params | {key: getattr(policy, key) for key in SCOPE}
    shown = {"builtin": builtin, "editing": name, "form": PolicyForm(handler, initial=initial)}
    return render(request, "installation/policy.html", shown)


@change("policies")
def save(request: SignedIn, handler: str) -> str:
    title, form, editing = _builtin(handler)["title"], PolicyForm(handler, request.POST), request.POST.get("editing")
    name, policy = cleaned(form)["name"], form.policy()
    with changing_settings() as settings:
        policies = settings["policies"]
        if name in policies and name != editing:
            raise Refused(f'There is a policy "{name}" already. Choose another name.')
        # A policy keeps its place in the order when it is renamed.
        settings["policies"] = {name if key == editing else key: each for key, each in policies.items()}
        settings["policies"][name] = policy.model_dump()
    words = "; ".join([*(rules_from({name: policy})[0].promises() or [title]), *chosen_in(policy)])
    return f'{"changed" if editing in policies else "added"} the policy "{name}" ({words})'


@change("policies")
def remove(request: SignedIn) -> str:
    name = request.POST.get("name")
    with changing_settings() as settings:
        if settings["policies"].pop(name, None) is None:
            raise Refused("That policy has been removed already.")
    return f'removed the policy "{name}"'


@change("policies")
def set_flag(request: SignedIn) -> str:
    given = cleaned(FlagForm(request.POST))
    name, state = given["name"], given["state"]
    with changing_settings() as settings:
        settings["feature_flags"][name] = state == "on"
        if state == "removed":
            del settings["feature_flags"][name]
    return f'removed the flag "{name}"' if state == "removed" else f'turned the flag "{name}" {state}'


def _builtin(handler: str) -> dict[str, str]:
    if handler not in BUILTINS:
        raise Http404
    about = ABOUT.get(handler) or (BUILTINS[handler].__doc__ or "").replace("`", "")
    return {"handler": handler, "title": TITLES.get(handler, handler), "about": about}


def _in_words(rule: Rule) -> dict[str, Any]:
    handler = rule.declared.handler
    if handler not in BUILTINS:
        return {"name": rule.name, "words": ["It cannot be loaded, so it denies everything. Remove it."]}
    words = [*(rule.promises() or [_builtin(handler)["about"]]), *chosen_in(rule.declared)]
    return {"name": rule.name, "handler": handler, "words": words}
