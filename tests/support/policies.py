"""Policies as data, for agent files, conversations and the server's settings."""

import json

from tests.support.agents import WORKER


def policy(handler, on=None, condition=None, **parameters):
    declared = {"handler": handler, "factory_params": parameters, "on": on, "condition": condition}
    return {key: value for key, value in declared.items() if value is not None}


def fixed(action, *phases, **options):
    return policy("make_fixed_action_callable", action=action, on_phases=list(phases or ["tool_call"]), **options)


def cel(expression, *on, **options):
    return policy("cel_policy", on=list(on) or None, expression=expression, **options)


def agent_with(base=WORKER, /, **policies):
    return f"{base}policies: {json.dumps(policies)}\n"


async def answer(talk, allow=True, count=1, **options):
    approval = await talk.wait_for("approval_requested", count)
    assert talk.log.answer(approval.id, allow, **options)
    return approval


def stored(talk):
    return "".join(event.model_dump_json() for event in talk.log.events)
