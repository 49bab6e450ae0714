"""`tui`."""

import os
import sys
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.flags import Agent, Changeable, Fixed, Folder, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.conversations.options import Options


@with_flags(Changeable, Fixed)
async def tui(
    at: "Target",
    options: "Options",
    prompt: Annotated[str, Argument(metavar="PROMPT", help="A first message.", show_default=False)] = "",
    folder: Folder = None,
    agent: Agent = None,
    continue_: Annotated[str | None, Option("--continue", metavar="ID", help="Open a conversation.")] = None,
    json: Annotated[bool, Option("--json", help="On leaving, print the conversation as JSON.")] = False,
) -> int | None:
    """Work with an agent in a full-screen terminal UI.

    It needs no server. Press ? in it for the keys.

    \b
    Examples:
      workyard tui
      workyard tui -C ~/code/app --access read-only
      workyard tui --continue c_k3v9x2m7q1ab
    """
    if not (os.isatty(0) and os.isatty(2)):
        raise InvalidInput("The terminal UI needs a terminal. In a script, use `workyard run`.")
    if sys.stderr.encoding.lower() != "utf-8":
        raise InvalidInput(
            f"The terminal UI needs UTF-8, but the locale has {sys.stderr.encoding}. Set LC_ALL=C.UTF-8, "
            "or use `workyard run`."
        )
    if continue_ is not None and (folder or agent):
        raise InvalidInput("A conversation keeps its folder and its agent. Leave out -C and --agent.")

    from workyard.cli.output import print_json, say
    from workyard.client.link import Link
    from workyard.conversations.presenting import ConversationSetup
    from workyard.tui.app import Ui
    from workyard.tui.session import Session

    root = at.workspace(folder)
    async with AsyncExitStack() as closing:
        link, setup = Link(at.api, os.environ, closing), ConversationSetup(folder=root, options=options)
        session = Session(link, await at.project(), await at.agent(agent), setup)
        await (session.clear() if continue_ is None else session.open(continue_))
        if session.opened and options.given():
            await session.change(options)
        ui = Ui(session, home=at.path("~") if at.api.on_this_machine else None, prompt=prompt)
        await ui.run_async()
    last = session.opened.conversation if session.opened else None
    if json:
        print_json(last)
    elif last:
        goes_on = "It goes on in the server. " * (last.advancing and not link.api.in_process)
        say(f"{goes_on}To come back: workyard tui --continue {last.id}", "dim")
    return ui.return_code
