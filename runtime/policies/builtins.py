"""The built-in policies, by their short names and by Omnigent's dotted paths."""

from collections.abc import Mapping

from pydantic import ValidationError

from runtime.policies import cost, orchestration, safety
from runtime.policies.arguments import LimitArguments
from runtime.policies.cel import CelPolicy
from runtime.policies.commands import LimitCommands
from runtime.policies.fixed import FixedAction
from runtime.policies.pii import DenyPii
from runtime.policies.prompt import PromptPolicy
from runtime.policies.python import PythonPolicy
from runtime.policies.sandbox import EnforceSandbox
from runtime.policies.verdict import Check, Policy, Rule, Verdict
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.schema import AgentBody

_ORCHESTRATION: dict[str, type[Policy]] = {
    "blast_radius": orchestration.BlastRadius,
    "spawn_bounds": orchestration.SpawnBounds,
    "headless_subagent_purpose_guard": orchestration.PurposeGuard,
    "read_only_os": orchestration.ReadOnlyOs,
    "worktree_guard": orchestration.WorktreeGuard,
}
_BY_MODULE: dict[str, dict[str, type[Policy]]] = {
    "omnigent.policies.builtins.safety": {
        "ask_on_os_tools": safety.AskOnOsTools,
        "max_tool_calls_per_session": safety.MaxToolCallsPerSession,
        "deny_pii_in_llm_request": DenyPii,
        "detect_loop": safety.DetectLoop,
        "block_skills": safety.BlockSkills,
        "enforce_sandbox": EnforceSandbox,
        "ask_on_scheduled_task_change": safety.AskOnScheduledTaskChange,
        "ask_on_add_policy": safety.AskOnAddPolicy,
    },
    "omnigent.policies.builtins.cost": {
        "cost_budget": cost.CostBudget,
        "subagent_cost_budget": cost.SubagentCostBudget,
        "user_daily_cost_budget": cost.UserDailyCostBudget,
        "user_period_cost_budget": cost.UserPeriodCostBudget,
    },
    "omnigent.policies.builtins.orchestration": _ORCHESTRATION,
    "omnigent.inner.nessie.policies": _ORCHESTRATION,
    "omnigent.policies.function": {"make_fixed_action_callable": FixedAction},
    "omnigent.policies.builtins.cel": {"cel_policy": CelPolicy},
    "omnigent.policies.builtins.prompt": {"prompt_policy": PromptPolicy},
}
BUILTINS = {name: policy for module in _BY_MODULE.values() for name, policy in module.items()}
BUILTINS |= {"limit_commands": LimitCommands, "limit_arguments": LimitArguments}
HANDLERS = BUILTINS | {f"{path}.{name}": each for path, module in _BY_MODULE.items() for name, each in module.items()}


class Unloadable(Policy):
    """Stands in for a policy that validation would have refused, such as one stored by another version."""

    phases = ("request", "tool_call")

    async def judge(self, check: Check) -> Verdict:
        return Verdict("deny", "It could not be loaded. Correct its handler or its parameters.")


def is_python(handler: str) -> bool:
    return "." in handler and not handler.startswith("omnigent.")


def rules_of(spec: AgentBody) -> list[Rule]:
    return [
        Rule(name, PythonPolicy(handler=policy.handler, parameters=policy.factory_params, name=name), policy)
        if is_python(policy.handler)
        else _builtin_rule(name, policy, waivable=True)
        for name, policy in spec.policies.items()
    ]


def rules_from(declared: Mapping[str, PolicySpec], waivable: bool = True) -> list[Rule]:
    """A conversation's or the server's. They cannot be Python, which would be read from the agent's own files."""
    return [_builtin_rule(name, policy, waivable) for name, policy in declared.items()]


def _builtin_rule(name: str, declared: PolicySpec, waivable: bool) -> Rule:
    try:
        return Rule(name, HANDLERS[declared.handler].model_validate(declared.factory_params), declared, waivable)
    except (KeyError, ValidationError):
        return Rule(name, Unloadable(), waivable=waivable)
