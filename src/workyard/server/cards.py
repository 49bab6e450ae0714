"""Serves packages' pages, and the wrapper of an MCP App. Every message goes by way of a wrapper."""

from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response

from workyard.cards.origins import APPS, Reach
from workyard.cards.pages import CARDS, fetch_page
from workyard.errors import NotFound
from workyard.server.isolation import own_origins, serve_file, serve_page, wrapper

router = APIRouter(include_in_schema=False)

_ONE_WAY = """
const frame = document.querySelector("iframe");
let latest;
const tell = () => latest && frame.contentWindow.postMessage(latest, "*");
frame.onload = tell;
onmessage = ({ source, data }) => {
  if (source !== parent) return;
  latest = data;
  tell();
};"""
_PROXY = """
const frame = document.querySelector("iframe"), OWN = "ui/notifications/sandbox-";
onmessage = ({ source, data }) => {
  const isOwn = String(data?.method).startsWith(OWN);
  if (source === frame.contentWindow && !isOwn) parent.postMessage(data, "*");
  if (source !== parent) return;
  if (!isOwn) frame.contentWindow.postMessage(data, "*");
  else if (data.method === OWN + "resource-ready") frame.srcdoc = data.params.html;
};"""
"""The extension's sandbox proxy. A page given as `srcdoc` takes on the policy of the one around it."""


@router.get(CARDS + "/{token}/{path:path}")
async def page(request: Request, token: str, path: str) -> Response:
    blob = await fetch_page(request.app.state.services, token, path)
    return serve_file(request, blob, f"{CARDS}/{token}", path, _ONE_WAY)


@router.get(APPS + "/{token}/{conversation}/{seq}")
async def app_proxy(request: Request, token: str) -> Response:
    """The rest of its address tells apps apart, for the browser to hold back one that crashed its tab."""
    if not (reach := Reach.read(token)):
        raise NotFound("This address has expired. Reload the page.")
    for own in map(urlsplit, own_origins(request)):
        reach = reach.without(own.hostname or "", own.port)
    return serve_page(wrapper("App", None, _PROXY), reach.sources, reach.sites)
