from collections.abc import Iterator

from pydantic import ValidationError

from runtime.policies.builtins import BUILTINS, HANDLERS, OMNIGENT_PREFIX
from runtime.spec.explain import explain
from runtime.spec.own_files import OwnFiles
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.problems import Finding, Location, closest, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, policy in agent.policies.items():
        yield from check_policy(("policies", name), policy)


def check_policy(location: Location, policy: PolicySpec) -> Iterator[Finding]:
    handler, here = policy.handler, (*location, "handler")
    if handler not in HANDLERS:
        meant = closest(handler.rpartition(".")[2], BUILTINS, cutoff=0.88)
        if "." not in handler:
            yield Finding("error", here, f'Unknown policy "{handler}". {did_you_mean(handler, BUILTINS)}')
        elif meant and handler.startswith(OMNIGENT_PREFIX[:9]):
            yield Finding("error", here, f'Unknown policy "{handler}". Did you mean "{meant}"?')
        else:
            yield Finding("needs", here, f'The policy "{handler}" is not available here.')
        return
    builtin = HANDLERS[handler]
    try:
        builtin.model_validate(policy.factory_params)
    except ValidationError as error:
        yield from explain(error, builtin, (*location, "factory_params"))
    if policy.on and not {entry.partition(":")[0] for entry in policy.on} & set(builtin.phases):
        message = f"This policy gives its verdict on {' and '.join(builtin.phases)}, so here it never asks or denies."
        yield Finding("warning", (*location, "on"), message)
