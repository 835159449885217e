"""What an agent can do and what holds it back, one item at a time.

It is computed from the same tools, paths and policies that the gate, the sandbox and the meter are given. The card
shows these items, and `gains.py` compares them.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from runtime.harnesses.outside.kinds import described, kind_of
from runtime.knowledge.citations import SEARCH
from runtime.knowledge.listed import documents_of
from runtime.money import dollars, from_usd
from runtime.policies.builtins import BUILTINS, HANDLERS, is_python, rules_of
from runtime.policies.cel import CelPolicy
from runtime.policies.cost import CostBudget, CostPolicy, UserDailyCostBudget
from runtime.policies.fixed import FixedAction
from runtime.policies.verdict import Rule
from runtime.spec.base import leads_out
from runtime.spec.family import as_they_run, folders_at, reachable
from runtime.spec.orchestration import Workflow
from runtime.spec.os_env import READ_TOOLS, OsEnv
from runtime.spec.own_files import seen_from
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_specs import McpSpec
from runtime.spec.wants import contacts_of, host_of, programs_of, secrets_of

UNCONFINED = "no sandbox"
Topic = Literal["Reads", "Changes", "Runs", "Contacts", "Delegates", "Secrets", "Spends", "Checks"]


@dataclass(frozen=True)
class Power:
    topic: Topic
    line: str
    """On the card."""
    words: str = ""
    """After "it can also". Without them, it is nothing to ask a person about."""
    key: str = ""
    """What exactly it is."""
    scope: str = ""
    """A path, a host or a tool, which a wider one includes."""
    holder: str = "/"
    """The path of the agent that has it."""
    guard: bool = False
    """It holds the agent back, so to lose it is a gain."""
    cap_usd: float | None = None


def powers_of(spec: AgentSpec, may_opt_out: bool = False) -> list[Power]:
    """`may_opt_out` says that `sandbox.type: none` is honoured where it is to run."""
    runs = partial(_runs, may_opt_out=may_opt_out)
    powers = [
        replace(power, holder=path)
        for path, agent in as_they_run(spec)
        for kind in (_reads, _changes, _unmetered, runs, _contacts, _sign_ins, _delegates, _gates)
        for power in kind(agent)
    ]
    for place, agent in spec.family():
        path = "".join(f"/{name}" for name in place[1::2]) + "/"
        files = seen_from(folders_at(spec, place), spec.files)
        powers += [Power("Reads", f"Its skill {name}") for name in skills_of(agent, files)]
        powers += _documents(agent, list(documents_of(agent.knowledge, files)))
        powers += [
            replace(power, holder=path) for rule in rules_of(agent) for power in _guards(rule, agent, path, spec)
        ]
        powers += _kept_tools(agent, path)
    for use in secrets_of(spec):
        line = f"Gives your {use.name} to {use.receiver}"
        powers.append(Power("Secrets", line, use.words(), f"{use.name} {use.destination}"))
    if spec.timers:
        powers.append(Power("Runs", "Again by itself, on timers that it sets", "wake itself on timers", "timers"))
    if not spec.cancellable:
        powers.append(Power("Checks", "Only an admin can stop it", "go on until an admin stops it", "cancellable"))
    return powers


def cap_of(rule: Rule) -> Iterator[str]:
    if isinstance(budget := rule.policy, CostBudget) and budget.max_cost_usd is not None:
        only = f", when it runs on {' or '.join(budget.expensive_models)}" if budget.expensive_models else ""
        yield f"At most {dollars(from_usd(budget.max_cost_usd))} in a conversation{only}"


def _sandboxes(agent: AgentBody, except_for: Iterable[str]) -> Iterator[OsEnv]:
    if agent.os_env and not kind_of(agent.executor.harness) and set(agent.os_tool_names) - set(except_for):
        yield agent.os_env
    yield from (program.os_env for program in programs_of(agent))


def _reads(agent: AgentBody) -> Iterator[Power]:
    for os_env in _sandboxes(agent, except_for=["sys_os_write"]):
        for path in (os_env.locate("."), *(path for _, path in os_env.paths() if not os_env.contains(path))):
            yield _folder("Reads", "read", path)


def _documents(agent: AgentBody, names: list[str]) -> Iterator[Power]:
    if names and agent.allows(SEARCH):
        yield Power("Reads", f"Its document {names[0]}" if len(names) == 1 else f"Its {len(names):,} documents")


def _changes(agent: AgentBody) -> Iterator[Power]:
    for os_env in _sandboxes(agent, except_for=READ_TOOLS):
        yield from (_folder("Changes", "write to", path) for path in os_env.writable)
        for path in map(os_env.locate, os_env.sandbox.write_files):
            yield Power("Changes", f"The file {path}", f"write to {path}", scope=path)
    for name, server in agent.tools_of(McpSpec).items():
        if server.url or server.os_env(agent.os_env).sandbox.allow_network:
            yield Power("Changes", f"Whatever the tools of {name} can change")


def _folder(topic: Topic, verb: str, path: str) -> Power:
    if path == ".":
        return Power(topic, "Any file in its workspace", f"{verb} any file in its workspace", scope=path)
    named = f"{path}, outside its workspace" if leads_out(path) else f"{path}/"
    return Power(topic, f"Files in {named}", f"{verb} {named}", scope=path)


def _unmetered(agent: AgentBody) -> Iterator[Power]:
    if (kind := kind_of(agent.executor.harness)) is None:
        return
    harness = described(agent.executor)
    named = harness[0].lower() + harness[1:]
    where = "which no sandbox holds" if kind == "remote" else "inside a sandbox"
    words = f"run {named}, where budgets and checks on tools do not reach"
    yield Power("Runs", f"{harness}, with tools of its own, {where}", words, f"unmetered {harness}")
    yield from [Power("Changes", "Whatever that service can change")] if kind == "remote" else ()
    yield Power("Spends", f"Any amount inside the harness {agent.executor.harness}: no budget counts it or stops it")
    yield Power("Checks", f"None on tools inside the harness {agent.executor.harness}: it acts without asking")


def asks_for_no_sandbox(agent: AgentBody) -> bool:
    """A harness from outside keeps its sandbox whatever the file says."""
    used = [] if kind_of(agent.executor.harness) else list(_sandboxes(agent, except_for=()))
    if agent.os_env and any(is_python(rule.declared.handler) for rule in rules_of(agent)):
        used.append(agent.os_env)
    return any(os_env.sandbox.type == "none" for os_env in used)


def _runs(agent: AgentBody, may_opt_out: bool) -> Iterator[Power]:
    if may_opt_out and asks_for_no_sandbox(agent):
        words = "work on this server with no sandbox, and reach everyone's data"
        yield Power("Runs", "With no sandbox, as the server's own user", words, UNCONFINED)
        yield Power("Reads", "Every file that Greenroom can, with everyone's conversations and secrets")
        yield Power("Changes", "Every file that Greenroom can, with its database and its rules")
        yield Power("Contacts", "Any address, private ones too")
    for program in () if kind_of(agent.executor.harness) else programs_of(agent):
        name = program.description
        words = name if name.startswith("Python") else name[0].lower() + name[1:]
        where = "with no sandbox" if may_opt_out and program.os_env.sandbox.type == "none" else "inside a sandbox"
        yield Power("Runs", f"{name}, {where}", f"run {words}", name)
    for name, server in agent.tools_of(McpSpec).items():
        line = f"{', '.join(server.tools) if server.tools is not None else 'Any tool'} of the MCP server {name}"
        for tool in ["*"] if server.tools is None else server.tools:
            yield Power("Runs", line, f"use {_tool(tool)} of the MCP server {name}", f"{name} {server.url}", tool)


def _kept_tools(agent: AgentBody, path: str) -> Iterator[Power]:
    """Nothing else here says which of a server's tools `allowed_tools` keeps."""
    if any(member.tools_of(McpSpec) for _, member in agent.family()):
        for tool in ["*"] if agent.allowed_tools is None else agent.allowed_tools:
            if not tool.startswith("sys_"):
                yield Power("Runs", "", f"use {_tool(tool)} that it has", f"allowed_tools {path}", tool)


