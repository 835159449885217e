"""Which models take a temperature or an effort. A provider refuses the whole request over one that is not taken."""

import re

from runtime.models.calls import Request

REASONS_FIRST = re.compile(r"gpt-([5-9]|\d\d)|(^|/)o\d")
MAY_SKIP_REASONING = re.compile(r"gpt-6-(sol|luna)|gpt-6\.1-terra")
CLAUDE_WITHOUT_EFFORT = re.compile(r"claude-(3|haiku-4|sonnet-4-[05]|opus-4-[01]|\w+-4-20)")


def takes_temperature(model_id: str) -> bool:
    return "claude-" not in model_id and not REASONS_FIRST.search(model_id)


def chat_refuses_tools(model_id: str, effort: str | None) -> bool:
    """From GPT-5.4, Chat Completions takes tools only if the model does not reason. From 5.6 it reasons unasked."""
    return _gpt_version(model_id) >= ((5, 4) if effort else (5, 6))


def always_reasons(model_id: str) -> bool:
    """From GPT-6, few models take the effort "none". The others have no tools on Chat Completions."""
    name = model_id.rpartition("/")[2]
    return _gpt_version(name) >= (6, 0) and not MAY_SKIP_REASONING.match(name)


def effort_for(model_id: str, effort: str) -> str | None:
    """The nearest level that the model knows, or None if it takes none."""
    if "claude-" in model_id and not CLAUDE_WITHOUT_EFFORT.search(model_id):
        level = {"none": "low", "minimal": "low", "ultra": "max"}.get(effort, effort)
        return "high" if level in ("xhigh", "max") and re.search(r"-4-[56]", model_id) else level
    if not REASONS_FIRST.search(model_id):
        return None
    version = _gpt_version(model_id.rpartition("/")[2])
    if effort in ("none", "minimal"):
        if version == (5, 0):
            return "minimal"
        return "none" if effort == "none" and version > (5, 0) and not always_reasons(model_id) else "low"
    if effort in ("xhigh", "max", "ultra"):
        return "xhigh" if version > (5, 1) else "high"
    return effort


def openai_settings(model_id: str, request: Request) -> tuple[float | None, str | None]:
    """The temperature and the effort to send, in either of OpenAI's dialects."""
    if REASONS_FIRST.search(model_id):
        return None, request.effort and effort_for(model_id, request.effort)
    temperature = 0 if request.schema else request.temperature
    return temperature if takes_temperature(model_id) else None, None


def _gpt_version(model_id: str) -> tuple[int, int]:
    """Any other model, such as o3, counts as older than all of them."""
    named = re.match(r"gpt-(\d)(?:\.(\d+))?\b", model_id)
    return (int(named[1]), int(named[2] or 0)) if named else (0, 0)
