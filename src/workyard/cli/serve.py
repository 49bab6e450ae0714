"""`serve` and `demo`."""

import os
import threading
from typing import Annotated

from typer import Option

from workyard.cli.command import Json

DEFAULT_PORT = 8470

NoBrowser = Annotated[bool, Option("--no-browser", help="Print the link, and do not open it.")]


async def serve(
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    json: Json = False,
) -> None:
    """Serve the web app and the API.

    Until there is an owner, it prints a one-time link that creates one. While it runs, other commands on this
    data folder go through it.

    \b
    Examples:
      workyard serve
      WORKYARD_PUBLIC_URL=https://workyard.example.com workyard serve --no-browser
    """
    from workyard.cli.output import report
    from workyard.projects.accounts import owner_link_token
    from workyard.server import serve as server
    from workyard.settings import load_settings

    async def announce(serving: server.Serving) -> None:
        url, token = serving.url, await owner_link_token(serving.runtime)
        link = token and f"{url}/welcome#{token}"
        words = f"Workyard is at {url}" + (
            f"\nCreate the owner's account with this one-time link:\n  {link}" if link else ""
        )
        report({"url": url, "owner_link": link}, words, json)
        if not no_browser:
            _open_browser(link or url)

    await server.serve(load_settings(os.environ), os.environ, host, port, announce)


async def demo(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 0,
    no_browser: NoBrowser = False,
    json: Json = False,
) -> None:
    """See Workyard at work, with no key.

    A scripted model fixes a sample project through the real loop, sandbox and approvals. All of it is in a
    throwaway data folder, which goes when you press Ctrl-C.

    \b
    Example:
      workyard demo
    """
    from workyard.cli.output import report
    from workyard.demo.show import run_demo

    def announce(url: str, link: str) -> None:
        words = (
            f"The demo's model is a script, not an AI. Open this one-time link, and Ctrl-C to end:\n  {link}"
        )
        report({"url": url, "link": link}, words, json)
        if not no_browser:
            _open_browser(link)

    await run_demo(os.environ, port, announce)


def _open_browser(url: str) -> None:
    """Only where there is a desktop: elsewhere a text browser would take over the terminal."""
    import sys
    import webbrowser

    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
