"""Assembles the HTTP application."""

import warnings
from collections.abc import Collection
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.exceptions import HTTPException

from workyard.app import all_routes
from workyard.errors import STATUSES, TooOften, WorkyardError, in_words
from workyard.operations import PREFIX, Services
from workyard.server import artifacts, cards, computers, hooks, hosting, signin, stream, terminal
from workyard.server.protection import protect
from workyard.server.routes import add_operations
from workyard.server.web import WebApp
from workyard.values import Value

# FastAPI ignores this about its own fields too, but only for schemas built at once, and ours are not.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)


class Problem(Value):
    error: str
    """The cause, in words for a person."""


def describe_api() -> FastAPI:
    """The routes alone, which is all that the OpenAPI document needs."""
    api = FastAPI(
        title="Workyard",
        version=version("workyard"),
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # its pages load scripts from a CDN
        redoc_url=None,
        responses={"4XX": {"model": Problem}},
    )
    for router in (
        signin.router,
        stream.router,
        artifacts.router,
        hooks.router,
        cards.router,
        terminal.router,
        computers.router,
    ):
        api.include_router(router)
    add_operations(api.router, all_routes())

    @api.get("/healthz", include_in_schema=False)
    async def healthz(request: Request) -> dict[str, str]:
        await request.app.state.services.database.read(lambda db: db.exec_driver_sql("SELECT 1"))
        return {"status": "ok"}

    return api


def create_api(services: Services, hosts: Collection[str] = ()) -> FastAPI:
    api = describe_api()
    api.state.services = services
    api.router.routes.append(hosting.route())
    api.router.default = WebApp(services.settings.web_dir)
    for kind in (WorkyardError, HTTPException, OSError):
        api.add_exception_handler(kind, _as_problem)
    protect(api, hosts=hosts, public_url=services.settings.public_url, bus=services.bus)
    return api


async def _as_problem(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if not isinstance(error := in_words(error), WorkyardError):
        raise error
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    headers = {"Retry-After": str(error.retry_after)} if isinstance(error, TooOften) else None
    in_browser = "x-workyard" in request.headers
    return JSONResponse({"error": error.without_tip if in_browser else str(error)}, status, headers)
