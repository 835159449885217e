from collections.abc import Collection, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from pydantic import ValidationError

from runtime.formats.tool_names import CLAUDE_CODE, ours, parts
from runtime.policies.arguments import LimitArguments
from runtime.policies.builtins import BUILTINS, HANDLERS, is_python, rules_from, rules_of
from runtime.policies.cel import TOOL_NAME, CelPolicy, compared_with
from runtime.policies.cost import CostPolicy
from runtime.policies.fixed import FixedAction
from runtime.policies.safety import BlockSkills
from runtime.policies.verdict import PHASES, Rule, label_value
from runtime.spec.explain import explain
from runtime.spec.own_files import OwnFiles
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.problems import Finding, Location, Severity, closest, did_you_mean
from runtime.spec.python_source import check_callable
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_names import (
    ALIKE,
    SYSTEM_TOOLS,
    awaited_servers,
    known_tools,
    lookalike,
    may_exist,
    may_overlap,
    rejoined,
    tool_for,
)
from runtime.spec.tool_specs import BUILTIN_TOOLS, McpSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, policy in agent.policies.items():
        yield from check_policy(("policies", name), policy, files)
    labels = _labels_in_use(top) if any(policy.condition for policy in agent.policies.values()) else None
    awaited = awaited_servers(agent)
    for rule in rules_of(agent):
        own = (replace(each, location=("factory_params", *each.location)) for each in rule.policy.findings(agent))
        slips = (
            *missing_tools(rule, agent, awaited),
            *_groups_in_cel(rule, agent),
            *_misspelt_skills(rule, agent, files),
            *_idle_labels(rule, top, labels),
        )
        for finding in (*own, *slips):
            yield replace(finding, location=("policies", rule.name, *finding.location))


def check_policy(location: Location, policy: PolicySpec, files: OwnFiles | None = None) -> Iterator[Finding]:
    """Without `files` it is a conversation's or the server's, which must be built in."""
    if is_python(policy.handler) and files is not None:
        yield from check_callable((*location, "handler"), policy.handler, files)
        return
    if policy.handler not in HANDLERS:
        yield _unknown(policy.handler, (*location, "handler"))
        return
    builtin = HANDLERS[policy.handler]
    try:
        rule = Rule("", builtin.model_validate(policy.factory_params), policy)
    except ValidationError as error:
        yield from explain(error, builtin, (*location, "factory_params"))
        return
    if not any(map(rule.applies_in, PHASES)):
        phases = " and ".join(phase for phase in PHASES if rule.policy.acts_in(phase)) or "nothing"
        message = f"This policy gives its verdict on {phases}, so here it never asks or denies."
        # A spending cap holds whatever `on` says.
        is_off = any(map(rule.policy.acts_in, PHASES)) and not isinstance(rule.policy, CostPolicy)
        yield Finding(_blocking(rule) if is_off else "warning", (*location, "on") if policy.on else location, message)
    for tool in _left_out(rule):
        message = f'This leaves out "{tool}", which the policy names, so it never applies to that tool. Add it here.'
        yield Finding(_blocking(rule), (*location, "on"), message)
    if policy.condition and isinstance(rule.policy, CostPolicy) and rule.policy.max_cost_usd is not None:
        yield Finding("warning", (*location, "condition"), "A spending cap holds whatever the condition says.")


def _left_out(rule: Rule) -> list[str]:
    """The tools that a policy is about, and that its `on` keeps from it."""
    entries = (entry.partition(":") for entry in rule.declared.on or ())
    phases = [phase for phase in PHASES if rule.policy.acts_in(phase)]
    reached = [tool or "*" for phase, _, tool in entries if phase in phases]
    named = rule.policy.named_tools() if reached and isinstance(rule.policy, FixedAction | LimitArguments) else ()
    return [tool for _, tool in named if not any(may_overlap(tool, each) for each in reached)]


def _unknown(handler: str, here: Location) -> Finding:
    if "." not in handler:
        return Finding("error", here, f'Unknown policy "{handler}". {did_you_mean(handler, BUILTINS)}')
    if is_python(handler):
        return Finding("error", here, "Only an agent's own file can have a Python policy. Use a built-in one.")
    if meant := closest(handler.rpartition(".")[2], BUILTINS, cutoff=0.88):
        return Finding("error", here, f'Unknown policy "{handler}". Did you mean "{meant}"?')
    return Finding("needs", here, f'The policy "{handler}" is not available here.')


def missing_tools(rule: Rule, agent: AgentBody, awaited: Collection[str] = ()) -> Iterator[Finding]:
    """One that plainly stands for a tool which the rule then leaves unguarded keeps the agent from running."""
    named = [tool for _, tool in rule.named_tools()]
    for location, tool in rule.named_tools():
        if may_exist(agent, tool, rule.policy.ignores_case) or tool.partition("__")[0] in awaited:
            continue
        slip = next(_respelt(tool, agent), None) or lookalike(tool, known_tools(agent))
        severity = _blocking(rule) if slip and not any(fnmatchcase(slip, each) for each in named) else "warning"
        advice = f' Did you mean "{meant}"?' if (meant := slip or tool_meant(tool, agent)) else ""
        yield Finding(severity, location, f'This agent has no tool "{tool}", so this matches nothing.{advice}')