def _contacts(agent: AgentBody) -> Iterator[Power]:
    for contact in contacts_of(agent):
        line = contact.whom[0].upper() + contact.whom[1:] if " " in contact.whom else contact.whom
        yield Power("Contacts", line, f"contact {contact.whom}", contact.through, contact.host)


def _sign_ins(agent: AgentBody) -> Iterator[Power]:
    """A sign-in that the person made for any agent serves this one too. The card has a panel for those."""
    for server in agent.tools_of(McpSpec).values():
        if server.url and server.takes_sign_in:
            yield Power("Secrets", "", f"use your sign-in at {host_of(server.url)}", f"sign-in {server.url}")


def _delegates(agent: AgentBody) -> Iterator[Power]:
    for name, child in reachable(agent).items():
        whom = "a copy of itself" if child.spec else name
        line = f"Hands the conversation to {whom}" if child.type == "handoff" else f"Gives tasks to {whom}"
        yield Power("Delegates", line, key=name)


def _gates(agent: AgentBody) -> Iterator[Power]:
    if not isinstance(plan := agent.plan, Workflow):
        return
    held: set[str] = set()
    for step in map(plan.by_name.__getitem__, plan.order):
        if step.hitl:
            held.add(step.name)
            yield Power("Checks", f"Asks you at the step {step.name}")
        elif held.intersection(plan.waits[step.name]):
            held.add(step.name)
            words = f"act without its earlier check (Asks you before the step {step.name})"
            yield Power("Checks", "", words, f"gate before {step.name}", guard=True)


