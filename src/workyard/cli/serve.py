"""`serve`, `worker`, `processes` and `demo`."""

import os
import threading
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workyard.cli.command import Json, NoBrowser

if TYPE_CHECKING:
    from workyard.cli.target import Target

DEFAULT_PORT = 8470


async def serve(
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    no_runs: Annotated[bool, Option("--no-runs", help="On PostgreSQL, leave runs to the workers.")] = False,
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
    from workyard.cli.printed import ServerStarted
    from workyard.projects.accounts import owner_link_token
    from workyard.server import serve as server
    from workyard.settings import load_settings

    async def announce(serving: server.Serving) -> None:
        url, token = serving.url, await owner_link_token(serving.runtime)
        link = token and f"{url}/welcome#{token}"
        words = f"Workyard is at {url}" + (
            f"\nCreate the owner's account with this one-time link:\n  {link}" if link else ""
        )
        report(ServerStarted(url=url, owner_link=link), words, json)
        if not no_browser:
            _open_browser(link or url)

    await server.serve(load_settings(os.environ), os.environ, host, port, announce, takes_runs=not no_runs)


async def worker(
    name: Annotated[
        str | None, Option(metavar="TEXT", help="For one with a data folder of its own. Default: the host's.")
    ] = None,
    json: Json = False,
) -> None:
    """Take runs from the queue of a server on PostgreSQL.

    With the server's data folder it can take any run. With a folder of its own, it takes those that need
    nothing from the server's.

    \b
    Example:
      WORKYARD_DATABASE_URL=postgresql://workyard@db.example.com/workyard workyard worker
    """
    from workyard.cli.output import report
    from workyard.cli.printed import WorkerStarted
    from workyard.conversations.runtime import Runtime
    from workyard.server.work import work
    from workyard.settings import load_settings
    from workyard.words import SERVER

    def announce(runtime: Runtime) -> None:
        folder = "the server's data folder" if runtime.computer == SERVER else "its own data folder"
        words = f"The worker {runtime.bus.process} takes runs in {folder}, {runtime.settings.home}."
        report(WorkerStarted(id=runtime.bus.process, computer=runtime.computer), words, json)

    await work(load_settings(os.environ), os.environ, name, announce)


async def processes(at: "Target", json: Json = False) -> None:
    """List the servers and workers that share a PostgreSQL database."""
    from workyard.cli.output import print_json, print_table
    from workyard.cluster.listing import list_processes
    from workyard.store.schema import now

    found = await at.api(list_processes)
    if json:
        print_json(found)
        return
    rows = (
        (
            *(each.id, each.role, each.host, str(each.pid), each.computer_name),
            str(len(each.runs)) if each.takes_runs else "takes none",
            f"{max((now() - each.seen_at).total_seconds(), 0):.0f} s ago",
        )
        for each in found
    )
    columns = ("id", "role", "host", "pid", "computer", "runs", "heartbeat")
    print_table(columns, rows, empty="No server or worker is running on PostgreSQL.")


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
    from workyard.cli.printed import DemoStarted
    from workyard.demo.show import run_demo

    def announce(url: str, link: str) -> None:
        words = (
            f"The demo's model is a script, not an AI. Open this one-time link, and Ctrl-C to end:\n  {link}"
        )
        report(DemoStarted(url=url, link=link), words, json)
        if not no_browser:
            _open_browser(link)

    await run_demo(os.environ, port, announce)


def _open_browser(url: str) -> None:
    """Only where there is a desktop: elsewhere a text browser would take over the terminal."""
    import sys
    import webbrowser

    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
