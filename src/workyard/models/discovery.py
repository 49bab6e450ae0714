"""Asks a provider which models it has. It costs no tokens, so it is also the test of a connection."""

import asyncio
import re

import httpx2
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from workyard.errors import InvalidInput
from workyard.models.endpoints import Endpoint
from workyard.proxies import AsyncHttp, client_for

TIMEOUT_SECONDS = 20
MAX_REPLY_BYTES = 10_000_000
MAX_MODELS = 1_000
"""Also the largest page that Anthropic and Google give."""

_LONGEST_QUOTE = 300
# OpenAI's list does not say what a model is for.
_NOT_FOR_CHAT = re.compile(
    r"embedding|moderation|tts|whisper|transcribe|audio|realtime|image|dall-e|sora|babbage|davinci"
)


class Offered(BaseModel):
    """An entry of a list, under the names that the different providers give its parts."""

    id: str = Field(validation_alias=AliasChoices("id", "name"))
    label: str | None = Field(None, validation_alias=AliasChoices("display_name", "displayName", "name"))
    context_window: int | None = Field(
        None,
        validation_alias=AliasChoices(
            "max_input_tokens", "inputTokenLimit", "context_length", "max_model_len"
        ),
    )
    methods: list[str] | None = Field(None, validation_alias="supportedGenerationMethods")


class _List(BaseModel):
    data: list[Offered] | None = Field(validation_alias=AliasChoices("data", "models"))


_ANSWER: TypeAdapter[_List | list[Offered]] = TypeAdapter(_List | list[Offered])  # Together's list is bare


async def offered_models(endpoint: Endpoint) -> list[Offered]:
    """Those that can hold a conversation. A failure is `InvalidInput`, and says what to check."""
    try:
        http = client_for(AsyncHttp, endpoint.url, timeout=None, headers=_headers(endpoint))
        async with asyncio.timeout(TIMEOUT_SECONDS), http:
            if endpoint.provider == "openrouter":  # its list is public, so only this tries the key
                await _get(http, endpoint, "/key")
            found = _ANSWER.validate_json(await _get(http, endpoint, _path(endpoint)))
    except TimeoutError:
        raise InvalidInput(f"{endpoint.url} did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise InvalidInput(
            f"Cannot reach {endpoint.url}. Check the address, and that the server is running. "
            f"({_quote(str(error) or type(error).__name__, endpoint)})"
        ) from None
    except ValidationError:
        raise InvalidInput(_no_list(endpoint)) from None
    return [
        model.model_copy(update={"id": model.id.removeprefix("models/")}) if model.methods else model
        for model in (found if isinstance(found, list) else found.data or [])
        if _converses(model, endpoint)
    ][:MAX_MODELS]


def _path(endpoint: Endpoint) -> str:
    paths = {"anthropic": f"/v1/models?limit={MAX_MODELS}", "google": f"/v1beta/models?pageSize={MAX_MODELS}"}
    return paths.get(endpoint.provider, "/models")


def _headers(endpoint: Endpoint) -> dict[str, str]:
    if endpoint.key is None:
        return {}
    if endpoint.provider == "anthropic":
        return {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
    if endpoint.provider == "google":
        return {"x-goog-api-key": endpoint.key}
    return {"Authorization": f"Bearer {endpoint.key}"}


def _converses(model: Offered, endpoint: Endpoint) -> bool:
    if endpoint.provider == "google":
        return "generateContent" in (model.methods or ())
    return not (endpoint.provider == "openai" and _NOT_FOR_CHAT.search(model.id))


async def _get(http: httpx2.AsyncClient, endpoint: Endpoint, path: str) -> bytes:
    """No redirect is followed, since the key would go along."""
    body = bytearray()
    async with http.stream("GET", endpoint.url + path) as response:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise InvalidInput(
                    f"{endpoint.url} sent over {MAX_REPLY_BYTES // 10**6} MB, which is no list."
                )
    if response.is_success:
        return bytes(body)
    said = _quote(_message_in(bytes(body)), endpoint)
    status = f"HTTP {response.status_code}: {said}".removesuffix(": ")
    raise InvalidInput(f"{_diagnose(response, bytes(body), endpoint)} ({status})")


def _diagnose(response: httpx2.Response, body: bytes, endpoint: Endpoint) -> str:
    if response.status_code in (401, 403) or b"API_KEY_INVALID" in body:  # Google's comes as a 400
        return f"{endpoint.url} refused the key." if endpoint.key else f"{endpoint.url} wants an API key."
    if response.has_redirect_location:
        elsewhere = _quote(response.headers["Location"], endpoint)
        return f"{endpoint.url} redirects to {elsewhere}. Give the server's own address."
    if response.status_code == 404:
        return _no_list(endpoint)
    return f"{endpoint.url} could not list its models."


def _no_list(endpoint: Endpoint) -> str:
    return f"{endpoint.url} has no list of models. Check the address, which usually ends in /v1."


class _Fault(BaseModel):
    message: str


class _Envelope(BaseModel):
    error: _Fault | str


def _message_in(body: bytes) -> str:
    try:
        error = _Envelope.model_validate_json(body).error
    except ValidationError:
        return ""
    return error if isinstance(error, str) else error.message


def _quote(said: str, endpoint: Endpoint) -> str:
    if endpoint.key:
        said = said.replace(endpoint.key, "[the key]")
    return " ".join(said.split())[:_LONGEST_QUOTE]
