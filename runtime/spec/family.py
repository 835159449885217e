"""Sub-agents inherit every limit, and can only tighten them."""

import posixpath
from collections.abc import Iterator, Sequence

from runtime.harnesses.fit import written_misfit
from runtime.harnesses.names import canonical
from runtime.harnesses.outside.kinds import is_outside
from runtime.spec.executor import Executor
from runtime.spec.os_env import OsEnv
from runtime.spec.problems import Location
from runtime.spec.schema import AgentBody, SubAgentSpec
from runtime.spec.skills import wants
from runtime.spec.tool_names import tool_for
from runtime.spec.wants import programs_of

MODEL_KEYS = {"model", "model_tier", "auth", "context_window"}
CAPS = ("max_output_tokens", "max_iterations")


def widenings(parent: AgentBody, child: SubAgentSpec) -> Iterator[tuple[Location, str]]:
    """Where a sub-agent's sandbox, or that of one below it, asks for more than the parent's."""
    if parent.os_env is None:
        return
    message = "A sub-agent cannot have more than its parent. Grant this to the parent too, or remove it."
    parents = [parent.os_env, *(program.os_env for program in programs_of(parent))]
    for place, member in child.family():
        if member.os_env and (wider := list(beyond(parent.os_env, member.os_env))):
            yield from (((*place, "os_env", *location), message) for location in wider)
        # A local server has grants of its own, and Python with no os_env reads the whole workspace.
        elif any(all(any(beyond(each, program.os_env)) for each in parents) for program in programs_of(member)):
            yield (*place, "tools"), message


def beyond(outer: OsEnv, inner: OsEnv) -> Iterator[Location]:
    writable = outer.changeable
    readable = [*writable, *(path for _, path in outer.paths())]
    for location, path in inner.paths():
        allowed = writable if "write_paths" in location or "write_files" in location else readable
        if not any(within(path, folder) for folder in allowed):
            yield location
    cwd_is_writable = any(within(inner.locate("."), folder) for folder in writable)
    if inner.sandbox.type == "none" and not (outer.sandbox.type == "none" and cwd_is_writable):
        yield "sandbox", "type"
    mine, theirs = inner.sandbox, outer.sandbox
    fewer_hosts = not theirs.egress_rules or (mine.egress_rules and set(mine.egress_rules) <= set(theirs.egress_rules))
    if mine.allow_network and not (theirs.allow_network and fewer_hosts):
        yield "sandbox", "allow_network"
    if not set(mine.env_passthrough) <= set(theirs.env_passthrough):
        yield "sandbox", "env_passthrough"


def within(path: str, folder: str) -> bool:
    return OsEnv(cwd=folder).contains(path)


def folders_of(child: SubAgentSpec, parents: Sequence[str]) -> list[str]:
    """Where its files are looked for: beside its own file, and then where its parent's are."""
    own = (
        posixpath.dirname(posixpath.normpath(posixpath.join(parents[0], child.config))) if child.config else parents[0]
    )
    return list(dict.fromkeys([own, *parents]))


def folders_at(agent: AgentBody, place: Location) -> list[str]:
    folders = [""]
    for name in place[1::2]:
        agent = child = agent.tools_of(SubAgentSpec)[str(name)]
        folders = folders_of(child, folders)
    return folders


def executor_under(parent: Executor, own: Executor) -> Executor:
    harness = own.harness if "harness" in own.model_fields_set else parent.harness
    inherited: dict[str, object] = {key: min(getattr(own, key), getattr(parent, key)) for key in CAPS}
    if not own.model_fields_set & {"model", "model_tier"}:
        moves = canonical(harness) != canonical(parent.harness)
        keys = {"model_tier"} if moves and _cannot_take(parent, harness) else MODEL_KEYS
        inherited |= {key: getattr(parent, key) for key in keys - own.model_fields_set}
    return own.model_copy(update={**inherited, "harness": harness})


def _cannot_take(executor: Executor, harness: str) -> bool:
    return is_outside(harness) or written_misfit(executor.model_copy(update={"harness": harness})) is not None


def executors(agent: AgentBody) -> Iterator[tuple[Location, Executor, Executor]]:
    """For the agent and each sub-agent: its place, its executor as written, and that executor as it runs."""
    running: dict[Location, Executor] = {}
    for place, member in agent.family():
        running[place] = executor_under(running[place[:-2]], member.executor) if place else member.executor
        yield place, member.executor, running[place]


def as_child(parent: AgentBody, child: SubAgentSpec) -> AgentBody:
    """The sub-agent as it runs: with its parent's model unless it names one, and the lower of each cap."""
    if child.spec == "self":
        return parent
    prompt = child.prompt or child.description
    if parent.skills != "all" and child.skills != "none":
        kept = [] if parent.skills == "none" else parent.skills
        child = child.model_copy(update={"skills": [name for name in kept if wants(child, name)]})
    return child.model_copy(
        update={"executor": executor_under(parent.executor, child.executor), "prompt": prompt}
    ).under(parent)


def as_they_run(agent: AgentBody, path: str = "/") -> Iterator[tuple[str, AgentBody]]:
    """This agent, and the sub-agents that it can reach, each with a path such as `/researcher/`."""
    yield path, agent
    for name, child in reachable(agent).items():
        yield from () if child.spec else as_they_run(as_child(agent, child), f"{path}{name}/")


def reachable(agent: AgentBody) -> dict[str, SubAgentSpec]:
    children = agent.tools_of(SubAgentSpec).items()
    return {name: child for name, child in children if agent.runs_steps or agent.allows(name, tool_for(child))}
