"""What an installation lacks to run an agent whose file is right."""

from collections.abc import Iterator

from runtime.models.auth import model_name, own_refusal, provider_lack
from runtime.models.catalog import Catalog
from runtime.server_settings import ServerSettings
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import BuiltinSpec


def needs(spec: AgentSpec, catalog: Catalog, settings: ServerSettings) -> Iterator[Finding]:
    for index, flag in enumerate(spec.feature_flags):
        if not settings.feature_flags.get(flag):
            message = f'The feature flag "{flag}" is off. An admin can turn it on, on the Policies page.'
            yield Finding("needs", ("feature_flags", index), message)
    for place, agent in spec.family():
        name = model_name(agent.executor, settings)
        if auth := agent.executor.auth:
            if lack := provider_lack(auth, settings):
                yield Finding("needs", (*place, "executor", "auth"), lack)
            elif lack := own_refusal(auth, name or "", catalog):
                yield Finding("needs", (*place, "executor", "model"), lack)
        elif lack := catalog.lacks(name) if name else catalog.refusal(None):
            yield Finding("needs", (*place, "executor", "model"), lack)
        if (search := agent.tools_of(BuiltinSpec).get("web_search")) and settings.search is None:
            message = "No search service is set up. An admin can choose one on the Models page."
            yield Finding("warning" if search.optional else "needs", (*place, "tools", "web_search"), message)