def _respelt(written: str, agent: AgentBody) -> Iterator[str]:
    """The agent's tools that this names in another program's way."""
    served = (rejoined(written, server) for _, member in agent.family() for server in member.tools_of(McpSpec))
    names = (*ours(parts(written)[0]), f"sys_os_{written}", *filter(None, served))
    return (name for name in names if may_exist(agent, name))


def _groups_in_cel(rule: Rule, agent: AgentBody) -> Iterator[Finding]:
    """`on` takes a server, a sub-agent or a wildcard, but an event holds only the name of the tool itself."""
    names = compared_with(TOOL_NAME, rule.policy.expression) if isinstance(rule.policy, CelPolicy) else ()
    tools = {name: tool for _, member in agent.family() for name, tool in member.tools.items()}
    for name in names:
        tool = tools.get(name)
        if "*" in name or isinstance(tool, McpSpec) or (isinstance(tool, SubAgentSpec) and tool_for(tool) not in names):
            message = f'No event\'s tool is "{name}", so this matches nothing. Write on: ["tool_call:{name}"] instead.'
            yield Finding(_blocking(rule), ("factory_params", "expression"), message)


def tools_of_no_agent(policy: PolicySpec) -> Iterator[Finding]:
    """For a server's policy, which has no one agent to be held against."""
    for rule in rules_from({"": policy}):
        for location, tool in rule.named_tools():
            is_theirs = (name := parts(tool)[0]) in (*CLAUDE_CODE, "bash") or name.startswith("mcp__")
            is_whole = "__" not in tool and not set(tool) & set("*?[")
            meant = ours(name)[0] if is_theirs else is_whole and lookalike(tool, BUILTIN_TOOLS)
            if meant and meant != tool:
                yield Finding("error", location, f'Greenroom has no tool "{tool}". Did you mean "{meant}"?')
            elif tool.startswith("sys_") and not any(fnmatchcase(each, tool) for each in SYSTEM_TOOLS):
                yield Finding("error", location, f'Greenroom has no tool "{tool}". {did_you_mean(tool, SYSTEM_TOOLS)}')


def _blocking(rule: Rule) -> Severity:
    """Under Omnigent's name for the policy, the file may be right there: a harness has tools and skills of its own."""
    return "needs" if "." in rule.declared.handler else "error"


def _misspelt_skills(rule: Rule, agent: AgentBody, files: OwnFiles) -> Iterator[Finding]:
    blocked = [name.casefold() for name in rule.policy.blocked] if isinstance(rule.policy, BlockSkills) else []
    skills = [name.casefold() for name in skills_of(agent, files.taken)] if blocked else []
    for index, name in enumerate(blocked):
        if name not in skills and (meant := closest(name, set(skills) - set(blocked), ALIKE)):
            message = f'This agent has no skill "{name}", so this blocks nothing. Did you mean "{meant}"?'
            yield Finding(_blocking(rule), ("factory_params", "blocked", index), message)


def tool_meant(written: str, agent: AgentBody) -> str | None:
    """It may be Claude Code's name for a tool, a slip, or a server's tool without the server's name."""
    known = list(known_tools(agent))
    served = (name.replace("*", written) for name in known if name.endswith((f"__{written}", "__*")))
    return next(_respelt(written, agent), None) or closest(written, known, cutoff=0.8) or next(served, None)


def _idle_labels(rule: Rule, top: AgentSpec, in_use: set[str] | None) -> Iterator[Finding]:
    def never_takes(label: str, value: str) -> bool:
        schema = top.label_schema.get(label)
        return schema is not None and label_value(value) not in map(label_value, schema.values)

    for label, wanted in rule.declared.condition.items():
        if in_use is not None and label not in in_use:
            message = f'Nothing sets the label "{label}", so this never runs.'
            if meant := closest(label, in_use, ALIKE):
                yield Finding(_blocking(rule), ("condition", label), f'{message} Did you mean "{meant}"?')
            else:
                yield Finding("warning", ("condition", label), message)
        for value in [wanted] if isinstance(wanted, str) else wanted:
            if never_takes(label, value):
                message = (
                    f'label_schema has no value "{value}" for it. {did_you_mean(value, top.label_schema[label].values)}'
                )
                yield Finding(_blocking(rule), ("condition", label), message)
    for label, value in rule.policy.set_labels.items() if isinstance(rule.policy, FixedAction) else ():
        here = ("factory_params", "set_labels", label)
        if never_takes(label, value):
            yield Finding("warning", here, f'label_schema has no value "{value}" for it, so this write is dropped.')
        elif rule.declared.set_labels is not None and label not in rule.declared.set_labels:
            yield Finding("warning", here, "The policy's own set_labels does not list it, so this write is dropped.")


def _labels_in_use(top: AgentSpec) -> set[str] | None:
    """None when code might set any."""
    labels = {*top.labels, *top.label_schema}
    for rule in (rule for _, member in top.family() for rule in rules_of(member)):
        policy = rule.policy
        if is_python(rule.declared.handler) or (isinstance(policy, CelPolicy) and "set_labels" in policy.expression):
            return None
        labels.update(policy.set_labels if isinstance(policy, FixedAction) else ())
    return labels
