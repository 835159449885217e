"""The server's current models, providers and prices, and changes to them."""

import contextlib
from functools import cache

from django.db import transaction

from authoring.cluster import changes
from authoring.installation.environment import StoredModels, build_catalog
from authoring.installation.models import ModelChoice, ModelPrice, StoredProvider
from authoring.installation.server_settings import load_settings, server_settings
from authoring.storage.database import in_database
from authoring.storage.encryption import decrypt, encrypt
from runtime.events import EndTurn
from runtime.models.catalog import Catalog
from runtime.models.provider import Provider


def load_stored() -> StoredModels:
    choice = ModelChoice.objects.first() or ModelChoice()
    providers = {}
    for row in StoredProvider.objects.all():
        if (key := decrypt(row.encrypted_key)) is not None:
            providers[row.name] = provider_named(row.name, row.base_url, key)
    prices = {row.model: (row.input_usd, row.output_usd) for row in ModelPrice.objects.all()}
    server_settings()  # Loaded here, because the event loop is what asks for the allowed models.
    return StoredModels(choice.model, choice.guided, choice.local_source, providers, prices, allowed_models)


def allowed_models() -> list[str]:
    return server_settings().allowed_models


def provider_named(name: str, base_url: str, key: str) -> Provider:
    return Provider("anthropic" if name == "anthropic" else "openai", base_url, key, free=name == "ollama")


@cache
def catalog() -> Catalog:
    """One for the process, because it holds the connections and the local model's server."""
    return build_catalog(load_stored())


async def current_catalog() -> Catalog:
    await load_settings()
    return catalog() if catalog.cache_info().currsize else await in_database(catalog)


def choose(model: str, provider: Provider | None = None, guided: bool = False, local_source: str | None = None) -> None:
    """Make this the installation's model. With no provider, the environment's is used."""
    name = model.partition("/")[0]
    with transaction.atomic():
        if provider:
            store_provider(name, provider.base_url, provider.api_key)
        else:
            forget_provider(name)
        source = {"local_source": local_source} if local_source else {}
        ModelChoice.objects.update_or_create(id=1, defaults={"model": model, "guided": guided, **source})
    _models_changed()


def store_price(price: ModelPrice) -> None:
    price.save()
    _models_changed()


def forget_price(model: str) -> bool:
    deleted, _ = ModelPrice.objects.filter(model=model).delete()
    _models_changed()
    return bool(deleted)


def store_provider(name: str, base_url: str, key: str) -> None:
    StoredProvider.objects.update_or_create(name=name, defaults={"base_url": base_url, "encrypted_key": encrypt(key)})
    _models_changed()


def forget_provider(name: str) -> bool:
    deleted, _ = StoredProvider.objects.filter(name=name).delete()
    _models_changed()
    return bool(deleted)


async def warm_up() -> None:
    """Load the model's SDK and prices, so that the first message need not."""
    with contextlib.suppress(EndTurn):
        await (await (await current_catalog()).model(None)).prepare()


def _models_changed() -> None:
    catalog.cache_clear()
    changes.announce("models")


@changes.reacts_to("models")
async def _forget_models() -> None:
    catalog.cache_clear()
