"""Asking a web search service: SearXNG, Brave Search or Tavily."""

import asyncio
import html
from dataclasses import dataclass, field
from typing import Literal

import httpx2
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from workyard.errors import InvalidInput
from workyard.proxies import AsyncHttp, client_for

SearchKind = Literal["searxng", "brave", "tavily"]

LABELS: dict[SearchKind, str] = {"searxng": "SearXNG", "brave": "Brave Search", "tavily": "Tavily"}
TIMEOUT_S = 20
MAX_REPLY_BYTES = 2_000_000
MAX_RESULTS = 10
MAX_TITLE_CHARS = 200
MAX_SNIPPET_CHARS = 600
MAX_URL_CHARS = 2_000

_USUAL_URLS = {"brave": "https://api.search.brave.com", "tavily": "https://api.tavily.com"}
_OUT_OF_QUOTA = (402, 429, 432, 433)  # the last two are Tavily's own
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Searcher:
    kind: SearchKind
    url: str | None
    """`None` stands for the service's usual address."""
    key: str | None = field(repr=False)


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str


class _Result(BaseModel):
    title: str | None = None
    url: str | None = None
    snippet: str | None = Field(None, validation_alias=AliasChoices("content", "description"))


class _Answer(BaseModel):
    results: list[_Result] | None = Field(
        None, validation_alias=AliasChoices("results", AliasPath("web", "results"))
    )
    type: str | None = None
    """Brave's is `search`. It leaves `web` out when it finds nothing."""
    unresponsive_engines: list[list[str]] = []
    """SearXNG's: each engine's name, and what went wrong."""


class _Fault(BaseModel):
    said: str = Field(
        validation_alias=AliasChoices(AliasPath("detail", "error"), AliasPath("error", "detail"), "error")
    )


async def search(searcher: Searcher, query: str) -> list[Hit]:
    """A failure is `InvalidInput`, and says what to check."""
    label = LABELS[searcher.kind]
    try:
        response, body = await _send(searcher, _request(searcher, query))
    except TimeoutError:
        raise InvalidInput(f"{label} did not answer within {TIMEOUT_S} seconds.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise InvalidInput(f"Cannot reach {label}. ({_quote(str(error) or repr(error), searcher)})") from None
    if not response.is_success:
        status = f"HTTP {response.status_code}: {_quote(_said_in(body), searcher)}".removesuffix(": ")
        raise InvalidInput(f"{label} {_diagnose(searcher, response, body)} ({status})")
    try:
        answer = _Answer.model_validate_json(body)
    except ValidationError:
        answer = _Answer()
    if answer.results is None and answer.type != "search":
        raise InvalidInput(f"What {label} sent is no list of results. Check its address.")
    if not answer.results and answer.unresponsive_engines:
        failed = "; ".join(": ".join(engine) for engine in answer.unresponsive_engines)
        raise InvalidInput(f"{label} found nothing, and its engines failed. ({_quote(failed, searcher)})")
    hits = [
        Hit(_plain(found.title, MAX_TITLE_CHARS), found.url, _plain(found.snippet, MAX_SNIPPET_CHARS))
        for found in answer.results or []
        if found.url and len(found.url) <= MAX_URL_CHARS and found.url.isprintable()
    ]
    return hits[:MAX_RESULTS]


def _request(searcher: Searcher, query: str) -> httpx2.Request:
    url, key = searcher.url or _USUAL_URLS[searcher.kind], searcher.key or ""
    headers = {"Accept": "application/json", "User-Agent": "Workyard"}
    match searcher.kind:
        case "searxng":
            params = {"q": query, "format": "json"}
            return httpx2.Request("GET", f"{url}/search", params=params, headers=headers)
        case "brave":
            params = {"q": query, "count": str(MAX_RESULTS), "text_decorations": "false"}
            headers["X-Subscription-Token"] = key
            return httpx2.Request("GET", f"{url}/res/v1/web/search", params=params, headers=headers)
        case "tavily":
            headers["Authorization"] = f"Bearer {key}"
            body = {"query": query, "max_results": MAX_RESULTS}
            return httpx2.Request("POST", f"{url}/search", json=body, headers=headers)


async def _send(searcher: Searcher, request: httpx2.Request) -> tuple[httpx2.Response, bytes]:
    """No redirect is followed, since the key would go along."""
    http = client_for(AsyncHttp, request.url, timeout=None)
    async with asyncio.timeout(TIMEOUT_S), http:
        response, body = await http.send(request, stream=True), bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise InvalidInput(f"{LABELS[searcher.kind]} sent over {MAX_REPLY_BYTES // 10**6} MB.")
        return response, bytes(body)


def _diagnose(searcher: Searcher, response: httpx2.Response, body: bytes) -> str:
    status = response.status_code
    if searcher.kind == "searxng" and status == 403:
        return "does not answer in JSON. Add json to search.formats in its settings.yml."
    if searcher.key and (status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in body):  # Brave's is a 422
        return "refused the key."
    if status in _OUT_OF_QUOTA:
        return "is limiting searches, or the account's quota is spent."
    if response.has_redirect_location:
        return f"redirects to {_quote(response.headers['Location'], searcher)}. Give its own address."
    return "has no search at this address." if status == 404 else "could not search."


def _said_in(body: bytes) -> str:
    try:
        return _Fault.model_validate_json(body).said
    except ValidationError:
        return ""


def _quote(said: str, searcher: Searcher) -> str:
    return _plain(said.replace(searcher.key, "[the key]") if searcher.key else said, _LONGEST_QUOTE)


def _plain(text: str | None, limit: int) -> str:
    """On one line, so that a page cannot pass its words off as another result."""
    line = " ".join(html.unescape(text or "").split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
