"""An agent's steps, sub-agents and tools, as rows of boxes with lines between the rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from runtime.spec.family import as_child, reachable
from runtime.spec.orchestration import Step, TeamSpec, Workflow, tool_name
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.tool_names import keeps_server

MOST_ABREAST = 3
"""More would not fit on a phone. A longer row wraps inside a frame, and its lines meet the frame."""
KINDS = {"mcp": "MCP server", "function": "Function", "builtin": "Built-in tool"}
GATES = {"approval": "A person approves", "review": "A person reviews", "question": "A person answers"}


@dataclass
class Node:
    name: str
    kind: Literal["agent", "person", "tool", "missing"]
    role: str
    after: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    after_is_drawn: bool = True


@dataclass
class Row:
    nodes: list[Node]
    lines: list[tuple[int, int]] = field(default_factory=list)
    """From the row above to this one, in hundredths of the width."""

    @property
    def wraps(self) -> bool:
        return len(self.nodes) > MOST_ABREAST

    def middle_of(self, index: int) -> int:
        return 50 if self.wraps else round(100 * (index + 0.5) / len(self.nodes))


@dataclass
class Figure:
    name: str
    rows: list[Row]
    is_workflow: bool


def figures(spec: AgentSpec) -> list[Figure]:
    """One for the agent, unless it is all alone, and one for each sub-agent that has others under it."""
    return [figure for figure in _figures(spec.name, spec) if figure.is_workflow or len(figure.rows) > 1]


def _figures(name: str, agent: AgentBody) -> Iterator[Figure]:
    plan = agent.plan
    rows = _steps(agent, plan) if isinstance(plan, Workflow) else _helpers(name, agent)
    for above, row in pairwise(rows):
        _join(above, row)
    yield Figure(name, rows, isinstance(plan, Workflow))
    for key, child in reachable(agent).items():
        if child.orchestration or child.tools_of(SubAgentSpec):
            yield from _figures(key, as_child(agent, child))


def _steps(agent: AgentBody, plan: Workflow) -> list[Row]:
    depths: dict[str, int] = {}
    for name in plan.order:
        depths[name] = max((depths[before] + 1 for before in plan.waits[name]), default=0)
    rows = [Row([]) for _ in range(max(depths.values()) + 1)]
    for step in plan.steps:
        node = _step(agent, step)
        node.after = plan.waits[step.name]
        rows[depths[step.name]].nodes.append(node)
    return rows


def _step(agent: AgentBody, step: Step) -> Node:
    if step.hitl:
        return Node(step.name, "person", GATES[step.hitl.kind])
    return _sub_agent(agent, step.sub_agent, step.name, f"By {step.agent}" if step.agent else "Step")


def _helpers(name: str, agent: AgentBody) -> list[Row]:
    plan, children = agent.plan, reachable(agent)
    members = [tool_name(member.agent) for member in plan.members] if isinstance(plan, TeamSpec) else []
    roles = {key: "Takes over" if child.type == "handoff" else "Sub-agent" for key, child in children.items()}
    nodes = [_sub_agent(agent, key, key, role) for key, role in (roles | dict.fromkeys(members, "Member")).items()]
    nodes += (Node(tool, "tool", role) for tool, role in _tools(agent))
    for node in nodes:
        node.after = [name]
    return [Row([Node(name, "agent", _runs_on(agent, "Agent"))]), *([Row(nodes)] if nodes else [])]


def _sub_agent(parent: AgentBody, key: str, name: str, role: str) -> Node:
    if not isinstance(child := parent.tools.get(key), SubAgentSpec):
        return Node(name, "missing", "Its agent is missing")
    tools = [] if child.orchestration else [tool for tool, _ in _tools(as_child(parent, child))]
    return Node(name, "agent", _runs_on(child, "A copy of itself" if child.spec else role), tools=tools)


def _runs_on(agent: AgentBody, role: str) -> str:
    executor = agent.executor
    tier = f"{executor.model_tier} model" if "model_tier" in executor.model_fields_set else None
    harness = None if executor.harness == "api" else executor.harness
    return " · ".join(filter(None, (role, harness, executor.model or tier)))


def _tools(agent: AgentBody) -> Iterator[tuple[str, str]]:
    if names := agent.os_tool_names:
        yield "Files and commands" if "sys_os_shell" in names else "Files", "In a sandbox"
    if agent.knowledge and agent.allows("search_knowledge"):
        yield "Documents", "Search"
    yield from ((name, "Terminal") for name in agent.terminals)
    for name, tool in agent.tools.items():
        if tool.type in KINDS and (agent.allows(name) or (tool.type == "mcp" and keeps_server(agent, name))):
            yield name, KINDS[tool.type]


def _join(above: Row, row: Row) -> None:
    starts = {node.name: above.middle_of(index) for index, node in enumerate(above.nodes)}
    lines = set[tuple[int, int]]()
    for index, node in enumerate(row.nodes):
        lines |= {(starts[name], row.middle_of(index)) for name in node.after if name in starts}
        is_plain = set(node.after) == starts.keys() or not (above.wraps or row.wraps)
        node.after_is_drawn = is_plain and starts.keys() >= set(node.after)
    row.lines = sorted(lines)
