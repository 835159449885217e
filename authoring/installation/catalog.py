"""The server's current models, and changes to them."""

from functools import cache

from cryptography.fernet import InvalidToken
from django.db import transaction

from authoring.database import in_database
from authoring.installation.environment import Stored, build_catalog
from authoring.installation.models import ModelChoice, ModelPrice, ServerText, StoredProvider, cipher
from runtime.models.catalog import Catalog
from runtime.models.provider import Provider
from runtime.server_settings import ServerSettings
from runtime.settings_reader import read_settings

_settings: list[ServerSettings] = []


def load_stored() -> Stored:
    choice = ModelChoice.objects.first() or ModelChoice()
    providers = {}
    for row in StoredProvider.objects.all():
        try:
            providers[row.name] = provider_named(row.name, row.base_url, cipher().decrypt(row.encrypted_key).decode())
        except InvalidToken:
            continue  # The secret key was replaced, so the provider counts as not set up.
    prices = {row.model: (row.input_usd, row.output_usd) for row in ModelPrice.objects.all()}
    return Stored(choice.model, choice.guided, choice.local_source, providers, prices)


def provider_named(name: str, base_url: str, key: str) -> Provider:
    return Provider("anthropic" if name == "anthropic" else "openai", base_url, key, free=name == "ollama")


@cache
def catalog() -> Catalog:
    """One for the process, because it holds the connections and the local model's server."""
    return build_catalog(load_stored())


async def current_catalog() -> Catalog:
    if not _settings:
        await in_database(server_settings)
    return catalog() if catalog.cache_info().currsize else await in_database(catalog)


def choose(model: str, provider: Provider | None = None, guided: bool = False, local_source: str | None = None) -> None:
    """Make this the installation's model. With no provider, the environment's is used."""
    name = model.partition("/")[0]
    with transaction.atomic():
        StoredProvider.objects.filter(name=name).delete()
        if provider:
            encrypted = cipher().encrypt(provider.api_key.encode()).decode()
            StoredProvider.objects.create(name=name, base_url=provider.base_url, encrypted_key=encrypted)
        source = {"local_source": local_source} if local_source else {}
        ModelChoice.objects.update_or_create(id=1, defaults={"model": model, "guided": guided, **source})
    catalog.cache_clear()


def store_price(price: ModelPrice) -> None:
    price.save()
    catalog.cache_clear()


def settings_text() -> str:
    """Raises InvalidToken if the secret key was replaced: to run without the admin's policies would be worse."""
    row = ServerText.objects.first()
    return cipher().decrypt(row.encrypted).decode() if row else ""


def store_settings(text: str) -> None:
    read_settings(text)
    ServerText.objects.update_or_create(id=1, defaults={"encrypted": cipher().encrypt(text.encode()).decode()})
    _settings[:] = [read_settings(text)]


def server_settings() -> ServerSettings:
    """Kept in memory, since every verdict asks."""
    if not _settings:
        _settings.append(read_settings(settings_text()))
    return _settings[0]
