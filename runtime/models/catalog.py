"""The models of one installation, by the names that agent files use."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal

from runtime.events import EndTurn
from runtime.models.allowed import Allowed, Destination
from runtime.models.model import Model
from runtime.models.prices import FREE, listed_price, price_per_million
from runtime.models.provider import DEFAULT_URLS, Dialect, Provider

LOCAL = "local"
USUAL_WINDOW = 128_000
DIALECTS: tuple[Dialect, ...] = ("anthropic", "openai")
SUGGESTED = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-5.4"}
BARE_IDS = {"anthropic": re.compile(r"claude-"), "openai": re.compile(r"gpt-|chatgpt-|o\d")}


@dataclass
class Catalog:
    providers: dict[str, Provider]
    default: str | None
    prices: Mapping[str, tuple[Decimal, Decimal]] = field(default_factory=dict)
    """Dollars for a million input and output tokens, by model id. They win over listed prices."""
    small_default: bool = False
    """Whether the default model is too small to write an agent file unaided."""
    allowed: Allowed = list
    _found: dict[str, tuple[date, Model]] = field(default_factory=dict, init=False)

    async def model(self, name: str | None) -> Model:
        """Like `find`, without holding up the event loop."""
        return self._known(name) or await asyncio.to_thread(self.find, name)

    def find(self, name: str | None) -> Model:
        """The named model, or the installation's. Ends the turn when it has no provider or no price."""
        if model := self._known(name):
            return model
        provider_name, model_id = self.split(name)
        provider = self.providers[provider_name]
        if model_id in self.prices:
            price = price_per_million(*self.prices[model_id], provider.dialect)
        elif listed := FREE if provider.free else listed_price(model_id, provider.base_url):
            price = listed
        else:
            advice = "An admin can set one on the Models page, under Prices."
            raise EndTurn("failed", f'The model "{model_id}" has no known price, so it is not called. {advice}')
        # Not through `self`: a cycle that the server has set aside from collection is never freed.
        allowed = self.allowed
        model = Model(
            LOCAL if provider_name == LOCAL else model_id,
            model_id,
            provider,
            price,
            provider.window or price.window or USUAL_WINDOW,
            lambda: Destination(provider_name, model_id).refusal(allowed()),
        )
        self._found[name or ""] = _today(), model
        return model

    def split(self, name: str | None) -> tuple[str, str]:
        """The provider and the id that a name stands for."""
        name = name or self.default
        if name is None:
            advice = "Choose one on the Models page, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or GREENROOM_MODEL=local."
            raise EndTurn("failed", f"No model is set up. {advice}")
        provider, model_id = self.provider_and_id(name)
        if provider not in self.providers:
            advice = "An admin can add it on the Models page, or you can leave the model out."
            raise EndTurn(
                "failed", f'The model "{name}" needs the provider "{provider}", which is not set up. {advice}'
            )
        return provider, model_id

    def provider_and_id(self, name: str) -> tuple[str, str]:
        """Whether or not that provider is set up."""
        return known_provider(name) or ("openai" if "openai" in self.providers else "anthropic", name)

    def lacks(self, name: str | None) -> str | None:
        """Why this model cannot be called here, if it cannot."""
        try:
            model = self.find(name)
        except EndTurn as end:
            return end.reason
        return model.refusal() or model.provider.lacks()

    def refusal(self, name: str | None) -> str | None:
        """Why this model is not allowed, if it has a provider and is not."""
        try:
            return Destination(*self.split(name)).refusal(self.allowed())
        except EndTurn:
            return None

    async def close(self) -> None:
        for provider in self.providers.values():
            await provider.close()

    def _known(self, name: str | None) -> Model | None:
        # Listed prices can change on a given date.
        day, model = self._found.get(name or "", (None, None))
        return model if day == _today() else None


def providers_in(environ: Mapping[str, str]) -> dict[str, Provider]:
    providers = {}
    for dialect in DIALECTS:
        key, url = environ.get(f"{dialect.upper()}_API_KEY", ""), environ.get(f"{dialect.upper()}_BASE_URL", "")
        if key or url:
            providers[str(dialect)] = Provider(dialect, url or DEFAULT_URLS[dialect], key.strip())
    return providers


def known_provider(name: str) -> tuple[str, str] | None:
    """The provider and the id, where they are the same in every installation."""
    provider, _, model_id = name.partition("/")
    if name == LOCAL:
        return LOCAL, LOCAL
    if provider in (*DIALECTS, "ollama"):
        return provider, model_id
    return next(((maker, name) for maker, pattern in BARE_IDS.items() if pattern.match(name)), None)


def maker_of(name: str) -> tuple[Dialect, str]:
    """The dialect and the id of a model that is called with a key of the agent's own."""
    for dialect in DIALECTS:
        if name.startswith(f"{dialect}/"):
            return dialect, name.partition("/")[2]
    return "anthropic" if BARE_IDS["anthropic"].match(name) else "openai", name


def suggested_model(providers: Mapping[str, Provider]) -> str | None:
    return next((f"{name}/{model_id}" for name, model_id in SUGGESTED.items() if name in providers), None)


def _today() -> date:
    return datetime.now(UTC).date()
