from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from pydantic import ValidationError

from runtime.formats.tool_names import ours
from runtime.policies.builtins import BUILTINS, HANDLERS, is_python, rules_of
from runtime.policies.cel import CelPolicy
from runtime.policies.cost import CostPolicy
from runtime.policies.fixed import FixedAction
from runtime.policies.verdict import PHASES, Rule
from runtime.spec.explain import explain
from runtime.spec.own_files import OwnFiles
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.problems import Finding, Location, Severity, closest, did_you_mean
from runtime.spec.python_source import check_callable
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_names import awaited_servers, known_tools, lookalike, may_exist


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, policy in agent.policies.items():
        yield from check_policy(("policies", name), policy, files)
    labels = _labels_in_use(top) if any(policy.condition for policy in agent.policies.values()) else None
    for rule in rules_of(agent):
        own = (replace(each, location=("factory_params", *each.location)) for each in rule.policy.findings(agent))
        for finding in (*own, *missing_tools(rule, agent), *_idle_labels(rule, top, labels)):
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
        yield Finding("warning", (*location, "on") if policy.on else location, message)
    if policy.condition and isinstance(rule.policy, CostPolicy) and rule.policy.max_cost_usd is not None:
        yield Finding("warning", (*location, "condition"), "A spending cap holds whatever the condition says.")


def _unknown(handler: str, here: Location) -> Finding:
    if "." not in handler:
        return Finding("error", here, f'Unknown policy "{handler}". {did_you_mean(handler, BUILTINS)}')
    if is_python(handler):
        return Finding("error", here, "Only an agent's own file can have a Python policy. Use a built-in one.")
    if meant := closest(handler.rpartition(".")[2], BUILTINS, cutoff=0.88):
        return Finding("error", here, f'Unknown policy "{handler}". Did you mean "{meant}"?')
    return Finding("needs", here, f'The policy "{handler}" is not available here.')


def missing_tools(rule: Rule, agent: AgentBody) -> Iterator[Finding]:
    """One that plainly stands for a tool which the rule then leaves unguarded keeps the agent from running."""
    named, awaited = [tool for _, tool in rule.named_tools()], awaited_servers(agent)
    for location, tool in rule.named_tools():
        if may_exist(agent, tool) or tool.partition("__")[0] in awaited:
            continue
        translated = (name for name in ours(tool) if may_exist(agent, name))
        slip = next(translated, None) or lookalike(tool, known_tools(agent))
        severity: Severity = "warning"
        if slip and not any(fnmatchcase(slip, each) for each in named):
            # Under Omnigent's name for the policy, the file may be right there, where a harness has tools of its own.
            severity = "needs" if "." in rule.declared.handler else "error"
        advice = f' Did you mean "{meant}"?' if (meant := slip or tool_meant(tool, agent)) else ""
        yield Finding(severity, location, f'This agent has no tool "{tool}", so this matches nothing.{advice}')


def tool_meant(written: str, agent: AgentBody) -> str | None:
    """It may be Claude Code's name for a tool, a slip, or a server's tool without the server's name."""
    known = list(known_tools(agent))
    translated = (name for name in ours(written) if may_exist(agent, name))
    served = (name.replace("*", written) for name in known if name.endswith((f"__{written}", "__*")))
    return next(translated, None) or closest(written, known, cutoff=0.8) or next(served, None)


def _idle_labels(rule: Rule, top: AgentSpec, in_use: set[str] | None) -> Iterator[Finding]:
    def never_takes(label: str, value: str) -> bool:
        return label in top.label_schema and value not in top.label_schema[label].values

    for label, wanted in rule.declared.condition.items():
        if in_use is not None and label not in in_use:
            yield Finding("warning", ("condition", label), f'Nothing sets the label "{label}", so this never runs.')
        for value in [wanted] if isinstance(wanted, str) else wanted:
            if never_takes(label, value):
                advice = did_you_mean(value, top.label_schema[label].values)
                yield Finding("warning", ("condition", label), f'label_schema has no value "{value}" for it. {advice}')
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
