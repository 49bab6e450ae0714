"""The one event stream, as server-sent events."""

import re
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from sse_starlette import EventSourceResponse, ServerSentEvent

from workyard.conversations.stream import HEARTBEAT_SECONDS, Appended, Changed, Notice, notices
from workyard.errors import InvalidInput, NotSignedIn
from workyard.operations import PREFIX
from workyard.server.routes import SignedIn
from workyard.server.signin import BEARER, authenticate

MAX_FOLLOWED = 100
STALLED_SECONDS = 60
"""A client that takes nothing for this long is dropped. It loses nothing, since it can resume."""

router = APIRouter(prefix=PREFIX, tags=["stream"], dependencies=[BEARER])

_REFUSAL = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}}
"""Given as a model, it would be described with the stream's own media type."""


class _Events(EventSourceResponse):
    media_type = "text/event-stream"


@router.get(
    "/stream",
    operation_id="stream",
    response_class=_Events,
    status_code=200,
    responses={200: {"model": Notice}, "4XX": _REFUSAL},
)
async def stream(
    request: Request,
    caller: SignedIn,
    follow: Annotated[
        list[str], Query(default_factory=list, description="`CONVERSATION:SEQ`, the last seen.")
    ],
    surface_host: Annotated[
        str | None, Query(max_length=64, description="As in `/surface-hosts/{host}`.")
    ] = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> EventSourceResponse:
    """Each message's data is one notice. `Last-Event-ID` takes the place of the cursors in `follow`."""
    cursors = _cursors(follow)
    cursors |= {name: seq for name, seq in _cursors((last_event_id or "").split()).items() if name in cursors}

    async def messages() -> AsyncIterator[ServerSentEvent]:
        checked_at = time.monotonic()
        async with aclosing(
            notices(request.app.state.services, caller, cursors, host=surface_host)
        ) as source:
            async for notice in source:
                revoked = isinstance(notice, Changed) and notice.topic == "sessions"
                if revoked or time.monotonic() - checked_at > HEARTBEAT_SECONDS:
                    try:
                        await authenticate(request)
                    except NotSignedIn:
                        return
                    checked_at = time.monotonic()
                position = (
                    " ".join(f"{name}:{seq}" for name, seq in cursors.items())
                    if isinstance(notice, Appended)
                    else None
                )
                yield ServerSentEvent(notice.model_dump_json(), id=position)

    return _Events(messages(), ping=0, send_timeout=STALLED_SECONDS)


def _cursors(entries: list[str]) -> dict[str, int]:
    if len(entries) > MAX_FOLLOWED:
        raise InvalidInput(f"One stream can follow at most {MAX_FOLLOWED} conversations.")
    matches = [re.fullmatch(r"(\w{1,40}):(\d{1,9})", entry, re.ASCII) for entry in entries]
    if not all(matches):
        raise InvalidInput("Each cursor must be CONVERSATION:SEQ, as in c_k3v9x2m7q1ab:0.")
    return {match[1]: int(match[2]) for match in matches if match}
