"""What calls cost: the user's own price, or else the list bundled with genai-prices. Nothing is fetched.

A listed price is that for the date, hour and prompt length of the call. A batch costs half, except that
Gemini's cached tokens keep their ordinary price.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from animask.models.model import Usage
from animask.models.providers.table import BatchDiscount, provider_of
from animask.models.spec import ModelSpec, Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_FREE = ("local", "mock", "ollama")
_LISTED_AS = {
    "openai": "openai",
    "anthropic": "anthropic",
    "google": "google",
    "deepseek": "deepseek",
    "moonshot": "moonshotai",
    "openrouter": "openrouter",
}
_LONGEST_CALL = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Tariff:
    """One model's prices. Listed ones may depend on the length of the prompt, the date and the hour."""

    source: "Price | ModelInfo"
    discount: BatchDiscount | None = None

    def price(self, prompt: int = 0, at: datetime | None = None) -> Price:
        """The rates of one call with this many prompt tokens. Use it to price the sum of many calls."""
        full = self._full_price(prompt, at)
        if self.discount is None:
            return full
        share = self.discount.share
        return Price(
            input=full.input * share,
            output=full.output * share,
            cached=None if full.cached is None else full.cached * self.discount.cached_share,
            cache_written=None if full.cache_written is None else full.cache_written * share,
        )

    def _full_price(self, prompt: int, at: datetime | None) -> Price:
        if isinstance(self.source, Price):
            return self.source
        listed = self.source.get_prices(at or datetime.now(UTC))
        return Price(
            input=_rate(listed.input_mtok, prompt) or 0.0,
            output=_rate(listed.output_mtok, prompt) or 0.0,
            cached=_rate(listed.cache_read_mtok, prompt),
            cache_written=_rate(listed.cache_write_mtok, prompt),
        )

    def cost(self, usage: Usage, at: datetime | None = None) -> float:
        """US dollars for one call."""
        return cost_at(self.price(usage.prompt, at), usage)

    def worst(self, prompt: int, completion: int) -> float:
        """The most that a call of this size, sent now, can cost."""
        now = datetime.now(UTC)
        prices = (self.price(prompt, now), self.price(prompt, now + _LONGEST_CALL))
        dearest = max(max(price.input, price.cached or 0, price.cache_written or 0) for price in prices)
        return (prompt * dearest + completion * max(price.output for price in prices)) / 1e6

    @property
    def free(self) -> bool:
        return self.worst(1, 1) == 0


def cost_at(price: Price, usage: Usage) -> float:
    """US dollars for these tokens at these rates."""
    fresh = max(0, usage.prompt - usage.cached - usage.cache_written)
    return (
        fresh * price.input
        + usage.cached * (price.input if price.cached is None else price.cached)
        + usage.cache_written * (price.input if price.cache_written is None else price.cache_written)
        + usage.completion * price.output
    ) / 1e6


def tariff_of(spec: ModelSpec) -> Tariff | None:
    """None when the price is unknown."""
    if spec.price:
        return Tariff(spec.price)
    # Ollama passes its "cloud" models on to a paid service.
    if spec.provider in _FREE and not (spec.provider == "ollama" and spec.model.endswith("cloud")):
        return Tariff(Price(input=0, output=0))
    listed = listing(spec.provider, spec.model)
    if listed is None:
        return None
    tariff = Tariff(listed)
    # An entry with no token prices is a gap in the list, unless the name itself says that the model is free.
    return None if tariff.free and not spec.model.endswith(":free") else tariff


def batch_tariff_of(spec: ModelSpec) -> Tariff | None:
    """Of a call in a batch. The ordinary one for a model that has no batch API."""
    tariff, provider = tariff_of(spec), provider_of(spec)
    return Tariff(tariff.source, provider.batch) if tariff and provider else tariff


@cache
def listing(provider: str, model: str) -> "ModelInfo | None":
    """The list's entry for a model at this provider."""
    if provider not in _LISTED_AS:
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model, None, _LISTED_AS[provider], None)[1]
    except LookupError:
        return None


def _rate(listed: Any, prompt: int) -> float | None:
    if listed is None:
        return None
    if not hasattr(listed, "tiers"):
        return float(listed)
    return float(next((tier.price for tier in reversed(listed.tiers) if prompt > tier.start), listed.base))
