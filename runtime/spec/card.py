"""The permission card: what an agent and its sub-agents can do, in plain words."""

from dataclasses import dataclass

from runtime.harnesses.outside.kinds import is_outside
from runtime.spec.powers import powers_of
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class Row:
    topic: str
    granted: bool
    lines: list[str]


def card(spec: AgentSpec, may_opt_out: bool = False) -> list[Row]:
    powers, has_tools = powers_of(spec, may_opt_out), spec.os_tool_names or spec.tools or spec.terminals
    otherwise = {
        "Reads": "No files",
        "Changes": "No files" if has_tools else "Nothing",
        "Runs": "No commands" if has_tools or spec.knowledge else "Nothing: it has no tools",
        "Contacts": "Nothing" if is_outside(spec.executor.harness) else "Only its model",
        "Delegates": None,
        "Secrets": None,
        "Spends": "No limit of its own",
        "Checks": "None: it acts without asking" if has_tools else "None",
    }
    rows = []
    for topic, nothing in otherwise.items():
        if lines := list(dict.fromkeys(power.line for power in powers if power.topic == topic and power.line)):
            rows.append(Row(topic, True, lines))
        elif nothing:
            rows.append(Row(topic, False, [nothing]))
    return rows


def card_text(spec: AgentSpec, may_opt_out: bool = False) -> str:
    return "\n".join(f"{row.topic}: {'; '.join(row.lines)}" for row in card(spec, may_opt_out))
