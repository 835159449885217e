"""The model that an agent runs on: the installation's, or one behind a key of its own."""

import asyncio
from dataclasses import replace

from runtime.events import EndTurn
from runtime.harnesses.fit import misfit, speaks_to, vendor_of, written_provider
from runtime.harnesses.outside.kinds import is_outside
from runtime.harnesses.outside.no_model import no_model
from runtime.models.allowed import Destination
from runtime.models.catalog import Catalog, maker_of
from runtime.models.model import Model
from runtime.models.provider import DEFAULT_URLS, Provider
from runtime.server_settings import ServerSettings
from runtime.spec.executor import Auth, Executor
from runtime.tools.kit import Kit
from runtime.tools.tool import ToolFailed


def model_name(executor: Executor, settings: ServerSettings, catalog: Catalog) -> str | None:
    """None stands for the installation's own."""
    return executor.model or fallback_model(executor, settings, catalog) or settings.tiers.get(executor.model_tier)


def fallback_model(executor: Executor, settings: ServerSettings, catalog: Catalog) -> str | None:
    """The harness's default, when the file names no model and the installation's is not one that it can speak to."""
    vendor = vendor_of(executor.harness)
    if vendor is None or executor.model:
        return None
    usual = settings.tiers.get(executor.model_tier) or catalog.default
    return None if usual and speaks_to(vendor, catalog.provider_and_id(usual)[0]) else vendor.default_model


def misfit_here(executor: Executor, settings: ServerSettings, catalog: Catalog) -> str | None:
    """Why the harness cannot speak to the model that the file names, as this installation serves it."""
    provider = written_provider(executor)
    if executor.auth and (named := settings.providers.get(executor.auth.name or executor.auth.profile or "")):
        provider = named.dialect
    elif executor.model and not executor.auth:
        provider = catalog.provider_and_id(executor.model)[0]
    return misfit(executor, provider)


def provider_lack(auth: Auth, settings: ServerSettings) -> str | None:
    name = auth.name or auth.profile
    if name is None or name in settings.providers:
        return None
    where = "in ~/.databrickscfg for the command line, or " if auth.type == "databricks" else ""
    return f'The provider "{name}" is not set up. Add it {where}on the Models page, as an admin.'


def own_refusal(auth: Auth, name: str, catalog: Catalog) -> str | None:
    """Why a model behind `executor.auth` is not allowed, if it is not."""
    dialect, model_id = maker_of(name)
    named = auth.name or auth.profile
    destination = Destination(named, model_id) if named else Destination(dialect, model_id, auth.base_url)
    return destination.refusal(catalog.allowed())


async def model_for(kit: Kit) -> Model:
    executor, settings = kit.spec.executor, kit.host.settings()
    if is_outside(executor.harness):
        return no_model(executor.harness)
    if reason := misfit_here(executor, settings, kit.host.catalog):
        raise EndTurn("failed", reason)
    if executor.auth is None:
        model = await kit.host.catalog.model(model_name(executor, settings, kit.host.catalog))
    else:
        model = await kit.once(
            f"model {settings.providers!r} {kit.host.catalog.prices!r}", lambda: _own_model(kit, executor, settings)
        )
    return replace(model, window=executor.context_window) if executor.context_window else model


async def _own_model(kit: Kit, executor: Executor, settings: ServerSettings) -> Model:
    auth, name = executor.auth, executor.model
    assert auth and name
    if lack := provider_lack(auth, settings):
        raise EndTurn("failed", lack)
    dialect, model_id = maker_of(name)
    if named := settings.providers.get(auth.name or auth.profile or ""):
        provider = Provider(named.dialect, named.base_url, named.api_key)
    else:
        try:
            key = kit.expand(auth.api_key or "")
            provider = Provider(dialect, auth.base_url or DEFAULT_URLS[dialect], key, reach=kit.reach)
        except ToolFailed as failure:
            raise EndTurn("failed", f"The agent's own model cannot be called. {failure}") from failure
    kit.exits.push_async_callback(provider.close)
    catalog = Catalog({provider.dialect: provider}, None, kit.host.catalog.prices)
    model = await asyncio.to_thread(catalog.find, f"{provider.dialect}/{model_id}")
    return replace(model, refusal=lambda: own_refusal(auth, name, kit.host.catalog))
