"""Policies that a person adds to one conversation. They can only add checks to the agent's own."""

import json
from typing import Any

from pydantic import ValidationError

from authoring.agents.drafts import spec_of
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from runtime.events import PolicyAdded
from runtime.policies.builtins import rules_from
from runtime.spec.checks.policies import check_policy, missing_tools
from runtime.spec.explain import explain
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.powers import cap_of

FIXED = "make_fixed_action_callable"


def policy_event(conversation: Conversation, declared: dict[str, Any]) -> PolicyAdded:
    try:
        policy = PolicySpec.model_validate_json(json.dumps(declared))
        findings = list(check_policy((), policy))
    except ValidationError as error:
        findings = explain(error, PolicySpec)
    if findings:
        raise Refused(" ".join(finding.message for finding in findings))
    (rule,) = rules_from({"": policy})
    spec = spec_of(conversation.agent, conversation.version)
    if spec and (missing := next(missing_tools(rule, spec), None)):
        raise Refused(missing.message)
    return PolicyAdded(name="", policy=declared, summary="; ".join([*cap_of(rule), *rule.promises()]))


def from_form(conversation: Conversation, kind: str, value: str) -> PolicyAdded:
    value = value.strip()
    if kind != "ask" and not value:
        raise Refused("Fill in the limit first.")
    parameters: dict[str, Any]
    try:
        match kind:
            case "ask":
                handler, parameters = (
                    FIXED,
                    {"action": "ask", "on_phases": ["tool_call"], "reason": "You asked to see every tool call first."},
                )
            case "block":
                handler, parameters = FIXED, {"action": "deny", "on_phases": ["tool_call"], "on_tools": [value]}
            case "calls":
                handler, parameters = "max_tool_calls_per_session", {"limit": int(value)}
            case "spend":
                handler, parameters = "cost_budget", {"max_cost_usd": float(value.removeprefix("$"))}
            case _:
                handler, parameters = "prompt_policy", {"prompt": value}
    except ValueError as error:
        raise Refused(f'"{value}" is not a number.') from error
    return policy_event(conversation, {"handler": handler, "factory_params": parameters})
