"""The built-in policies, by their short names and by Omnigent's dotted paths."""

from runtime.policies.cost import CostBudget
from runtime.policies.safety import AskOnOsTools, MaxToolCallsPerSession
from runtime.policies.verdict import Policy, Rule
from runtime.spec.schema import AgentSpec

OMNIGENT_PREFIX = "omnigent.policies.builtins."
_BY_PATH: dict[str, type[Policy]] = {
    "safety.ask_on_os_tools": AskOnOsTools,
    "safety.max_tool_calls_per_session": MaxToolCallsPerSession,
    "cost.cost_budget": CostBudget,
}
BUILTINS = {path.rpartition(".")[2]: policy for path, policy in _BY_PATH.items()}
HANDLERS = BUILTINS | {OMNIGENT_PREFIX + path: policy for path, policy in _BY_PATH.items()}


def rules_of(spec: AgentSpec) -> list[Rule]:
    """The spec's built-in policies. Any other handler is a problem that keeps the agent from running."""
    return [
        Rule(name, HANDLERS[policy.handler].model_validate(policy.factory_params), policy.on)
        for name, policy in spec.policies.items()
        if policy.handler in HANDLERS
    ]
