"""Serves pages that may be hostile, with an opaque origin and no way out: artifacts, cards and apps."""

import json
from collections.abc import Collection, Mapping
from html import escape
from urllib.parse import quote, urlsplit

from fastapi import Request, Response

from workyard.operations import Blob
from workyard.surfaces.kinds import HTML
from workyard.surfaces.passes import WRAP

_HEADERS = {
    # To an opaque origin even its own fonts and modules are another site's. The pass is what guards them.
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "Cross-Origin-Opener-Policy": "unsafe-none",  # a browser refuses to sandbox a page that has another
    "X-Frame-Options": "",
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
}
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_SANDBOX = "allow-scripts allow-forms"
"""With no `allow-forms`, a script would never hear of a submit. `form-action` keeps it from being sent."""
_WRAPPER = """<!doctype html><html lang="en"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>iframe {{ position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }} {style}</style>
<iframe title="{title}" sandbox="{sandbox}"{source}></iframe>{script}</html>"""
_PAPER = "iframe { background: white }"
_THEMED = ":root { color-scheme: light dark }"


def serve_file(
    request: Request, blob: Blob, prefix: str, path: str, relay: str = "", query: str = ""
) -> Response:
    """A page may load only what lies under `prefix`, which ends with its pass. Its wrapper adds `query`."""
    if blob.media_type != HTML:
        return _respond(blob, _INERT)
    # `'self'` would take in the API. In a sandboxed page, WebKit matches no source that lacks a scheme.
    own = " ".join(quote(f"{origin}{prefix}/", safe=":/") for origin in own_origins(request))
    sources = {
        "script-src": f"{own} 'unsafe-inline' 'unsafe-eval'",
        "style-src": f"{own} 'unsafe-inline'",
        **{f"{kind}-src": f"{own} data: blob:" for kind in ("img", "font", "media")},
        "frame-src": own,
    }
    # No policy of its own keeps a page from navigating away, but that of the page around it does.
    if WRAP in request.query_params or request.headers.get("sec-fetch-dest") == "document":
        name = path.rpartition("/")[2]
        blob = wrapper(name, f"./{quote(name)}{query}", relay)
    return serve_page(blob, sources)


def wrapper(title: str, source: str | None, relay: str) -> Blob:
    """`relay` is the script that passes messages on. A page that has one takes the app's theme."""
    page = _WRAPPER.format(
        title=escape(title),
        style=_THEMED if relay else _PAPER,
        sandbox=_SANDBOX,
        source=f' src="{source}"' if source else "",
        script=relay and f"<script>{relay}</script>",
    )
    return Blob(page.encode(), HTML)


def serve_page(page: Blob, sources: Mapping[str, str], origins: Collection[str] = ()) -> Response:
    """`origins` are the other sites that `sources` name."""
    closed = dict.fromkeys(("default-src", "worker-src", "form-action", "base-uri"), "'none'")
    directives = {"sandbox": _SANDBOX, **closed, **sources}
    return _respond(page, "; ".join(f"{name} {value}" for name, value in directives.items()), origins)


def own_origins(request: Request) -> list[str]:
    """Behind a proxy the first may say `http` for `https`, which a policy takes to allow both."""
    public = urlsplit(request.app.state.services.settings.public_url or "")
    places = (request.scope["scheme"], request.headers.get("host")), (public.scheme, public.netloc)
    return [f"{scheme}://{host}" for scheme, host in places if host]


def _respond(blob: Blob, policy: str, origins: Collection[str] = ()) -> Response:
    # This closes what a content security policy cannot: WebRTC, and connections or look-ups made in advance.
    allowlist = f"({' '.join(('response-origin', *map(json.dumps, origins)))});webrtc=block"
    if origins:
        allowlist += ";redirects=allow"  # the policy judges where each one leads
    headers = _HEADERS | {"Content-Security-Policy": policy, "Connection-Allowlist": allowlist}
    return Response(blob.content, headers=headers, media_type=blob.media_type)
