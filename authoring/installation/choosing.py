"""The choice of the installation's model: the first thing that an admin does."""

import os
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from authoring import home
from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.agents.models import Agent
from authoring.audit.trail import record
from authoring.installation import download, model_settings
from authoring.installation.catalog import allowed_models, catalog, choose, load_stored, provider_named, store_price
from authoring.installation.environment import local_source
from authoring.installation.forms import KeyForm, OllamaForm
from authoring.installation.models import ModelChoice, ModelPrice, StoredProvider, StoredSettings
from authoring.installation.trial import fault_of, ollama_models
from runtime.models.catalog import SUGGESTED, Catalog, providers_in
from runtime.models.local.install import missing_packages, model_file
from runtime.models.provider import DEFAULT_URLS, Provider


@admins_only
def model_page(request: SignedIn) -> HttpResponse:
    return _page(request)


@admins_only
@require_POST
def use_environment(request: SignedIn) -> HttpResponse:
    name, model = request.POST.get("provider", ""), request.POST.get("model", "").strip()
    provider = providers_in(os.environ).get(name)
    if error := _test(request, name, model, provider) if provider else "That key is not in the environment.":
        return _page(request, section="environment", error=error)
    choose(f"{name}/{model}")
    return redirect(_chosen(request, f"{name}/{model}"))


@admins_only
@require_POST
def use_key(request: SignedIn) -> HttpResponse:
    form = KeyForm(request.POST)
    if form.is_valid():
        name, model = form.cleaned_data["provider"], form.cleaned_data["model"]
        provider = provider_named(name, form.cleaned_data["base_url"] or DEFAULT_URLS[name], form.cleaned_data["key"])
        price = form.price()
        if error := _test(request, name, model, provider, price):
            form.add_error(None, error)
        else:
            if price:
                store_price(price)
                record(request.user.id, "settings", model_settings.priced(price))
            choose(f"{name}/{model}", provider)
            return HttpResponseClientRedirect(_chosen(request, f"{name}/{model}"))
    # Only the errors are swapped in, so the key stays in its field and never comes back from the server.
    return render(request, "form_errors.html", {"form": form})


@admins_only
@require_POST
def use_ollama(request: SignedIn) -> HttpResponse:
    form = OllamaForm(request.POST)
    address = form.cleaned_data["address"].rstrip("/") if form.is_valid() else ""
    models = ollama_models(address) if address else []
    if (model := form.cleaned_data.get("model")) in models:
        choose(f"ollama/{model}", provider_named("ollama", f"{address}/v1", ""), form.cleaned_data["guided"])
        return redirect(_chosen(request, f"ollama/{model}"))
    error = None if models else "No Ollama with a model answers there. Start it, and run: ollama pull NAME"
    return _page(request, section="ollama", error=error, ollama_address=form.data.get("address"), ollama_models=models)


@admins_only
def use_local(request: SignedIn) -> HttpResponse:
    """A POST starts the download, and the fragment that it returns polls until the end."""
    if request.method == "POST":
        download.start(request.POST.get("source", "").strip() or local_source(load_stored()))
        record(request.user.id, "settings", "chose the built-in model as the installation's model")
    shown = _local()
    if (job := shown["download"]).subject and not job.progress and not job.error:
        return HttpResponseClientRedirect(reverse("home"))
    return render(request, "installation/local.html", shown)


def _test(request: SignedIn, name: str, model: str, provider: Provider, price: ModelPrice | None = None) -> str | None:
    prices = {model: (price.input_usd, price.output_usd)} if price else catalog().prices
    trial = Catalog({name: provider}, f"{name}/{model}", prices, allowed=allowed_models)
    return trial.refusal(None) or async_to_sync(fault_of)(trial, request.user.id)


def _local() -> dict[str, Any]:
    job = download.latest()
    source = job.subject if job.progress or job.error else local_source(load_stored())
    path = model_file(source, home.models())
    return {
        "download": job,
        "source": source,
        "downloaded": path.is_file(),
        "interrupted": path.with_suffix(".download").exists(),
        "missing_packages": missing_packages(),
    }


def _chosen(request: SignedIn, model: str) -> str:
    """Where to go next."""
    record(request.user.id, "settings", f"chose {model} as the installation's model")
    if "stay" not in request.POST:
        return reverse("home")
    messages.success(request, f"{model} is now in use.")
    return reverse("model")


def _page(request: SignedIn, **context: Any) -> HttpResponse:
    current = catalog()
    page = {
        "current": None if current.lacks(None) else current.default,
        "fixed": os.environ.get("GREENROOM_MODEL"),
        "in_environment": {name: SUGGESTED[name] for name in providers_in(os.environ)},
        "suggested": SUGGESTED,
        "ollama_address": "http://127.0.0.1:11434",
    }
    page |= _local() | context
    if "all" not in request.GET and "stay" not in request.POST and _is_first_run():
        return render(request, "installation/first_model.html", page | {"first_run": True})
    return render(request, "installation/models.html", page | model_settings.shown())


def _is_first_run() -> bool:
    traces = (ModelChoice, StoredProvider, StoredSettings, ModelPrice, Agent)
    return not os.environ.get("GREENROOM_MODEL") and not any(model._default_manager.exists() for model in traces)
