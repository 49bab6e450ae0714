"""With no server, work cannot outlive the terminal UI. It is stopped, rather than cut off as by a crash."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from workyard.client.link import Link
from workyard.conversations.rights import is_run
from workyard.conversations.talk import stop_conversation
from workyard.display.text import plain
from workyard.errors import WorkyardError
from workyard.tui.screens import Reading

if TYPE_CHECKING:
    from workyard.tui.app import Ui

PATIENCE_SECONDS = 20
_WHY = """No server is running, so it cannot go on once you leave.
What it has done is kept, and you can go on from there later.

With `workyard serve` running, work goes on without you."""


async def leave(ui: "Ui", _: str) -> None:
    if ui.sending.locked():
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS), ui.sending:
                if ui.view.composer.text:  # it failed, and has come back
                    return
    if await _at_work_here(ui.session.api):
        if not await ui.push_screen_wait(Reading("Work is in progress", plain(_WHY), "Stop it and quit?")):
            return
        with ui.view.doing("Stopping"), suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await _stop_work(ui.session.api)
    ui.exit()


async def _at_work_here(api: Link) -> bool:
    """A turn that has just ended takes a moment to let go."""
    if api.advancing_here():
        await asyncio.sleep(0.2)
    return bool(api.advancing_here())


async def _stop_work(api: Link) -> None:
    """One that stops may wake its parent, so it looks again. A run is left to be recovered."""
    stopping: set[str] = set()
    while here := {conversation for conversation in api.advancing_here() if not is_run(conversation)}:
        for conversation in here - stopping:
            with suppress(WorkyardError):  # a delegate in the foreground stops with its parent
                await api(stop_conversation, conversation)
        stopping = here
        await asyncio.sleep(0.05)
