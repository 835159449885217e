"""Sub-agents inherit every limit, and can only tighten them."""

from collections.abc import Iterator

from runtime.spec.os_env import OsEnv
from runtime.spec.problems import Location
from runtime.spec.schema import AgentBody, SubAgentSpec

MODEL_KEYS = {"model", "model_tier", "auth", "context_window"}
CAPS = ("max_output_tokens", "max_iterations")


def widenings(parent: AgentBody, child: SubAgentSpec) -> Iterator[tuple[Location, str]]:
    """Where a sub-agent's sandbox, or that of one below it, asks for more than the parent's."""
    if parent.os_env is None:
        return
    for place, member in child.family():
        for location in beyond(parent.os_env, member.os_env) if member.os_env else ():
            message = "A sub-agent cannot have more than its parent. Grant this to the parent too, or remove it."
            yield (*place, "os_env", *location), message


def beyond(outer: OsEnv, inner: OsEnv) -> Iterator[Location]:
    writable = [*outer.writable, *map(outer.locate, outer.sandbox.write_files)]
    readable = [*writable, *(path for _, path in outer.paths())]
    for location, path in inner.paths():
        allowed = writable if "write_paths" in location or "write_files" in location else readable
        if not any(_within(path, folder) for folder in allowed):
            yield location
    cwd_is_writable = any(_within(inner.locate("."), folder) for folder in writable)
    if inner.sandbox.type == "none" and not (outer.sandbox.type == "none" and cwd_is_writable):
        yield "sandbox", "type"
    mine, theirs = inner.sandbox, outer.sandbox
    fewer_hosts = not theirs.egress_rules or (mine.egress_rules and set(mine.egress_rules) <= set(theirs.egress_rules))
    if mine.allow_network and not (theirs.allow_network and fewer_hosts):
        yield "sandbox", "allow_network"
    if not set(mine.env_passthrough) <= set(theirs.env_passthrough):
        yield "sandbox", "env_passthrough"


def _within(path: str, folder: str) -> bool:
    return OsEnv(cwd=folder).contains(path)


def as_child(parent: AgentBody, child: SubAgentSpec) -> AgentBody:
    """The sub-agent as it runs: with its parent's model unless it names one, and the lower of each cap."""
    if child.spec == "self":
        return parent
    own = child.executor
    inherited = {key: getattr(parent.executor, key) for key in ("harness",) if key not in own.model_fields_set}
    if not own.model_fields_set & {"model", "model_tier"}:
        inherited |= {key: getattr(parent.executor, key) for key in MODEL_KEYS - own.model_fields_set}
    inherited |= {key: min(getattr(own, key), getattr(parent.executor, key)) for key in CAPS}
    prompt = child.prompt or child.description
    return child.model_copy(update={"executor": own.model_copy(update=inherited), "prompt": prompt})
