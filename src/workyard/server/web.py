"""Serves the built web app."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send


class WebApp:
    def __init__(self, folder: Path) -> None:
        self._files = GZipMiddleware(_Files(directory=folder, check_dir=False), compresslevel=6)
        self._folder = folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif scope["path"].startswith("/api/"):
            raise HTTPException(404, "There is no such route.")
        elif not self._folder.is_dir():
            raise HTTPException(404, "The web app has not been built. Start Workyard with scripts/start.")
        else:
            await self._files(scope, receive, send)


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        """Any path that is no file is one of the app's own routes. Assets have their hash in their names."""
        asset = path.startswith("assets/")
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            if asset or error.status_code != 404:
                raise
            response = await super().get_response("index.html", scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if asset else "no-cache"
        return response
