"""Reading the server's settings."""

from pydantic import ValidationError

from runtime.server_settings import ServerSettings
from runtime.spec import yaml_text
from runtime.spec.checks.policies import check_policy
from runtime.spec.explain import explain
from runtime.spec.problems import Finding


def read_settings(text: str) -> ServerSettings:
    """Raises ValueError, with a line for each problem."""
    try:
        document = yaml_text.parse(text)
    except yaml_text.YamlError as error:
        raise ValueError(f"Line {error.line}: {error}") from error
    try:
        settings = ServerSettings.model_validate(document.data or {})
        findings = [f for name, policy in settings.policies.items() for f in check_policy(("policies", name), policy)]
        if settings.search and settings.search.provider == "searxng" and not settings.search.url:
            findings.append(Finding("error", ("search",), 'Give the "url" of your SearXNG.'))
    except ValidationError as error:
        findings = explain(error, ServerSettings)
    if findings:
        raise ValueError("\n".join(f"Line {document.line_of(f.location)}: {f.message}" for f in findings))
    return settings
