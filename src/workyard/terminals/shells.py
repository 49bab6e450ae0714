"""One open terminal: its shell, its scrollback and the one window that shows it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime

from workyard.computer.protocol import Size, Terminals
from workyard.errors import NotFound
from workyard.terminals.rights import Place
from workyard.terminals.scrollback import Scrollback
from workyard.terminals.windows import DISPLACED, ENDED, Parting, Window
from workyard.values import Value
from workyard.values.terms import Access, Enforcement

UNWATCHED_BYTES_PER_SECOND = 1_000_000
"""With no window to set the pace, a program goes on, but cannot keep the server busy."""
REDRAW_SECONDS = 0.2


class Terminal(Value):
    id: str
    number: int
    """The lowest that its person had free with this agent."""
    agent: str
    workspace: str
    workspace_name: str
    root: str
    access: Access
    enforcement: Enforcement
    created_at: datetime


class Shell:
    def __init__(self, terminal: Terminal, place: Place, terminals: Terminals, size: Size) -> None:
        self.terminal = terminal
        self.place = place
        self.window: Window | None = None
        self.ending: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """Why it ends, where its person did not ask for that."""
        self._terminals = terminals
        self._size = size
        self._scrollback = Scrollback()
        self._left_at = time.monotonic()
        self._warning: str | None = None

    @property
    def unwatched_seconds(self) -> float:
        return 0 if self.window else time.monotonic() - self._left_at

    def end(self, reason: str = "") -> None:
        if not self.ending.done():
            self.ending.set_result(reason)

    def stand_warned(self, warning: str | None) -> None:
        """Each window is told once, for as long as it stands."""
        if warning and warning != self._warning and self.window:
            self.window.warn(warning)
        self._warning = warning

    @asynccontextmanager
    async def shown(self) -> AsyncIterator[Window]:
        """The newest window displaces any other. Two would both answer a program's queries."""
        if self.window:
            self.window.part(Parting(DISPLACED))
        self.window = window = Window(self._size, self._scrollback.replay())
        if self._warning:
            window.warn(self._warning)
        if self.ending.done():
            window.part(Parting(ENDED, self.ending.result()))
        redrawing = asyncio.create_task(self._redraw())
        try:
            yield window
        finally:
            window.part(Parting(DISPLACED))
            if self.window is window:
                self.window, self._left_at = None, time.monotonic()
            await redrawing

    async def pump(self) -> None:
        """Until the shell has ended."""
        while output := await self._terminals.read(self.terminal.id):
            self._scrollback.add(output)
            if window := self.window:
                window.show(output)
                await window.has_room.wait()
            else:
                await asyncio.sleep(len(output) / UNWATCHED_BYTES_PER_SECOND)

    async def write(self, data: bytes) -> None:
        await self._terminals.write(self.terminal.id, data)

    async def drain(self) -> None:
        await self._terminals.drain(self.terminal.id)

    async def resize(self, size: Size) -> None:
        self._size = size
        await self._terminals.resize(self.terminal.id, size)

    async def _redraw(self) -> None:
        """A cut replay may lack parts of a full screen, which a program draws again at a change of size."""
        if self._scrollback.is_cut:
            with suppress(NotFound):
                await self._terminals.resize(self.terminal.id, replace(self._size, rows=self._size.rows - 1))
                await asyncio.sleep(REDRAW_SECONDS)
                await self.resize(self._size)
