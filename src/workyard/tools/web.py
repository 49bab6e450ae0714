"""Fetching a page, under the same network rule as a command."""

import asyncio

import httpx2

from workyard.computer.network import Refused, resolve
from workyard.computer.requesting import PORTS, endpoint, request
from workyard.errors import InvalidInput, WorkyardError
from workyard.policy.effects import Reaches
from workyard.tools.tool import Action, Arguments, Result, Scene, clip, tool
from workyard.values.subjects import HostSubject
from workyard.words import counted

MAX_BYTES = 3_000_000
MAX_CHARS = 50_000
MAX_REDIRECTS = 5
TIMEOUT_S = 30

_HEADERS = {
    "User-Agent": "Workyard",
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.5",
}


class FetchArguments(Arguments):
    url: str


@tool(
    "web_fetch",
    FetchArguments,
    f"Get a web page as Markdown or text, up to {MAX_CHARS:,} characters.",
    permissions=("external_tools",),
    reads_only=True,
)
async def web_fetch(given: FetchArguments, scene: Scene) -> Action:
    first = _checked(given.url)

    async def act() -> Result:
        url = first
        for _ in range(MAX_REDIRECTS + 1):
            try:
                addresses = await resolve(*endpoint(url), scene.admit)
            except Refused as refusal:
                return Result(
                    f"Refused{f' a redirect to {url}' if url != first else ''}: {refusal}", "refused"
                )
            response, body = await _get(url, addresses)
            if not response.has_redirect_location:
                return await asyncio.to_thread(_readable, url, response, body)
            url = _checked(response.headers["location"], base=url)
        raise WorkyardError(f"{first} redirects more than {MAX_REDIRECTS} times.")

    host, port = endpoint(first)
    return Action(Reaches(host, port), HostSubject(host=host, port=port, url=str(first)), act)


def _checked(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = base.join(text) if base else httpx2.URL(text.strip())
    except (httpx2.InvalidURL, ValueError) as error:
        raise InvalidInput(f"{clip(text, 200)!r} is not a URL: {error}") from None
    if url.scheme not in PORTS or not url.raw_host:
        raise InvalidInput(f"Only http:// and https:// URLs can be fetched, not {clip(text, 200)!r}.")
    return url


async def _get(url: httpx2.URL, addresses: list[str]) -> tuple[httpx2.Response, bytes]:
    try:
        async with (
            asyncio.timeout(TIMEOUT_S),
            request("GET", url, addresses, _HEADERS, httpx2.Timeout(TIMEOUT_S / 3)) as response,
        ):
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise WorkyardError(f"{url} is over {MAX_BYTES // 10**6} MB. Download it with a command.")
            return response, bytes(body)
    except (TimeoutError, httpx2.TimeoutException):
        raise WorkyardError(f"{url} did not answer in time.") from None
    except httpx2.HTTPError as error:
        raise WorkyardError(f"Could not fetch {url}: {error}") from None


def _readable(url: httpx2.URL, response: httpx2.Response, body: bytes) -> Result:
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "html" in kind:
        from bs4 import BeautifulSoup
        from markdownify import MarkdownConverter

        page = BeautifulSoup(body, "html.parser", from_encoding=response.charset_encoding)
        text = MarkdownConverter(heading_style="ATX", strip=["img"]).convert_soup(page).strip()
    elif b"\0" in body[:8_000]:
        text = f"[{kind or 'Binary data'}, {counted(len(body), 'byte')}. Download it with a command.]"
    else:
        text = body.decode(response.encoding or "utf-8", errors="replace")
    heading = f"{response.status_code} {response.reason_phrase} from {url}"
    return Result(f"{heading}\n\n{clip(text, MAX_CHARS)}", "ok" if response.is_success else "error")
