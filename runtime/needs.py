"""What an installation lacks to run an agent whose file is right."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runtime.harnesses.fit import vendor_of
from runtime.harnesses.install import unsupported
from runtime.harnesses.outside.kinds import is_outside
from runtime.harnesses.outside.lacks import lacks as outside_lacks
from runtime.harnesses.vendor import Vendor
from runtime.models.auth import fallback_model, misfit_here, model_name, own_refusal, provider_lack
from runtime.models.catalog import Catalog
from runtime.server_settings import ServerSettings
from runtime.spec.executor import Executor
from runtime.spec.family import MODEL_KEYS, executors
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import BuiltinSpec


def needs(
    spec: AgentSpec, catalog: Catalog, settings: ServerSettings, harnesses: Path | None = None
) -> Iterator[Finding]:
    for index, flag in enumerate(spec.feature_flags):
        if not settings.feature_flags.get(flag):
            message = f'The feature flag "{flag}" is off. An admin can turn it on, on the Policies page.'
            yield Finding("needs", ("feature_flags", index), message)
    yield from missing_harnesses(spec, harnesses)
    for place, written, executor in executors(spec):
        if place and not written.model_fields_set & {"harness", *MODEL_KEYS}:
            continue  # What it lacks is reported for its parent.
        if executor.auth and (lack := provider_lack(executor.auth, settings)):
            yield Finding("needs", (*place, "executor", "auth"), lack)
        elif lack := model_lack(executor, catalog, settings):
            yield Finding("needs", (*place, "executor", "model"), lack)
    yield from unmetered_lacks(spec, settings, harnesses)
    for place, agent in spec.family():
        if (search := agent.tools_of(BuiltinSpec).get("web_search")) and settings.search is None:
            message = "No search service is set up. An admin can choose one on the Models page."
            yield Finding("warning" if search.optional else "needs", (*place, "tools", "web_search"), message)


def model_lack(executor: Executor, catalog: Catalog, settings: ServerSettings) -> str | None:
    if is_outside(executor.harness):
        return None
    if reason := misfit_here(executor, settings, catalog):
        return reason
    name = model_name(executor, settings, catalog)
    if executor.auth:
        return own_refusal(executor.auth, name or "", catalog)
    fallback = fallback_model(executor, settings, catalog)
    if fallback and (provider := catalog.provider_and_id(fallback)[0]) not in catalog.providers:
        return (
            f'The harness "{executor.harness}" runs on {fallback} here, which needs the provider "{provider}". '
            "An admin can add it on the Models page, or you can choose another harness."
        )
    return catalog.lacks(name) if name else catalog.refusal(None)


def missing_harnesses(spec: AgentSpec, harnesses: Path | None) -> Iterator[Finding]:
    may_use_api = spec.allowed_harnesses is None or "api" in spec.allowed_harnesses
    for place, agent in spec.family():
        if (vendor := vendor_of(agent.executor.harness)) and (lack := vendor_lack(vendor, harnesses)):
            offer = ' Or use "api" to run it on Greenroom\'s own loop.' if may_use_api else ""
            yield Finding("needs", (*place, "executor", "harness"), lack + offer)


def unmetered_lacks(spec: AgentSpec, settings: ServerSettings, harnesses: Path | None) -> Iterator[Finding]:
    for place, agent in spec.family():
        for finding in outside_lacks(agent, settings, harnesses):
            yield replace(finding, location=(*place, *finding.location))


def vendor_lack(vendor: Vendor, harnesses: Path | None) -> str | None:
    if not can_hold_vendors():
        return unsupported() or f'The harness "{vendor.name}" runs only in a sandbox. Install bubblewrap.'
    if harnesses is None or not vendor.folder_in(harnesses).is_dir():
        return (
            f'The harness "{vendor.name}" is not installed. Install it with "greenroom harness install {vendor.name}".'
        )
    return None


def can_hold_vendors() -> bool:
    return not unsupported() and shutil.which("bwrap") is not None
