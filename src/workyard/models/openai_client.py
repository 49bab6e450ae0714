"""The OpenAI SDK's client, told everything by an endpoint and nothing by this process's environment."""

import httpx2
from openai import AsyncOpenAI

from workyard.models.endpoints import Endpoint
from workyard.models.merging import MergingDecoder

_NO_KEY = "none"  # the SDK insists on one


class OpenAIClient(AsyncOpenAI):
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        super().__init__(
            api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0
        )
        # The SDK fills these from OPENAI_* variables, and would send them to any server.
        self.organization = self.project = None
        self._custom_headers = endpoint.headers


class MergingClient(OpenAIClient):
    """For chat completions, which come a token at a time."""

    def _make_sse_decoder(self) -> MergingDecoder:
        return MergingDecoder()
