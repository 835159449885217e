"""`allowed_harnesses` binds the file's choice, an override for one run, and sub-agents. `api` is no exception."""

from collections.abc import Iterator

from runtime.harnesses.names import canonical
from runtime.spec.checks.executor import HARNESSES, is_known
from runtime.spec.problems import Finding, did_you_mean
from runtime.spec.schema import AgentSpec


def check_top(spec: AgentSpec) -> Iterator[Finding]:
    if spec.allowed_harnesses is None:
        return
    for index, name in enumerate(spec.allowed_harnesses):
        if not is_known(name):
            message = f'Unknown harness "{name}". {did_you_mean(name, HARNESSES)}'
            yield Finding("error", ("allowed_harnesses", index), message)
    allowed = dict.fromkeys(map(canonical, spec.allowed_harnesses))
    for place, agent in spec.family():
        harness = agent.executor.harness
        chosen = agent is spec or "harness" in agent.executor.model_fields_set
        if chosen and canonical(harness) not in allowed:
            message = (
                f'This agent may run only on {", ".join(allowed)}. To use "{harness}", add it to the allowed harnesses.'
            )
            yield Finding("error", (*place, "executor", "harness"), message)
