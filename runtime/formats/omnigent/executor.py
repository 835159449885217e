"""`executor` in both of Omnigent's spellings, and a bundle's `llm`."""

import re

from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.spec.checks.executor import is_known
from runtime.spec.executor import Executor

BARE_VARIABLE = re.compile(r"\$([A-Za-z_][A-Za-z0-9_]*)")
HARNESS_OF_TYPE = {"claude_sdk": "claude-sdk", "agents_sdk": "openai-agents"}
MODEL_SETTINGS = {
    "temperature": "temperature",
    "reasoning_effort": "reasoning_effort",
    "max_output_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "max_tokens": "max_output_tokens",
    "max_turns": "max_iterations",
}


def braced(value: object) -> object:
    """Omnigent also takes `$NAME` for `${NAME}`."""
    return BARE_VARIABLE.sub(r"${\1}", value) if isinstance(value, str) else value


def read_executor(agent: OmnigentPart) -> None:
    agent.drop_blank("executor")
    has_llm = agent.in_bundle and "llm" in agent.data
    if has_llm and isinstance(model := agent.data.get("executor"), str):
        part = OmnigentPart(agent.out, agent.origin.at("executor"), {"model": model}, (*agent.to, "executor"))
    elif has_llm or agent.has_map("executor"):
        part = agent.inner("executor")
    else:
        return
    part.drop_blank("harness")
    if agent.in_bundle:
        _of_a_bundle(part, agent)
    if part.for_omnigent:
        part.move("timeout", part, "timeout_seconds")
        part.needs({"acp_agent": "A file cannot name this program. Have an admin register it, and write acp:NAME."})
    if "extra" in part.data:
        _model_settings(part.take_map("extra"), part)
    part.no_effect("use_responses", "system_prompt_mode")
    if part.take("context_files", bool) is not None:
        part.keep("context_files")
    _credentials(part)
    agent.data["executor"] = part.done(Executor)


def _of_a_bundle(part: OmnigentPart, agent: OmnigentPart) -> None:
    llm, config, kind = agent.take_map("llm"), part.take_map("config"), part.take("type", str)
    for key in ("harness", "reasoning_effort", "profile"):
        config.move(key, part, key)
    if kind in HARNESS_OF_TYPE:
        part.data.setdefault("harness", HARNESS_OF_TYPE[kind])
    elif kind not in (None, "omnigent"):
        part.report("needs", "type", f'There is no executor of type "{kind}" here.')
    config.warn({"model": "This does not set the model, in Omnigent or here. Write executor.model."})
    _allowed_harnesses(config, part, agent)
    asks = "The harness's own approvals are not asked for. Add a policy, such as ask_on_os_tools."
    for key, never_asks in (("permission_mode", ("bypasspermissions",)), ("yolo", ("true",))):
        if (value := config.take(key)) is not None and str(value).lower() not in never_asks:
            config.report("needs", key, asks)
        elif value is not None:
            config.keep(key)
    config.no_effect("smart_routing_harness", "cost_optimize", "use_responses", "context_files", "system_prompt_mode")
    config.finish()
    for key in ("model", "connection", "profile"):
        llm.move(key, part, key)
    llm.no_effect("request_timeout", "retry", "fallback_models")
    _model_settings(llm, part)
    if "connection" in part.data:
        connection = part.take_map("connection")
        given = {key: value for key in ("api_key", "base_url") if (value := connection.take(key, str))}
        connection.finish()
        if "api_key" in given and not part.data.get("auth"):
            part.data["auth"] = {"type": "api_key", **given}
            part.mapped("connection", "became executor.auth")
        elif given:
            part.report("needs", "connection", "This connection is not used. Write it as executor.auth, with a key.")


def _allowed_harnesses(config: OmnigentPart, executor: OmnigentPart, agent: OmnigentPart) -> None:
    """Ours is one list for an agent and all of its sub-agents, where Omnigent has one for each."""
    names, tools = config.data.get("allowed_harnesses"), agent.data.get("tools")
    is_alone = not agent.to and not (isinstance(tools, dict) and tools.get("agents"))
    names = [executor.data.get("harness", "api"), *names] if isinstance(names, list) and names else []
    if is_alone and names and all(isinstance(name, str) and is_known(name) for name in names):
        config.take("allowed_harnesses")
        agent.data.setdefault("allowed_harnesses", list(dict.fromkeys(names)))
        config.mapped("allowed_harnesses", "became allowed_harnesses, with its own harness included")
    config.needs({"allowed_harnesses": "Nothing holds the agent to these harnesses. List them at the top of the file."})


def _model_settings(settings: OmnigentPart, executor: OmnigentPart) -> None:
    for key, name in MODEL_SETTINGS.items():
        settings.move(key, executor, name)
    settings.finish()


def _credentials(part: OmnigentPart) -> None:
    # On our own harness, our own checks say what is wrong with `auth`.
    is_omnigents = part.in_bundle or "profile" in part.data or part.data.get("harness", "api") != "api"
    profile = part.data.get("profile")
    if profile and not part.data.get("auth"):
        part.take("profile")
        part.data["auth"] = {"type": "databricks", "profile": profile}
        part.mapped("profile", "became executor.auth, of type databricks")
    part.warn({"profile": '"auth" wins, so this profile is not used.'})
    if not is_omnigents or not part.has_map("auth"):
        return
    auth: Data = {key: braced(value) for key, value in part.data["auth"].items()}
    part.data["auth"] = auth
    if not part.data.get("model") or "$" in str(auth.get("base_url")):
        del part.data["auth"]
        part.report("needs", "auth", "These credentials are not used. Name the model, and write any address out.")
