"""The Models page, besides the choice of a model: providers, tiers, allowed models, prices and search."""

import os
from typing import Any

from authoring.accounts.middleware import SignedIn
from authoring.installation import catalog as stored
from authoring.installation.catalog import catalog
from authoring.installation.changes import change
from authoring.installation.forms import (
    KINDS,
    SEARCHES,
    AllowedForm,
    NameForm,
    NewKeyForm,
    PriceForm,
    ProviderForm,
    SearchForm,
    TiersForm,
)
from authoring.installation.models import ModelPrice, StoredProvider
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.pages.forms import cleaned
from authoring.refusals import Refused
from runtime.models.catalog import providers_in
from runtime.spec.wants import host_of


def shown() -> dict[str, Any]:
    """Plain values, so that no key is within a template's reach."""
    settings, current, entered = server_settings(), catalog(), stored.load_stored().providers
    providers = [
        {"name": name, "title": KINDS[name], "host": host_of(each.base_url), "entered": name in entered}
        for name, each in {**providers_in(os.environ), **entered}.items()
    ]
    providers += [
        {"name": name, "title": name, "host": host_of(each.base_url), "entered": True, "named": True}
        for name, each in settings.providers.items()
    ]
    search = settings.search
    return {
        "providers": providers,
        "kinds": KINDS,
        "faults": dict.fromkeys(filter(None, map(current.lacks, (None, *settings.tiers.values())))),
        "tiers": TiersForm(initial={str(tier): model for tier, model in settings.tiers.items()}),
        "allowed": "\n".join(settings.allowed_models),
        "prices": ModelPrice.objects.order_by("model"),
        "searches": SEARCHES,
        "search": search and {"service": search.provider, "address": search.url, "has_key": bool(search.api_key)},
    }


@change("model")
def add_provider(request: SignedIn) -> str:
    given = cleaned(ProviderForm(request.POST))
    name = given["name"] or given["kind"]
    if name in server_settings().providers or name in stored.load_stored().providers:
        raise Refused(f'There is a provider "{name}" already. Replace its key, remove it, or give this one a name.')
    if given["name"]:
        dialect = "anthropic" if given["kind"] == "anthropic" else "openai"
        with changing_settings() as settings:
            settings["providers"][name] = {"dialect": dialect, "base_url": given["address"], "api_key": given["key"]}
    else:
        stored.store_provider(name, given["address"], given["key"])
    return f"added the provider {name}, at {host_of(given['address'])}"


@change("model")
def replace_key(request: SignedIn) -> str:
    given = cleaned(NewKeyForm(request.POST))
    name = given["name"]
    if row := StoredProvider.objects.filter(name=name).first():
        stored.store_provider(name, row.base_url, given["key"])
    else:
        with changing_settings() as settings:
            _named(settings, name)["api_key"] = given["key"]
    return f"replaced the key of the provider {name}"


@change("model")
def remove_provider(request: SignedIn) -> str:
    name = cleaned(NameForm(request.POST))["name"]
    if not stored.forget_provider(name):
        with changing_settings() as settings:
            _named(settings, name)
            del settings["providers"][name]
    return f"removed the provider {name}"


def _named(settings: dict[str, Any], name: str) -> Any:
    if name not in settings["providers"]:
        raise Refused(f'There is no provider "{name}" any more.')
    return settings["providers"][name]


@change("model")
def set_tiers(request: SignedIn) -> str:
    tiers = {tier: model for tier, model in cleaned(TiersForm(request.POST)).items() if model}
    if faults := [f"{tier.title()}: {lack}" for tier, model in tiers.items() if (lack := catalog().lacks(model))]:
        raise Refused("\n".join(faults))
    with changing_settings() as settings:
        settings["tiers"] = tiers
    listed = ", ".join(f"{model} for {tier}" for tier, model in tiers.items())
    return f"set the tiers to {listed or 'the model in use'}"


@change("model")
def set_allowed(request: SignedIn) -> str:
    entries = cleaned(AllowedForm(request.POST))["models"]
    with changing_settings() as settings:
        settings["allowed_models"] = entries
    return f"allowed only these models: {', '.join(entries)}" if entries else "allowed every model"


@change("model")
def set_price(request: SignedIn) -> str:
    price = ModelPrice(**cleaned(PriceForm(request.POST)))
    stored.store_price(price)
    return priced(price)


def priced(price: ModelPrice) -> str:
    return f"priced {price.model} at ${price.input_usd:f} in and ${price.output_usd:f} out, per million tokens"


@change("model")
def remove_price(request: SignedIn) -> str:
    model = request.POST.get("model", "")
    if "\0" in model or not stored.forget_price(model):
        raise Refused("That price has been removed already.")
    return f"removed the price of {model}"


@change("model")
def set_search(request: SignedIn) -> str:
    given = cleaned(SearchForm(request.POST))
    service, address, key = given["service"], given["address"] or None, given["key"]
    with changing_settings() as settings:
        # A stored key never follows to another service or address.
        if not key and (old := settings["search"]) and (old["provider"], old["url"]) == (service, address):
            key = old["api_key"]
        if service == "searxng" and not address:
            raise Refused("Give the address of your SearXNG.")
        if service not in ("", "searxng") and not key:
            raise Refused(f"Give your key for {SEARCHES[service]}.")
        settings["search"] = {"provider": service, "url": address, "api_key": key} if service else None
    return f"set the search service to {SEARCHES[service]}" if service else "turned web search off"
