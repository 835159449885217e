"""The built-in policies, by their short names and by Omnigent's dotted paths."""

from collections.abc import Mapping

from runtime.policies.cost import CostBudget
from runtime.policies.safety import AskOnOsTools, MaxToolCallsPerSession
from runtime.policies.verdict import Policy, Rule
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.schema import AgentBody

OMNIGENT_PREFIX = "omnigent.policies.builtins."
_BY_PATH: dict[str, type[Policy]] = {
    "safety.ask_on_os_tools": AskOnOsTools,
    "safety.max_tool_calls_per_session": MaxToolCallsPerSession,
    "cost.cost_budget": CostBudget,
}
BUILTINS = {path.rpartition(".")[2]: policy for path, policy in _BY_PATH.items()}
HANDLERS = BUILTINS | {OMNIGENT_PREFIX + path: policy for path, policy in _BY_PATH.items()}


def rules_of(spec: AgentBody) -> list[Rule]:
    return rules_from(spec.policies)


def rules_from(declared: Mapping[str, PolicySpec], waivable: bool = True) -> list[Rule]:
    """Any handler that is not built in is a problem that keeps the agent from running."""
    return [
        Rule(name, HANDLERS[policy.handler].model_validate(policy.factory_params), policy, waivable)
        for name, policy in declared.items()
        if policy.handler in HANDLERS
    ]
