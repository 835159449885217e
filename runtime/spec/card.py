"""The permission card: what an agent can do, in plain words.

It is computed from the same tool list, paths and policies that the gate, the sandbox and the meter are given.
"""

from dataclasses import dataclass

from runtime.money import dollars, from_usd
from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostBudget
from runtime.spec.base import is_outside
from runtime.spec.os_env import READ_TOOLS, SHELL, WRITE_TOOLS
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class Row:
    topic: str
    granted: bool
    lines: list[str]


def card(spec: AgentSpec) -> list[Row]:
    tools, os_env = set(spec.os_tool_names), spec.os_env
    reads: list[str] = []
    changes: list[str] = []
    if os_env and tools - {"sys_os_write"}:
        extra = [os_env.locate(path) for path in os_env.sandbox.read_paths] + os_env.writable
        folders = [os_env.locate("."), *(path for path in extra if not os_env.contains(path))]
        reads = [_files_in(path) for path in dict.fromkeys(folders)]
    if os_env and tools - set(READ_TOOLS):
        changes = [_files_in(path) for path in dict.fromkeys(os_env.writable)]
        changes += [f"The file {os_env.locate(path)}" for path in os_env.sandbox.write_files]
    runs = ["Shell commands, inside a sandbox"] if SHELL in tools else []
    contacts = ["Any website"] if os_env and os_env.sandbox.allow_network and runs else []
    rules = rules_of(spec)
    caps = [_cap(rule.policy) for rule in rules if isinstance(rule.policy, CostBudget)]
    promises = [
        promise for rule in rules if any(map(rule.applies_in, rule.policy.phases)) for promise in rule.policy.promises()
    ]
    return [
        _row("Reads", reads, "No files" if tools & set(WRITE_TOOLS) else "Only what you tell it"),
        _row("Changes", changes, "Nothing"),
        _row("Runs", runs, "No commands" if tools else "Nothing: it has no tools"),
        _row("Contacts", contacts, "Only its model"),
        _row("Spends", [cap for cap in caps if cap], "No limit of its own"),
        _row("Checks", promises, "None: it acts without asking" if tools else "None"),
    ]


def _row(topic: str, lines: list[str], otherwise: str) -> Row:
    return Row(topic, bool(lines), lines or [otherwise])


def _files_in(path: str) -> str:
    if path == ".":
        return "Any file in its workspace"
    return f"Files in {path}, outside its workspace" if is_outside(path) else f"Files in {path}/"


def _cap(budget: CostBudget) -> str | None:
    if budget.max_cost_usd is None:
        return None
    only = f", when it runs on {' or '.join(budget.expensive_models)}" if budget.expensive_models else ""
    return f"At most {dollars(from_usd(budget.max_cost_usd))} in a conversation{only}"


def card_text(spec: AgentSpec) -> str:
    return "\n".join(f"{row.topic}: {'; '.join(row.lines)}" for row in card(spec))
