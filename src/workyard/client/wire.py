"""An operation's call as an HTTP request, and the response as its result."""

import inspect
import json
import os
from collections.abc import Mapping
from email.message import Message
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import HttpUrl, TypeAdapter, ValidationError

from workyard.client.tolerance import Unknown, adapter, read
from workyard.conversations.stream import HEARTBEAT_SECONDS, Notice
from workyard.errors import STATUSES, InvalidInput, TooOften, WorkyardError
from workyard.operations import PREFIX, ROUTES, Blob, Function

LOCAL_URL = "http://workyard"
TIMEOUT = httpx2.Timeout(None, connect=15)
"""A summary or a clone takes as long as it takes."""
MAX_VARIABLE_CHARS = 16_000


def remote_headers(url: str, token: str | None) -> dict[str, str]:
    try:
        TypeAdapter(HttpUrl).validate_python(url, strict=True)
        httpx2.URL(url)
    except (ValidationError, httpx2.InvalidURL):
        raise InvalidInput(
            f"The server's address must look like https://HOST or http://HOST:PORT, but it is {url!r}."
        ) from None
    if not token or not (token.isascii() and token.strip().isprintable()):
        raise InvalidInput(f"Set WORKYARD_TOKEN to a token for {url}. Create one in its Settings.")
    return {"Authorization": f"Bearer {token.strip()}"}


def local_headers(environ: Mapping[str, str]) -> dict[str, str]:
    """With these, a server acts as this process would have: on its `PATH`, its model and its keys."""
    sendable = {
        name: os.fsencode(value).decode(errors="replace") for name, value in environ.items() if name.isascii()
    }
    return {
        "Workyard-Environ": json.dumps({k: v for k, v in sendable.items() if len(v) <= MAX_VARIABLE_CHARS})
    }


def request_for(function: Function, *arguments: Any, **named: Any) -> dict[str, Any]:
    route, signature = ROUTES[function], inspect.signature(function)
    given = dict(list(signature.bind(None, None, *arguments, **named).arguments.items())[2:])
    in_path = {name: str(given.pop(name)) for name in list(given) if f"{{{name}}}" in route.path}
    if not all(value.strip(".") for value in in_path.values()):
        raise InvalidInput("An id is missing.")
    request: dict[str, Any] = {"method": route.method}
    request["url"] = route.path.format_map({name: quote(value, safe="") for name, value in in_path.items()})
    if isinstance(body := given.pop("body", None), bytes):
        request |= {"content": body, "headers": {"Content-Type": "application/octet-stream"}}
    elif body is not None:
        kind = adapter(signature.parameters["body"].annotation)
        content = kind.dump_json(kind.validate_python(body), exclude_unset=True)
        request |= {"content": content, "headers": {"Content-Type": "application/json"}}
    return request | {"params": {name: value for name, value in given.items() if value is not None}}


def stream_request(cursors: Mapping[str, int]) -> dict[str, Any]:
    follow = [f"{conversation}:{seq}" for conversation, seq in cursors.items()]
    silence = httpx2.Timeout(3 * HEARTBEAT_SECONDS)
    return {"method": "GET", "url": f"{PREFIX}/stream", "params": {"follow": follow}, "timeout": silence}


def result_of(function: Function, response: httpx2.Response) -> Any:
    raise_for(response)
    returns = inspect.signature(function).return_annotation
    if returns is Blob:
        (headers := Message())["Content-Disposition"] = response.headers.get("Content-Disposition", "")
        return Blob(response.content, response.headers["content-type"], headers.get_filename())
    return None if returns is None else _read(returns, response.content, response.url.path)


def notice_in(event: httpx2.ServerSentEvent) -> Notice | None:
    """`None` for a kind that came after this version."""
    notice: Notice | Unknown = _read(Notice, event.data, f"{PREFIX}/stream")
    return None if isinstance(notice, Unknown) else notice


def raise_for(response: httpx2.Response) -> None:
    if response.is_success:
        return
    kind = next((kind for kind, status in STATUSES.items() if status == response.status_code), WorkyardError)
    try:
        words = response.json()["error"]
    except (ValueError, LookupError, TypeError):
        words = f"The server answered {response.status_code} {response.reason_phrase}."
    if kind is TooOften and (wait := response.headers.get("Retry-After", "")).isdecimal():
        raise TooOften(words, int(wait))
    raise kind(words)


def unreachable(error: httpx2.HTTPError) -> WorkyardError:
    return WorkyardError(f"The server could not be reached, or went away: {error or type(error).__name__}")


def _read(annotation: Any, json: str | bytes, path: str) -> Any:
    try:
        return read(annotation, json)
    except ValueError:
        raise WorkyardError(
            f"The answer from {path} is not what this version of Workyard expects. "
            "Check the server's address and its version."
        ) from None
