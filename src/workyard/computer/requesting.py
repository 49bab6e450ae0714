"""An HTTP request to addresses that `network.resolve` has checked."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager

import httpx2

PORTS = {"http": 80, "https": 443}


def endpoint(url: httpx2.URL) -> tuple[str, int]:
    return url.raw_host.decode(), url.port or PORTS[url.scheme]


@asynccontextmanager
async def request(
    method: str,
    url: httpx2.URL,
    addresses: Sequence[str],
    headers: Mapping[str, str],
    waits: httpx2.Timeout,
    content: bytes | None = None,
) -> AsyncIterator[httpx2.Response]:
    """TLS and the Host header still carry the name. The body is left unread, and no redirect is followed."""
    async with httpx2.AsyncClient(verify=httpx2.create_ssl_context(), trust_env=False, timeout=waits) as http:
        for address in addresses:
            built = http.build_request(
                method,
                url.copy_with(host=address),
                content=content,
                headers={**headers, "Host": url.netloc.decode()},
                extensions={"sni_hostname": endpoint(url)[0]},
            )
            try:
                response = await http.send(built, stream=True)
                break
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if address == addresses[-1]:
                    raise
        async with aclosing(response):
            yield response
