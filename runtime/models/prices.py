"""What a model's tokens cost. An unknown model has no price, and is never free."""

import contextlib
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from runtime.models.calls import Tokens
from runtime.money import from_usd

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice


@dataclass(frozen=True)
class Price:
    rates: "ModelPrice | None"
    """None for a model that is known to cost nothing."""
    window: int | None = None
    """The price list also knows how many tokens a model holds."""

    def cost(self, tokens: Tokens) -> int:
        if self.rates is None:
            return 0
        from genai_prices import Usage

        usage = Usage(
            input_tokens=max(tokens.input, tokens.cache_read + tokens.cache_write),
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        return from_usd(self.rates.calc_price(usage)["total_price"])

    def worst_case(self, input_tokens: int, output_tokens: int) -> int:
        return self.cost(Tokens(input_tokens, output_tokens, cache_write=input_tokens * self._caching_costs_more))

    @cached_property
    def _caching_costs_more(self) -> bool:
        return self.cost(Tokens(1000, cache_write=1000)) > self.cost(Tokens(1000))

    @cached_property
    def description(self) -> str:
        return str(self.rates) if self.rates else "free"


FREE = Price(None)


def price_per_million(input_usd: Decimal, output_usd: Decimal, dialect: str) -> Price:
    from genai_prices.types import ModelPrice

    # Anthropic's cache costs fixed shares of the input price. Elsewhere, cached tokens are counted at the full price.
    cache = {"cache_write_mtok": input_usd * 5 / 4, "cache_read_mtok": input_usd / 10} if dialect == "anthropic" else {}
    return Price(ModelPrice(input_mtok=input_usd, output_mtok=output_usd, **cache))


def listed_price(model_id: str, base_url: str) -> Price | None:
    """The price at that provider, or else at the model's maker, whom a gateway usually stands in front of."""
    from genai_prices import Usage, calc_price  # Loads a large table.

    for url in (base_url, None):
        with contextlib.suppress(LookupError):
            listed = calc_price(
                Usage(), model_id if url else model_id.removeprefix("databricks-"), provider_api_url=url
            )
            return Price(listed.model_price, listed.model.context_window)
    return None
