"""Refuses a request's body when it is too large, or is not what the route takes."""

from contextlib import suppress

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workyard.operations import MAX_BODY_BYTES, ROUTES

_MAX_FAULTS_TOLD = 3


class BodyLimits:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.unusual = [
            (route, compile_path(route.path)[0])
            for route in ROUTES.values()
            if route.max_body_bytes != MAX_BODY_BYTES
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit, received = self._limit(scope), 0
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            return await _too_large(limit)(scope, receive, send)

        async def receive_up_to_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return message if received <= limit else {"type": "http.disconnect"}

        answered = False

        async def send_unless_refused(message: Message) -> None:
            nonlocal answered
            if answered or received <= limit:
                answered = True
                await send(message)

        with suppress(ClientDisconnect):
            await self.app(scope, receive_up_to_limit, send_unless_refused)
        if received > limit and not answered:
            await _too_large(limit)(scope, receive, send)
        return None

    def _limit(self, scope: Scope) -> int:
        for route, pattern in self.unusual:
            if route.method == scope["method"] and pattern.match(scope["path"]):
                return route.max_body_bytes
        return MAX_BODY_BYTES


def _too_large(limit: int) -> JSONResponse:
    size = f"{limit / 1e6:g} MB" if limit >= 1e6 else f"{limit / 1e3:g} KB"
    return JSONResponse({"error": f"That is too large. The limit here is {size}."}, 413)


async def refuse_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """It names the fields and never their values, which may be passwords or keys."""
    faults = []
    for fault in error.errors()[:_MAX_FAULTS_TOLD]:
        source, *path = fault["loc"]
        field = source if fault["type"] == "json_invalid" else ".".join(map(str, path)) or source
        faults.append(f"{field}: {fault['msg'].removeprefix('Value error, ').removesuffix('.')}.")
    return JSONResponse({"error": " ".join(faults)}, 400)
