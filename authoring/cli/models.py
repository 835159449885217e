"""The installation's models, for commands that call one."""

import configparser
import os
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.library import open_installation
from authoring.cli.printing import note, progress_line
from authoring.installation.environment import StoredModels, build_catalog, local_source
from runtime.harnesses.outside.kinds import KINDS, is_outside
from runtime.installing import InstallFailed
from runtime.models.auth import fallback_model, model_name
from runtime.models.catalog import LOCAL, Catalog
from runtime.models.local.install import install, model_file
from runtime.server_settings import ProviderSettings, ServerSettings
from runtime.spec.executor import Executor
from runtime.spec.schema import AgentSpec


def stored_settings() -> StoredModels:
    if not open_installation():
        return StoredModels()
    from authoring.installation.catalog import load_stored

    return load_stored()


def catalog_for(executor: Executor, settings: ServerSettings) -> Catalog:
    """An agent with a key of its own, or on a model that its harness picks, does without the installation's model."""
    catalog = build_catalog(stored_settings())
    if executor.auth or is_outside(executor.harness) or fallback_model(executor, settings, catalog):
        return catalog
    return catalog_with(model_name(executor, settings, catalog))


def catalog_with(model: str | None) -> Catalog:
    """A catalog in which this model can be called. The local one is downloaded if need be."""
    stored = stored_settings()
    catalog, source = build_catalog(stored), local_source(stored)
    if (model or catalog.default) == LOCAL and not model_file(source, home.models()).is_file():
        note(f"Getting the local model {source}. This happens once.")
        try:
            home.create()
            with progress_line() as show:
                install(source, home.models(), show)
        except InstallFailed as error:
            raise SetupError(str(error)) from error
    if lack := catalog.lacks(model):
        raise SetupError(lack)
    return catalog


def settings_for(spec: AgentSpec | None) -> ServerSettings:
    """The installation's settings, and the caller's own Databricks profiles that the agent names."""
    settings = ServerSettings()
    if open_installation():
        from authoring.installation.server_settings import server_settings

        settings = server_settings()
    named = {auth.profile for _, agent in (spec.family() if spec else ()) if (auth := agent.executor.auth)}
    profiles = configparser.ConfigParser(interpolation=None)
    try:
        profiles.read(
            os.environ.get("DATABRICKS_CONFIG_FILE", Path.home() / ".databrickscfg") if any(named) else [], "utf-8-sig"
        )
        own = {
            name: ProviderSettings(
                base_url=f"{profile['host'].rstrip('/')}/serving-endpoints", api_key=profile["token"]
            )
            for name, profile in profiles.items()
            if name in named
        }
    except (configparser.Error, KeyError, ValueError) as error:
        raise SetupError("The Databricks profile needs a host that starts with https://, and a token.") from error
    # Whoever runs a command accepts the card, and needs no admin's leave to use their own machine.
    return settings.model_copy(update={"providers": settings.providers | own, "outside_harnesses": list(KINDS)})
