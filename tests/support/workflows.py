"""Workflows whose steps have their names as prompts, and a model that answers each by its prompt."""

import json

from tests.support.script import says


def step(name, *before, **more):
    return {"name": name, "systemPrompt": name, "dependsOn": list(before), **more}


def flow(*steps):
    return f"name: flow\norchestration: {json.dumps({'type': 'workflow', 'steps': steps})}\n"


def team(**keys):
    plan = json.dumps({"type": "subAgents", "members": [{"agent": "w"}], **keys})
    return f"name: team\nprompt: lead\ntools: {{w: {{type: agent, prompt: w}}}}\norchestration: {plan}\n"


def prompt_of(request):
    return request["system"][0]["text"].partition("\n")[0]


def by_prompt(**scripts):
    def answer(request):
        script = scripts.get(prompt_of(request))
        return script.pop(0) if script else says(f"From {prompt_of(request)}.")

    return answer


REVIEW = {"name": "check", "type": "hitl", "dependsOn": ["a"], "hitl": {"kind": "review", "title": "Good?"}}
GATED = flow(step("a"), REVIEW, step("b", "check"))
