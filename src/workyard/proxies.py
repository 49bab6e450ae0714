"""Reaching other machines as `HTTPS_PROXY`, its kin and `SSL_CERT_FILE` say."""

import os
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from urllib.request import getproxies, proxy_bypass

import httpx2
from socksio import SOCKSError

from workyard.errors import InvalidInput

UNUSABLE_PROXY = (
    "One of HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY, in upper or lower case, cannot be used. "
    "A proxy's address looks like http://HOST:PORT or socks5://HOST:PORT."
)
"""The address may hold a password, so it is not repeated."""


class Http(httpx2.Client):
    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        with _socks_faults():
            return super().send(request, **options)


class AsyncHttp(httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        with _socks_faults():
            return await super().send(request, **options)


C = TypeVar("C", Http, AsyncHttp)


def client_for(
    kind: type[C],
    url: httpx2.URL | str,
    timeout: httpx2.Timeout | float | None,
    headers: Mapping[str, str] | None = None,
) -> C:
    url, direct = httpx2.URL(url), is_on_loopback(url)
    try:
        if direct and url.scheme == "http":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            tls = _authorities(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return kind(base_url=url, headers=headers, timeout=timeout, trust_env=not direct, verify=tls)
    except (ValueError, httpx2.InvalidURL):
        raise InvalidInput(UNUSABLE_PROXY) from None
    except OSError as error:
        raise InvalidInput(f"The certificates in SSL_CERT_FILE cannot be read: {error.strerror}.") from None


def websocket_proxy_for(server: str) -> str | None:
    """The one that HTTP requests to it take. Left to itself, `websockets` reads the variables differently."""
    url, named = httpx2.URL(server), getproxies()
    proxy = named.get(url.scheme) or named.get("all")
    if not proxy or is_on_loopback(url) or proxy_bypass(url.netloc.decode()):
        return None
    return proxy.replace("socks5://", "socks5h://") if "://" in proxy else f"http://{proxy}"


def is_on_loopback(url: httpx2.URL | str) -> bool:
    """A proxy could not reach it, and must not be shown its key."""
    return httpx2.URL(url).host in ("localhost", "127.0.0.1", "::1")


@cache
def _authorities(*_named_by: str | None) -> ssl.SSLContext:
    """Loading them takes as long as a step, and a megabyte for each conversation."""
    return httpx2.create_ssl_context()


@contextmanager
def _socks_faults() -> Iterator[None]:
    """httpx lets them through as they are."""
    try:
        yield
    except SOCKSError as error:
        raise httpx2.ProxyError("the proxy did not answer in SOCKS5") from error
