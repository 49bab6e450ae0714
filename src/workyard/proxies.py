"""HTTP clients that heed `HTTPS_PROXY` and its kin, and `SSL_CERT_FILE`."""

import os
import ssl
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import httpx2

from workyard.errors import InvalidInput

C = TypeVar("C", httpx2.Client, httpx2.AsyncClient)


def is_on_loopback(url: httpx2.URL | str) -> bool:
    """A proxy could not reach it, and must not be shown its key."""
    return httpx2.URL(url).host in ("localhost", "127.0.0.1", "::1")


def client_for(
    kind: type[C],
    url: httpx2.URL | str,
    timeout: httpx2.Timeout | float | None,
    headers: Mapping[str, str] | None = None,
) -> C:
    """A proxy's address may hold a password, so no error repeats it."""
    url, direct = httpx2.URL(url), is_on_loopback(url)
    try:
        if direct and url.scheme == "http":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            tls = _authorities(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        return kind(base_url=url, headers=headers, timeout=timeout, trust_env=not direct, verify=tls)
    except (ValueError, httpx2.InvalidURL):
        raise InvalidInput(
            "One of HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY, in upper or lower case, cannot be used. "
            "A proxy's address looks like http://HOST:PORT or socks5://HOST:PORT."
        ) from None
    except OSError as error:
        raise InvalidInput(f"The certificates in SSL_CERT_FILE cannot be read: {error.strerror}.") from None


@cache
def _authorities(*_named_by: str | None) -> ssl.SSLContext:
    """Loading them takes as long as a step, and a megabyte for each conversation."""
    return httpx2.create_ssl_context()
