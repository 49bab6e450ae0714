"""Prices and context sizes, from the catalog that ships inside `genai-prices`."""

from dataclasses import dataclass

from genai_prices import calc_price
from genai_prices.data_snapshot import get_snapshot
from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage

from workyard.models.endpoints import COMPATIBLE, Endpoint
from workyard.values import Usage


@dataclass(frozen=True)
class Listing:
    provider: str
    model: str
    context_window: int | None
    priced: bool


def find_listing(endpoint: Endpoint) -> Listing | None:
    """A name alone is not enough: someone's own server can call its model anything."""
    provider_id, url = (None, endpoint.url) if endpoint.provider == COMPATIBLE else (endpoint.provider, None)
    try:
        provider, model = get_snapshot().find_provider_model(endpoint.model, None, provider_id, url)
    except LookupError:
        return None
    # The catalog has the same empty entry for a free model as for one whose price nobody knows.
    sample = calc_price(
        RequestUsage(input_tokens=1, output_tokens=1), endpoint.model, provider_id=provider.id
    )
    return Listing(provider.id, endpoint.model, model.context_window, priced=sample.total_price > 0)


def usage_of(response: ModelResponse, name: str, listing: Listing | None) -> Usage:
    used = response.usage
    usd = None
    if listing and listing.priced and used.input_tokens:  # a server that reports no usage is not free
        usd = float(calc_price(used, listing.model, provider_id=listing.provider).total_price)
    return Usage(
        model=name,
        input_tokens=used.input_tokens,
        output_tokens=used.output_tokens,
        cache_read_tokens=used.cache_read_tokens,
        cache_write_tokens=used.cache_write_tokens,
        estimated_usd=usd,
    )
