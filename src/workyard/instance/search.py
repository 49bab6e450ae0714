"""The platform's web search service, which gives agents `web_search`. Its key is never returned."""

from pydantic import Field
from sqlalchemy import Connection, delete, insert, select

from workyard.errors import InvalidInput, NotFound
from workyard.events import ConversationStarted
from workyard.instance.accounts import MAX_URL_CHARS, tidy_key
from workyard.instance.tables import platform
from workyard.instance.vault import seal, unseal
from workyard.models.endpoints import is_http
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.roles import runs_platform
from workyard.tools.searchers import LABELS, Searcher, SearchKind, search
from workyard.tools.tool import Package
from workyard.tools.web_search import may_search, web_search
from workyard.values import Value

_ROW = "search"
"""Its name in the table of platform settings."""
_TEST_QUERY = "open source"


class SearchProvider(Value):
    kind: SearchKind
    label: str
    url: str | None
    """Null for the service's usual address."""


class WebSearch(Value):
    provider: SearchProvider | None


class NewSearchProvider(Body):
    kind: SearchKind
    url: str | None = None
    """SearXNG needs one. For the others it names a gateway."""
    key: str | None = Field(default=None, repr=False)


class WebSearchCheck(Value):
    results: int


class _Stored(SearchProvider):
    sealed_key: str | None


@operation("GET", "/web-search")
async def get_web_search(services: Services, caller: Caller) -> WebSearch:
    def read(db: Connection) -> WebSearch:
        _check_in_charge(db, caller)
        return _shown(_stored(db))

    return await services.database.read(read)


@operation("PUT", "/web-search")
async def set_web_search(services: Services, caller: Caller, body: NewSearchProvider) -> WebSearch:
    """It makes one search first, so a mistyped key never replaces one that works."""
    await services.database.read(lambda db: _check_in_charge(db, caller))
    await search(searcher := _entered(body), _TEST_QUERY)

    def keep(db: Connection) -> WebSearch:
        _check_in_charge(db, caller)
        sealed = searcher.key and seal(services.settings.state, searcher.key)
        stored = _Stored(kind=searcher.kind, label=LABELS[searcher.kind], url=searcher.url, sealed_key=sealed)
        db.execute(delete(platform).filter_by(name=_ROW))
        db.execute(insert(platform).values(name=_ROW, value=stored.model_dump()))
        record(db, caller, None, "web_search.set", _in_words(stored))
        return _shown(stored)

    kept = await services.database.write(keep)
    services.hub.changed("platform")
    return kept


@operation("POST", "/web-search/check")
async def check_web_search(services: Services, caller: Caller) -> WebSearchCheck:
    """It makes one search, which a paid service counts."""
    await services.database.read(lambda db: _check_in_charge(db, caller))
    if (searcher := await _searcher(services)) is None:
        raise InvalidInput("Web search is not set up.")
    return WebSearchCheck(results=len(await search(searcher, _TEST_QUERY)))


@operation("DELETE", "/web-search")
async def delete_web_search(services: Services, caller: Caller) -> None:
    def remove(db: Connection) -> None:
        _check_in_charge(db, caller)
        if stored := _stored(db):
            db.execute(delete(platform).filter_by(name=_ROW))
            record(db, caller, None, "web_search.removed", _in_words(stored))

    await services.database.write(remove)
    services.hub.changed("platform")


def search_tools(services: Services) -> Package:
    tool = web_search(lambda: _searcher(services))

    async def offered(start: ConversationStarted) -> list[str]:
        stored = await services.database.read(_stored)
        return [tool.name] if stored and may_search(start) else []

    return Package("web", (tool,), offered)


def _check_in_charge(db: Connection, caller: Caller) -> None:
    if not runs_platform(db, caller):
        raise NotFound("Only those who run the platform can see or change its web search.")


def _entered(new: NewSearchProvider) -> Searcher:
    key, url = tidy_key(new.key), (new.url or "").strip().rstrip("/").removesuffix("/search")
    if new.kind != "searxng" and not key:
        raise InvalidInput(f"{LABELS[new.kind]} needs an API key.")
    if new.kind == "searxng" and key:
        raise InvalidInput("SearXNG takes no API key.")
    # The URL is stored and shown, so one that may hold a secret is neither accepted nor repeated.
    fit = len(url) <= MAX_URL_CHARS and is_http(url) and not any(mark in url for mark in "@?#")
    if (url or new.kind == "searxng") and not fit:
        raise InvalidInput("Give a URL such as http://localhost:8888, with no password and no query.")
    return Searcher(new.kind, url or None, key)


def _stored(db: Connection) -> _Stored | None:
    value = db.scalar(select(platform.c.value).filter_by(name=_ROW))
    return _Stored.model_validate(value) if value else None


async def _searcher(services: Services) -> Searcher | None:
    def read(db: Connection) -> Searcher | None:
        if (stored := _stored(db)) is None:
            return None
        key = stored.sealed_key and unseal(services.settings.state, stored.sealed_key)
        return Searcher(stored.kind, stored.url, key)

    return await services.database.read(read)


def _shown(stored: _Stored | None) -> WebSearch:
    return WebSearch(provider=stored and SearchProvider(kind=stored.kind, label=stored.label, url=stored.url))


def _in_words(stored: _Stored) -> str:
    return f"{stored.label} at {stored.url}" if stored.url else stored.label
