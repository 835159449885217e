"""Policies, as Omnigent's handlers take them."""

from collections.abc import Iterator
from typing import Any

from runtime.formats.written import Loss
from runtime.policies.builtins import HANDLERS, is_python
from runtime.spec.policy_spec import PolicySpec

NOT_FACTORIES = ("ask_on_os_tools", "ask_on_add_policy", "ask_on_scheduled_task_change")
FIXED = "make_fixed_action_callable"
BUDGET = "max_cost_usd ask_thresholds_usd expensive_models"
PARAMETERS = {
    **dict.fromkeys(NOT_FACTORIES, ""),
    **dict.fromkeys(("cost_budget", "subagent_cost_budget", "user_daily_cost_budget"), BUDGET),
    "user_period_cost_budget": f"period {BUDGET}",
    "blast_radius": "gate_pushes risky_action deny_reason",
    "spawn_bounds": "max_dispatches_per_turn dispatch_tools",
    "headless_subagent_purpose_guard": "allowed_purposes deny_reason",
    "read_only_os": "deny_reason",
    "worktree_guard": "allowed_root deny_reason",
    "max_tool_calls_per_session": "limit",
    "deny_pii_in_llm_request": "pii_types action",
    "detect_loop": "window threshold",
    "block_skills": "blocked",
    "enforce_sandbox": "sandbox_type allow_network write_paths read_paths env_passthrough",
    FIXED: "action reason set_labels on_phases on_tools",
    "cel_policy": "expression reason",
    "prompt_policy": "prompt reason",
}
PATHS = {path.rpartition(".")[2]: path for path in HANDLERS if path.startswith("omnigent.policies.")}
WEAKER = {
    "cel_policy": "Omnigent allows the action when the expression fails or gives no map, and sets no labels from it.",
    "enforce_sandbox": "In Omnigent this replaces the sandbox, and can widen it.",
}


def write_policy(policy: PolicySpec, where: str, in_bundle: bool) -> tuple[dict[str, Any] | None, list[Loss]]:
    name, losses = policy.handler.rpartition(".")[2], list[Loss]()
    path, given = policy.handler, dict(policy.factory_params)
    if is_python(path):
        if not in_bundle:
            return None, [Loss(f"{where}: a single file cannot bring its own Python.", True)]
        losses.append(Loss(f"{where}: Omnigent runs {path} outside any sandbox, and must be able to import it.", True))
    elif path in HANDLERS and name in PARAMETERS:
        path, given = PATHS[name], {key: value for key, value in given.items() if value not in (None, [])}
        for key in [key for key in given if key not in PARAMETERS[name].split()]:
            del given[key]
            losses.append(Loss(f"{where}: Omnigent's {name} has no {key}.", True))
        for key in given.keys() & {"action", "risky_action"}:
            given[key] = given[key].lower() if name == FIXED else given[key].upper()
        losses += [Loss(f"{where}: {WEAKER[name]}", True)] if name in WEAKER else []
    elif path in HANDLERS:
        return None, [Loss(f"{where}: Omnigent has no policy {name}.", True)]
    if policy.on and not (path == PATHS[FIXED] and _narrowed(given, policy.on)):
        losses.append(Loss(f"{where}.on: Omnigent ignores it, so the policy acts in every phase that it knows.", True))
    is_called = bool(given) or (path in HANDLERS and name not in NOT_FACTORIES)
    if in_bundle:
        handler: dict[str, Any] = {"function": {"path": path} | ({"arguments": given} if is_called else {})}
    else:
        handler = {"handler": path} | ({"factory_params": given} if is_called else {})
    rest = policy.model_dump(include={"on", "condition", "set_labels", "ask_timeout"}, exclude_defaults=True)
    losses += _unsaid(policy, where)
    return {"type": "function", **handler, **rest}, losses


def _narrowed(given: dict[str, Any], on: list[str]) -> bool:
    """Say `on` with a fixed verdict's own filters, where they can."""
    entries = [entry.partition(":") for entry in on]
    phases, tools = (list(dict.fromkeys(entry[index] for entry in entries)) for index in (0, 2))
    if "on_phases" in given:
        phases = [phase for phase in phases if phase in given["on_phases"]]
    if not phases or (
        tools != [""] and ("" in tools or len({entry[0] for entry in entries}) > 1 or "on_tools" in given)
    ):
        return False
    given.update({"on_phases": phases} | ({} if tools == [""] else {"on_tools": tools}))
    return True


def _unsaid(policy: PolicySpec, where: str) -> Iterator[Loss]:
    said = {"type", "handler", "factory_params", "on", "condition", "set_labels", "ask_timeout"}
    for key in policy.model_dump(exclude=said, exclude_defaults=True):
        yield Loss(f"{where}.{key}: Omnigent cannot say this.", True)
