"""Our own format, which is Omnigent's single file with more keys. A file with only our keys comes out equal."""

import posixpath

from runtime.formats.omnigent.agent import Above, finish, read_body, read_tools
from runtime.formats.omnigent.part import Data, OmnigentPart, keys_of
from runtime.policies.builtins import BUILTINS
from runtime.spec.params import parse_value
from runtime.spec.problems import closest
from runtime.spec.resolver import FILE_NAME
from runtime.spec.schema import AgentSpec, ParamSpec
from runtime.spec.translation import Section, Translation

ONLY_OURS = {"team", "rules", "evals", "knowledge", "allowed_tools", "allowed_harnesses", "orchestration"}
ONLY_OURS |= {"feature_flags", "suggestions", "files", "unsupported"}
ONLY_OUR_EXECUTORS = {"model_tier", "max_turn_tokens", "timeout_seconds", "retry_on_error"}


def read(out: Translation, top: Section) -> None:
    out.for_omnigent = _is_for_omnigent(top.values)
    agent, above = OmnigentPart(out, top.origin, top.values), Above()
    below = read_body(agent, above)
    if agent.has_map("tools"):
        agent.data["tools"] = read_tools(agent.inner("tools"), above, below)
    if agent.for_omnigent:
        _instructions(agent)
        _params(agent)
    above.labels.add_to(agent)
    finish(agent, agent.done(AgentSpec))


def _is_for_omnigent(keys: Data) -> bool:
    """It needs a vendor's harness, or a Databricks model or profile to infer one from. Ours may name those too."""
    executor, policies = keys.get("executor"), keys.get("policies")
    given = executor if isinstance(executor, dict) else {"model": executor}
    declared = policies.values() if isinstance(policies, dict) else ()
    has_short_name = any(isinstance(each, dict) and str(each.get("handler")) in BUILTINS for each in declared)
    if has_short_name or keys.keys() & ONLY_OURS or given.keys() & ONLY_OUR_EXECUTORS:
        return False
    on_databricks = str(given.get("model")).startswith("databricks-") or "profile" in given
    return on_databricks or given.get("harness") not in (None, "api")


def _instructions(agent: OmnigentPart) -> None:
    name = agent.data.get("instructions")
    if not isinstance(name, str) or not FILE_NAME.fullmatch(name.strip()):
        return
    path = posixpath.normpath(name.strip())
    if not (agent.has_map("files") and path in agent.data["files"]) and agent.out.beside.read(path) is None:
        agent.take("instructions")
        agent.data["prompt"] = agent.data.get("prompt") or name
        agent.report(
            "needs", "instructions", f'There is no file "{path}", so it is not followed. Open the two together.'
        )


def _params(agent: OmnigentPart) -> None:
    """Omnigent does nothing with them, so they come in any shape."""
    if not agent.has_map("params"):
        return
    params = agent.inner("params")
    for name, value in params.values.items():
        try:
            param = AgentSpec.model_validate({"name": "a", "params": {name: value}}).params[name]
            if param.default is not None:
                parse_value(name, param, param.default)
        except ValueError:
            if isinstance(value, dict) and any(map(_is_misspelt, value)):
                continue  # Our own checks report it.
            params.warn({name: "This is not asked for: a parameter is a string, integer, number or boolean."})
            params.data.pop(name, None)
    agent.data["params"] = params.data


def _is_misspelt(key: str) -> bool:
    return key not in keys_of(ParamSpec) and closest(key, keys_of(ParamSpec), cutoff=0.75) is not None
