"""The permission card: what an agent and its sub-agents can do, in plain words.

It is computed from the same tools, paths and policies that the gate, the sandbox and the meter are given.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from runtime.money import dollars, from_usd
from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostBudget, UserDailyCostBudget
from runtime.policies.verdict import Rule
from runtime.spec.base import is_outside
from runtime.spec.family import as_they_run, folders_at, reachable
from runtime.spec.os_env import READ_TOOLS, OsEnv
from runtime.spec.own_files import seen_from
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_specs import McpSpec
from runtime.spec.wants import addresses_of, programs_of, secrets_of


@dataclass(frozen=True)
class Row:
    topic: str
    granted: bool
    lines: list[str]


def card(spec: AgentSpec) -> list[Row]:
    family = list(as_they_run(spec))
    has_tools = any(agent.os_tool_names or agent.tools or agent.terminals for agent in family)
    runs = [f"{program.description}, inside a sandbox" for agent in family for program in programs_of(agent)]
    runs += [
        f"{', '.join(server.tools) if server.tools is not None else 'Any tool'} of the MCP server {name}"
        for agent in family
        for name, server in agent.tools_of(McpSpec).items()
    ]
    runs += ["Again by itself, on timers that it sets"] if spec.timers else []
    occasional = [
        _row("Delegates", (line for agent in family for line in _delegates(agent)), ""),
        _row("Secrets", (f"Gives your {use.name} to {use.receiver}" for use in secrets_of(spec)), ""),
    ]
    reads = [line for agent in family for line in _reads(agent)]
    for place, agent in spec.family():
        reads += [f"Its skill {name}" for name in skills_of(agent, seen_from(folders_at(spec, place), spec.files))]
    return [
        _row("Reads", reads, "No files"),
        _row("Changes", (line for agent in family for line in _changes(agent)), "No files" if has_tools else "Nothing"),
        _row("Runs", runs, "No commands" if has_tools else "Nothing: it has no tools"),
        _row("Contacts", (line for agent in family for line in addresses_of(agent)), "Only its model"),
        *(row for row in occasional if row.granted),
        _row("Spends", _spends(spec), "No limit of its own"),
        _row("Checks", _checks(spec), "None: it acts without asking" if has_tools else "None"),
    ]


def card_text(spec: AgentSpec) -> str:
    return "\n".join(f"{row.topic}: {'; '.join(row.lines)}" for row in card(spec))


def _row(topic: str, lines: Iterable[str], otherwise: str) -> Row:
    distinct = list(dict.fromkeys(lines))
    return Row(topic, bool(distinct), distinct or [otherwise])


def _sandboxes(agent: AgentBody, except_for: Iterable[str]) -> Iterator[OsEnv]:
    if agent.os_env and set(agent.os_tool_names) - set(except_for):
        yield agent.os_env
    yield from (program.os_env for program in programs_of(agent))


def _reads(agent: AgentBody) -> Iterator[str]:
    for os_env in _sandboxes(agent, except_for=["sys_os_write"]):
        yield _files_in(os_env.locate("."))
        yield from (_files_in(path) for _, path in os_env.paths() if not os_env.contains(path))


def _changes(agent: AgentBody) -> Iterator[str]:
    for os_env in _sandboxes(agent, except_for=READ_TOOLS):
        yield from map(_files_in, os_env.writable)
        yield from (f"The file {os_env.locate(path)}" for path in os_env.sandbox.write_files)


def _delegates(agent: AgentBody) -> Iterator[str]:
    for name, child in reachable(agent).items():
        whom = "a copy of itself" if child.spec else name
        yield f"Hands the conversation to {whom}" if child.type == "handoff" else f"Gives tasks to {whom}"


def _spends(spec: AgentSpec) -> Iterator[str]:
    for rule in rules_of(spec):
        yield from rule.policy.promises() if isinstance(rule.policy, UserDailyCostBudget) else cap_of(rule)


def _checks(spec: AgentSpec) -> Iterator[str]:
    for place, agent in spec.family():
        for rule in rules_of(agent):
            if not isinstance(agent, SubAgentSpec):
                yield from () if isinstance(rule.policy, UserDailyCostBudget) else rule.promises()
                continue
            # Each task opens a session, and a sub-agent's own counts start again with it.
            span = "in a conversation" if agent.type == "handoff" else "for each task"
            for line in (*cap_of(rule), *rule.promises()):
                yield f"{place[-1]}: {line.replace('in a conversation', span)}"
    if not spec.cancellable:
        yield "Only an admin can stop it"


def _files_in(path: str) -> str:
    if path == ".":
        return "Any file in its workspace"
    return f"Files in {path}, outside its workspace" if is_outside(path) else f"Files in {path}/"


def cap_of(rule: Rule) -> Iterator[str]:
    if isinstance(budget := rule.policy, CostBudget) and budget.max_cost_usd is not None:
        only = f", when it runs on {' or '.join(budget.expensive_models)}" if budget.expensive_models else ""
        yield f"At most {dollars(from_usd(budget.max_cost_usd))} in a conversation{only}"
