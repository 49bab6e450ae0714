"""Serves the built web app."""

import asyncio
import gzip
import json
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

_SHELL = ["index", "app"]
_PAGES = {
    "/agents/a_*/c/*": ["workbench", "markdown", "timeline"],
    "/agents/a_*": ["workbench"],
    "/runs*": ["runs"],
}
"""Scripts, as web/vite.config.ts names them. A browser would learn of each only by running the one before."""


class WebApp:
    def __init__(self, folder: Path) -> None:
        self._files = StaticFiles(directory=folder, check_dir=False)
        self._folder = folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif scope["path"].startswith("/api/"):
            raise HTTPException(404, "There is no such route.")
        elif not self._folder.is_dir():
            raise HTTPException(404, "The web app has not been built. Start Workyard with scripts/start.")
        elif scope["path"].startswith("/assets/"):
            await (await self._asset(scope))(scope, receive, send)
        else:
            await (await self._page(scope))(scope, receive, send)

    async def _asset(self, scope: Scope) -> Response:
        """Its name holds its hash, so it never changes."""
        response = await self._files.get_response(self._files.get_path(scope), scope)
        accepted = "gzip" in Headers(scope=scope).get("accept-encoding", "")
        if accepted and isinstance(response, FileResponse) and scope["path"].endswith((".js", ".css")):
            body = await asyncio.to_thread(_gzipped, Path(response.path))
            response = Response(body, media_type=response.media_type, headers={"Content-Encoding": "gzip"})
        response.headers.update({"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"})
        return response

    async def _page(self, scope: Scope) -> Response:
        """Any other path is one of the app's own routes."""
        response = await self._files.get_response("index.html", scope)
        own = next((names for paths, names in _PAGES.items() if fnmatchcase(scope["path"], paths)), [])
        if links := await asyncio.to_thread(_preloads, self._folder, _SHELL + own):
            response.headers["Link"] = links
        response.headers["Cache-Control"] = "no-cache"
        return response


@lru_cache(maxsize=256)
def _gzipped(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), compresslevel=6)


def _preloads(folder: Path, scripts: list[str]) -> str:
    manifest = folder / "manifest.json"
    chunks = json.loads(manifest.read_bytes()).values() if manifest.exists() else []
    files = {chunk.get("name"): chunk["file"] for chunk in chunks if chunk["file"].endswith(".js")}
    return ", ".join(f"</{files[name]}>; rel=modulepreload" for name in scripts if name in files)