def _guards(rule: Rule, agent: AgentBody, path: str, spec: AgentSpec) -> Iterator[Power]:
    cap = rule.policy.max_cost_usd if isinstance(rule.policy, CostPolicy) else None
    spends, checks = list(cap_of(rule)), rule.promises()
    if isinstance(agent, SubAgentSpec):
        # Each task opens a session, and a sub-agent's own counts start again with it.
        span = "in a conversation" if agent.type == "handoff" else "for each task"
        named = (f"{path.split('/')[-2]}: {line.replace('in a conversation', span)}" for line in (*spends, *checks))
        spends, checks = [], list(named)
    elif isinstance(rule.policy, UserDailyCostBudget):
        spends, checks = checks, []
    yield from (Power("Spends", line) for line in spends)
    yield from (Power("Checks", line) for line in checks)
    promise = next(iter([*spends, *checks]), rule.name).rstrip(".")
    words = f"spend past its limit ({promise})" if cap is not None else f"act without its earlier check ({promise})"
    yield Power("Checks", "", words, _fingerprint(rule, agent, spec), guard=True, cap_usd=cap)


def _fingerprint(rule: Rule, agent: AgentBody, spec: AgentSpec) -> str:
    """Of all that decides a policy's verdicts, but for the amount of a cap."""
    deciding = [rule]
    if rule.declared.condition or _is_code(rule):
        # It can read labels or state, so a policy that writes them can switch it off. Their order counts too.
        others = [*rules_of(agent), *(() if agent is spec else rules_of(spec))]
        deciding += [each for each in others if each.name == rule.name or _writes_labels_or_state(each)]
    labels = spec.model_dump(include={"labels", "label_schema"})
    described = [_declared(each, spec) for each in deciding]
    return hashlib.sha256(json.dumps([described, labels], default=str).encode()).hexdigest()


def _is_code(rule: Rule) -> bool:
    return isinstance(rule.policy, CelPolicy) or is_python(rule.declared.handler)


def _writes_labels_or_state(rule: Rule) -> bool:
    return _is_code(rule) or (isinstance(rule.policy, FixedAction) and bool(rule.policy.set_labels))


def _declared(rule: Rule, spec: AgentSpec) -> dict[str, object]:
    declared = rule.declared.model_dump(exclude={"ask_timeout": True, "factory_params": {"max_cost_usd"}})
    if rule.declared.handler in HANDLERS:
        # A built-in policy is the same under any spelling of its name and its parameters.
        parameters = rule.policy.model_dump(exclude={"max_cost_usd"})
        name = min((name for name, builtin in BUILTINS.items() if builtin is type(rule.policy)), default="")
        declared |= {"type": "", "handler": name, "factory_params": parameters}
    if is_python(rule.declared.handler):
        declared["code"] = (
            rule.declared.factory_params,
            {p: text for p, text in spec.files.items() if p.endswith(".py")},
        )
    return declared


def _tool(name: str) -> str:
    return "any tool" if name == "*" else f"the tool {name}"
