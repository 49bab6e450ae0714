"""Serves each operation as a route."""

import inspect
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from workyard.operations import PREFIX, Blob, Caller, Function, Route
from workyard.server.signin import BEARER, authenticate

SignedIn = Annotated[Caller, Depends(authenticate)]

_RASTERS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BYTES = "application/octet-stream"


def add_operations(router: APIRouter, routes: dict[Function, Route]) -> None:
    """Give it the application's own router: each request would search an included one twice."""
    for function, route in routes.items():
        signature = inspect.signature(function)
        returns, raw = signature.return_annotation, _takes_bytes(signature)
        router.add_api_route(
            route.path,
            _endpoint(function, route),
            methods=[route.method],
            dependencies=[BEARER],
            name=function.__name__,
            operation_id=function.__name__,
            description=inspect.getdoc(function) or "",
            tags=[route.path.removeprefix(PREFIX).split("/")[1]],
            status_code=204 if returns is None else 200,
            response_model=None if returns is Blob else returns,
            responses={200: {"content": {_BYTES: {}}}} if returns is Blob else None,
            openapi_extra={"x-max-body-bytes": route.max_body_bytes} | (_RAW_BODY if raw else {}),
        )


_RAW_BODY = {"requestBody": {"required": True, "content": {_BYTES: {"schema": {"type": "string"}}}}}


def _takes_bytes(signature: inspect.Signature) -> bool:
    return "body" in signature.parameters and signature.parameters["body"].annotation is bytes


def _endpoint(function: Function, route: Route) -> Function:
    signature = inspect.signature(function)
    raw = _takes_bytes(signature)

    async def endpoint(request: Request, caller: Caller, **arguments: Any) -> Any:
        if raw:
            arguments["body"] = await request.body()
        result = await function(request.app.state.services, caller, **arguments)
        return _download(result) if isinstance(result, Blob) else result

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter("request", keyword, annotation=Request),
        inspect.Parameter("caller", keyword, annotation=SignedIn),
    ]
    for parameter in list(signature.parameters.values())[2:]:
        if f"{{{parameter.name}}}" in route.path:
            parameters.append(parameter.replace(kind=keyword))
        elif not (raw and parameter.name == "body"):
            source = Body() if parameter.name == "body" else Query()
            parameters.append(
                parameter.replace(kind=keyword, annotation=Annotated[parameter.annotation, source])
            )
    endpoint.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


def _download(blob: Blob) -> Response:
    shown = blob.media_type in _RASTERS
    disposition = "inline" if shown else "attachment"
    if blob.name:
        disposition += f"; filename*=UTF-8''{quote(blob.name, safe='')}"
    headers = {"Content-Disposition": disposition, "Content-Security-Policy": "sandbox; default-src 'none'"}
    return Response(blob.content, media_type=blob.media_type if shown else _BYTES, headers=headers)
