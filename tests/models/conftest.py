from contextlib import AsyncExitStack

import pytest

from tests.models.exchange import DIALECTS, Exchange
from tests.support.scripted import ScriptedModel


@pytest.fixture
async def serve():
    """Starts a scripted server and opens a model on it."""
    async with AsyncExitStack() as stack:

        def start(provider, *replies, window=None, **choice):
            exchange = Exchange(
                provider, stack.enter_context(ScriptedModel(*replies, window=window)), **choice
            )
            stack.push_async_callback(exchange.model.close)
            return exchange

        yield start


@pytest.fixture(params=DIALECTS)
def provider(request):
    return request.param
