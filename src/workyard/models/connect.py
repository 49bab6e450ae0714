"""Sets up each provider's client. An SDK is imported only when its provider is used."""

import httpx2
from pydantic_ai.settings import ModelSettings

from workyard.errors import InvalidInput
from workyard.models.adapter import Adapter
from workyard.models.endpoints import COMPATIBLE, Endpoint
from workyard.proxies import AsyncHttp, client_for
from workyard.values.terms import ModelChoice
from workyard.words import Effort

# A model that thinks unseen, or a local one that reads a long prompt, is silent for minutes.
SILENCE_SECONDS = 600


def connect(choice: ModelChoice, endpoint: Endpoint) -> Adapter:
    try:
        url = httpx2.URL(endpoint.url)
    except httpx2.InvalidURL as error:
        raise InvalidInput(f"The model's address {endpoint.url} cannot be used: {error}.") from None
    http = client_for(AsyncHttp, url, httpx2.Timeout(SILENCE_SECONDS, connect=15))
    return _ADAPTERS[endpoint.provider](choice, endpoint, http)


def _anthropic(choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> Adapter:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=endpoint.key, base_url=endpoint.url, http_client=http, max_retries=0)
    provider = AnthropicProvider(anthropic_client=client)
    settings = _thinking(choice.effort) | ModelSettings(cache=True)
    if choice.fast:
        settings.update(AnthropicModelSettings(anthropic_speed="fast"))
    model = AnthropicModel(endpoint.model, provider=provider, settings=settings)
    return Adapter(choice, endpoint, http, model)


def _openai(choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> Adapter:
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    from workyard.models.openai_client import OpenAIClient

    provider = OpenAIProvider(openai_client=OpenAIClient(endpoint, http))
    settings = _thinking(choice.effort) | _priority(choice)
    settings.update(OpenAIResponsesModelSettings(openai_store=False))
    if settings.get("thinking"):
        # Not by default: OpenAI may refuse summaries to an organization that it has not verified.
        settings["thinking_summary"] = True
    model = OpenAIResponsesModel(endpoint.model, provider=provider, settings=settings)
    return Adapter(choice, endpoint, http, model)


def _google(choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> Adapter:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(
        api_key=endpoint.key,
        base_url=endpoint.url,
        http_client=http,
        retry_options=HttpRetryOptions(attempts=1),
    )
    settings = _thinking(choice.effort) | _priority(choice)
    model = GoogleModel(endpoint.model, provider=provider, settings=settings)
    return Adapter(choice, endpoint, http, model)


def _openrouter(choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> Adapter:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    from workyard.models.openai_client import MergingClient

    provider = OpenRouterProvider(openai_client=MergingClient(endpoint, http))
    settings = _thinking(choice.effort) | ModelSettings(cache=True)
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    model = OpenRouterModel(endpoint.model, provider=provider, profile=profile, settings=settings)
    return Adapter(choice, endpoint, http, model)


def _chat(choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> Adapter:
    from workyard.models.chat import ChatAdapter

    return ChatAdapter(choice, endpoint, http)


def _thinking(effort: Effort | None) -> ModelSettings:
    if effort is None:
        return ModelSettings()
    return ModelSettings(thinking=False if effort == "off" else effort)


def _priority(choice: ModelChoice) -> ModelSettings:
    return ModelSettings(service_tier="priority") if choice.fast else ModelSettings()


_ADAPTERS = {
    "anthropic": _anthropic,
    "openai": _openai,
    "google": _google,
    "openrouter": _openrouter,
    "ollama": _chat,
    COMPATIBLE: _chat,
}
