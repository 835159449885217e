"""Which models a vendor's harness can speak to."""

from runtime.harnesses.names import canonical
from runtime.harnesses.vendor import Vendor
from runtime.harnesses.vendors import VENDORS
from runtime.models.catalog import LOCAL, known_provider, maker_of
from runtime.spec.executor import Executor

CHAT_ONLY = (LOCAL, "ollama")
"""Providers of OpenAI's dialect that do not have its Responses API."""
APIS = {"messages": "Anthropic's API", "chat": "OpenAI's Chat Completions API", "responses": "OpenAI's Responses API"}


def vendor_of(harness: str) -> Vendor | None:
    return VENDORS.get(canonical(harness))


def apis_of(vendor: Vendor) -> str:
    return " or ".join(APIS[wire] for wire in vendor.wires.values())


def speaks_to(vendor: Vendor, provider: str) -> bool:
    return vendor.wires.get("openai") == "chat" if provider in CHAT_ONLY else provider in vendor.wires


def written_provider(executor: Executor) -> str | None:
    """The provider of the named model, where that is the same in every installation."""
    name = executor.model
    if name is None:
        return None
    if executor.auth:
        return maker_of(name)[0] if executor.auth.type == "api_key" else None
    return known[0] if (known := known_provider(name)) else None


def misfit(executor: Executor, provider: str | None) -> str | None:
    """Why the harness cannot speak to the named model of this provider, if it cannot."""
    vendor = vendor_of(executor.harness)
    if vendor is None or provider is None or speaks_to(vendor, provider):
        return None
    return (
        f'The harness "{executor.harness}" cannot speak to the model "{executor.model}": it needs {apis_of(vendor)}. '
        f"Leave the model out, name one such as {vendor.default_model}, or choose another harness."
    )


def written_misfit(executor: Executor) -> str | None:
    return misfit(executor, written_provider(executor))
