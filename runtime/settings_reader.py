"""Reading the server's settings, and policies that are given outside an agent's file."""

from pydantic import ValidationError

from runtime.policies.builtins import BUILTINS, HANDLERS
from runtime.server_settings import ServerSettings
from runtime.spec import yaml_text
from runtime.spec.explain import explain
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.problems import Finding, Location, did_you_mean


def read_settings(text: str) -> ServerSettings:
    """Raises ValueError, with a line for each problem."""
    try:
        document = yaml_text.parse(text)
    except yaml_text.YamlError as error:
        raise ValueError(f"Line {error.line}: {error}") from error
    try:
        settings = ServerSettings.model_validate(document.data or {})
        findings = [f for name, policy in settings.policies.items() for f in builtin_faults(("policies", name), policy)]
        if settings.search and settings.search.provider == "searxng" and not settings.search.url:
            findings.append(Finding("error", ("search",), 'Give the "url" of your SearXNG.'))
    except ValidationError as error:
        findings = explain(error, ServerSettings)
    if findings:
        raise ValueError("\n".join(f"Line {document.line_of(f.location)}: {f.message}" for f in findings))
    return settings


def builtin_faults(location: Location, policy: PolicySpec) -> list[Finding]:
    """For a policy that stands outside any agent's file, and so can have no code of its own."""
    if policy.handler not in HANDLERS:
        message = f'"{policy.handler}" is not a built-in policy. {did_you_mean(policy.handler, BUILTINS)}'
        return [Finding("error", (*location, "handler"), message)]
    try:
        HANDLERS[policy.handler].model_validate(policy.factory_params)
    except ValidationError as error:
        return explain(error, HANDLERS[policy.handler], (*location, "factory_params"))
    return []
