"""A file does not run on a harness that one of its limits cannot reach into."""

from collections.abc import Iterator

from runtime.harnesses.outside.kinds import CONTAINERS, CURSOR_KEY, Kind, kind_of
from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostPolicy
from runtime.policies.sandbox import EnforceSandbox
from runtime.policies.verdict import Rule
from runtime.spec.base import leads_out
from runtime.spec.executor import Executor
from runtime.spec.family import CAPS, within
from runtime.spec.problems import Finding, Location
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.wants import programs_of

AT_HARNESS = ("executor", "harness")
REQUIRED: dict[Kind, tuple[str, ...]] = {"remote": ("host", "port"), "docker": ("image", "port")}
TAKEN: dict[Kind, tuple[str, ...]] = REQUIRED | {"devcontainer": ("image", "port", "inner_harness")}
OWN_KEYS = ("host", "port", "image", "inner_harness")
OF_OUR_LOOP = (
    "model_tier",
    "temperature",
    "reasoning_effort",
    "max_output_tokens",
    "max_iterations",
    "context_window",
    "max_turn_tokens",
)


def check_top(spec: AgentSpec) -> Iterator[Finding]:
    family = list(spec.family())
    for place, agent in family:
        above = [member for at, member in family if place[: len(at)] == at]
        for location, message in _misplaced_keys(agent.executor):
            yield Finding("warning", (*place, *location), message)
        if (kind := kind_of(agent.executor.harness)) is None:
            continue
        findings = [*_of_executor(agent.executor, kind), *objections(agent, above, spec), *_unused(agent, kind)]
        findings += _caps_from_above(agent, above[:-1])
        yield from (Finding(each.severity, (*place, *each.location), each.message) for each in findings)


def objections(agent: AgentBody, lineage: list[AgentBody], top: AgentSpec) -> Iterator[Finding]:
    """Why it may not run. `lineage` leads from the top agent down to this one."""
    harness = agent.executor.harness
    for owner in lineage:
        own = owner is agent
        for rule in rules_of(owner):
            if reason := out_of_reach(rule, harness):
                named = f'The policy "{rule.name}"{"" if own else " of an agent above this one"}'
                advice = "Remove it" if isinstance(rule.policy, CostPolicy | EnforceSandbox) else "Narrow it with `on`"
                message = f"{named} {reason} {advice}, or choose another harness."
                yield Finding("needs", ("policies", rule.name) if own else AT_HARNESS, message)
        if owner.allowed_tools is not None and "*" not in owner.allowed_tools:
            message = f'"{harness}" has tools of its own, which allowed_tools cannot limit. Choose another harness.'
            yield Finding("needs", ("allowed_tools",) if own else AT_HARNESS, message)
    for key in ("tools", "terminals"):
        if getattr(agent, key):
            message = f'"{harness}" has only tools of its own, and cannot be given these. Choose another harness.'
            yield Finding("needs", (key,), message)
    if agent.executor.auth:
        message = f'"{harness}" is given no key for a model. Remove this, and use env_passthrough for a secret.'
        yield Finding("needs", ("executor", "auth"), message)
    if kind_of(harness) in CONTAINERS:
        yield from (Finding("needs", ("os_env", *at), message) for at, message in _unmountable(agent, top))


def out_of_reach(rule: Rule, harness: str) -> str | None:
    """Why this policy cannot be enforced, as the rest of a sentence that begins with its name."""
    if isinstance(rule.policy, CostPolicy):
        return f'limits spending, and what "{harness}" spends cannot be counted.'
    if isinstance(rule.policy, EnforceSandbox):
        kind, passed = kind_of(harness), rule.policy.env_passthrough
        suits_cursor = rule.policy.allow_network and (passed is None or CURSOR_KEY in passed)
        if kind == "remote" or (kind == "cursor" and not suits_cursor):
            return f'limits the sandbox, and "{harness}" works beyond it.'
        if rule.applies_in("request"):
            return None
    if rule.applies_in("tool_call") or rule.applies_in("tool_result"):
        return f'checks tools, and "{harness}" runs its own without asking.'
    return None


def _of_executor(executor: Executor, kind: Kind) -> Iterator[Finding]:
    name = executor.harness.partition(":")[2]
    if kind == "acp" and not name:
        yield Finding("needs", AT_HARNESS, "Name a command that an admin has registered, as acp:NAME.")
    if kind == "ext" and not all(name.partition("/")):
        yield Finding("error", AT_HARNESS, "Write an extension's harness as ext:EXTENSION/ID.")
    for key in REQUIRED.get(kind, ()):
        if getattr(executor, key) is None:
            yield Finding("needs", AT_HARNESS, f'The harness "{kind}" needs executor.{key}.')
    for key in (*OF_OUR_LOOP, "model") if kind == "acp" else OF_OUR_LOOP:
        if key in executor.model_fields_set:
            yield Finding("warning", ("executor", key), f'This has no effect inside "{executor.harness}".')


def _caps_from_above(agent: AgentBody, above: list[AgentBody]) -> Iterator[Finding]:
    for key in (*CAPS, "max_turn_tokens"):
        if any(key in owner.executor.model_fields_set for owner in above):
            message = f'The {key} of an agent above this one has no effect inside "{agent.executor.harness}".'
            yield Finding("warning", AT_HARNESS, f"{message} Use timeout_seconds to bound its turn.")


def _misplaced_keys(executor: Executor) -> Iterator[tuple[Location, str]]:
    kind = kind_of(executor.harness)
    for key in OWN_KEYS:
        if getattr(executor, key) is not None and not (kind and key in TAKEN.get(kind, ())):
            yield ("executor", key), f'The harness "{executor.harness}" does not use this.'


def _unused(agent: AgentBody, kind: Kind) -> Iterator[Finding]:
    if agent.os_env and kind == "remote":
        yield Finding("warning", ("os_env",), "A remote harness gets no files, and this sandbox does not hold it.")
    if agent.os_env and kind == "cursor" and agent.os_env.sandbox.allow_network:
        yield Finding("warning", ("os_env", "sandbox", "allow_network"), "Cursor can contact only Cursor's hosts.")
    if isinstance(agent, AgentSpec) and agent.timers:
        yield Finding("warning", ("timers",), f'"{agent.executor.harness}" cannot set timers.')


def _unmountable(agent: AgentBody, top: AgentSpec) -> Iterator[tuple[Location, str]]:
    """An engine mounts a path by its name, so nothing else may be able to put a link in its place."""
    others = [member for _, member in top.family() if member.os_env != agent.os_env or member.tools]
    sandboxes = [each for other in others for each in (other.os_env, *(p.os_env for p in programs_of(other))) if each]
    writable = {folder for os_env in sandboxes for folder in os_env.writable}
    for location, path in agent.os_env.paths() if agent.os_env else ():
        if leads_out(path):
            yield location, "A container gets nothing outside the workspace. Remove this path."
        elif around := sorted(folder for folder in writable if folder != path and within(path, folder)):
            yield location, f'Another agent could replace this path with a link. Grant the container "{around[0]}".'
