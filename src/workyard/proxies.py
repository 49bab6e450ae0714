"""The variables that say how to reach other machines: `HTTPS_PROXY` and its kin, and `SSL_CERT_FILE`."""

from collections.abc import Iterator
from contextlib import contextmanager

from httpx2 import InvalidURL

from workyard.errors import InvalidInput


@contextmanager
def reading_network_variables() -> Iterator[None]:
    """Around the making of an HTTP client. A proxy's address may hold a password, and is not repeated."""
    try:
        yield
    except (ValueError, InvalidURL):
        raise InvalidInput(
            "One of HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY, in upper or lower case, cannot be used. "
            "A proxy's address looks like http://HOST:PORT or socks5://HOST:PORT."
        ) from None
    except OSError as error:
        raise InvalidInput(f"The certificates in SSL_CERT_FILE cannot be read: {error.strerror}.") from None
