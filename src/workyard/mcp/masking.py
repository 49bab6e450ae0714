"""Keeps a server's secrets out of what people and models are shown."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

from workyard.mcp.spec import McpServerSpec

MASK = "•••"
MIN_SECRET_CHARS = 6
"""A shorter value, such as `1` or `true`, would blot out ordinary words."""
MIN_KEY_CHARS = 12
"""In a result, where a password such as `postgres` would do the same."""

_SAYS_SECRET = re.compile(
    r"key|token|secret|pass|auth(?!or(?!i))|credential|header|cookie|\bpat\b|^-H$", re.IGNORECASE
)
_LOOKS_RANDOM = re.compile(r"(?<![\w+=-])(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z0-9]{16})[\w+=-]{20,}")
_URL = re.compile(r"\w+://\S+")


def address_of(spec: McpServerSpec) -> str:
    """The command line or the URL, for people."""
    if spec.url:
        url = urlsplit(spec.url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{_LOOKS_RANDOM.sub(MASK, url.path)}"
    secrets = [*_in_arguments(spec.args)]
    words = (masked(word, secrets) for word in spec.args)
    return " ".join([spec.command or "", *(word if MASK in word else shlex.quote(word) for word in words)])


def secrets_of(spec: McpServerSpec, *, only_keys: bool = False) -> set[str]:
    """Every variable and header, and whatever in the arguments or the URL may be a key.

    In a result, masking a plain setting such as a folder would do harm, hence `only_keys`.
    """
    settings = {**spec.env, **spec.headers, "secret": (spec.oauth and spec.oauth.client_secret) or ""}
    found = {*_in_arguments(spec.args), *_in_url(spec.url or "")}
    for name, value in settings.items():
        found.update(_in_url(value))
        is_key = _LOOKS_RANDOM.fullmatch(value) or (_SAYS_SECRET.search(name) and not value.startswith("/"))
        if is_key or not only_keys:
            found |= {value, *value.splitlines(), re.sub(r"(?i)^(bearer|basic|token) +", "", value)}
    return {secret for secret in found if len(secret) >= (MIN_KEY_CHARS if only_keys else MIN_SECRET_CHARS)}


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def masked_within(sent: Any, secrets: Collection[str]) -> Any:
    """In each text of a JSON value."""
    if isinstance(sent, dict):
        return {key: masked_within(each, secrets) for key, each in sent.items()}
    if isinstance(sent, list):
        return [masked_within(each, secrets) for each in sent]
    return masked(sent, secrets) if isinstance(sent, str) else sent


def _in_arguments(args: tuple[str, ...]) -> Iterator[str]:
    for before, word in pairwise(("", *args)):
        name, _, value = word.partition("=")
        if re.fullmatch(r"-[\w-]+", before) and _SAYS_SECRET.search(before) and not word.startswith("-"):
            yield from (word, *word.split()[-1:])
        elif value and _SAYS_SECRET.search(name) and "://" not in name:
            yield value
        elif word.startswith("{") and _SAYS_SECRET.search(word):
            yield word
        yield from filter(_LOOKS_RANDOM.fullmatch, (word, value))
        yield from _in_url(word)


def _in_url(text: str) -> Iterator[str]:
    for url in _URL.findall(text):
        found = re.findall(r"://[^/:@]*:([^/]+)@", url)
        found += [
            value for name, value in re.findall(r"[?&]([^=&]+)=([^&#]+)", url) if _SAYS_SECRET.search(name)
        ]
        yield from (*found, *map(unquote, found), *_LOOKS_RANDOM.findall(url))
