"""Serves what agents made."""

from fastapi import APIRouter, Request, Response

from workyard.operations import Blob
from workyard.server.isolation import serve_file
from workyard.surfaces.kinds import HTML
from workyard.surfaces.passes import SERVED
from workyard.surfaces.serving import fetch_served

router = APIRouter(include_in_schema=False)

_FRAMED = "framed"
_KEEP_SCROLL = b"""<script>
addEventListener("load", () => top.postMessage("scroll?", "*"));
addEventListener("scroll", () => top.postMessage({ scroll: [scrollX, scrollY] }, "*"));
addEventListener("message", ({ source, data }) => {
  if (source === top && data?.scroll?.some(Boolean))
    scrollTo({ left: data.scroll[0], top: data.scroll[1], behavior: "instant" });
});
</script>"""
"""An opaque origin can store nothing, so the app remembers for it: see useKeptScroll.ts."""


@router.get(SERVED + "/{token}/{path:path}")
async def served(request: Request, token: str, path: str) -> Response:
    blob = await fetch_served(request.app.state.services, token, path)
    if blob.media_type == HTML and _FRAMED in request.query_params:
        blob = Blob(blob.content + _KEEP_SCROLL, HTML)
    return serve_file(request, blob, f"{SERVED}/{token}", path, query=f"?{_FRAMED}")
