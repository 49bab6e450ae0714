"""This process's connections to MCP servers. Each starts when it is needed, and ends when it is idle."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from workyard.computer.protocol import Computer
from workyard.conversations.runtime import Runtime
from workyard.errors import WorkyardError
from workyard.mcp.contents import Content
from workyard.mcp.records import Server, stored_server
from workyard.tools.tool import Scene

if TYPE_CHECKING:
    from workyard.mcp.sdk.session import Session

Unpack = Callable[[Runtime, str], Awaitable[None]]
"""Puts the package folder of that name on the shelf, unless it is there."""

_pools: dict[Runtime, "Pool"] = {}


class Pool:
    """People never share a connection, and so neither its state, its sign-in nor its questions."""

    def __init__(self, runtime: Runtime, unpack: Unpack) -> None:
        self._runtime, self._unpack = runtime, unpack
        self._sessions: dict[tuple[str, str, int], Session] = {}
        self._ending: set[Session] = set()

    @asynccontextmanager
    async def using(
        self, server: str, person: str, scene: Scene | None = None, computer: Computer | None = None
    ) -> AsyncIterator["Session"]:
        """A sandboxed server runs on `computer`. With none, it gets an empty sandbox of its own."""
        found = await self._runtime.database.read(partial(stored_server, server=server))
        if found is None or not found.enabled:
            raise WorkyardError("This MCP server has been removed or switched off.")
        if found.declaration and found.place != "url":
            await self._unpack(self._runtime, found.declaration.folder)
        await load_sdk()
        from workyard.mcp.sdk.calls import calling

        session_for = partial(self._session, found, person, computer if found.place == "sandbox" else None)
        with calling(scene):
            await session_for().drop_if_dead()
            async with session_for().used() as session:
                yield session

    async def check(self, server: str, person: str) -> None:
        """What it finds goes into the server's row."""
        for key, known in self._sessions.items():
            if key[0] == server and known.is_resting:
                known.stop()
        with suppress(WorkyardError):
            async with self.using(server, person) as session:
                await session.refresh(anyway=True)

    async def end(self, server: str | None = None, person: str | None = None) -> None:
        chosen = [key for key in self._sessions if server in (None, key[0]) and person in (None, key[1])]
        ending = [*map(self._sessions.pop, chosen), *(self._ending if server is None else ())]
        await asyncio.gather(*(session.close() for session in ending))

    def _session(self, server: Server, person: str, computer: Computer | None) -> "Session":
        from workyard.mcp.sdk.session import Session

        self._ending = {session for session in self._ending if not session.is_gone}
        for key, session in list(self._sessions.items()):
            if key[0] == server.id and session.server.sealed_spec != server.sealed_spec:
                session.stop()  # another process has changed it
            if not (session.is_open or session.is_resting):
                self._ending.add(self._sessions.pop(key))
        if (key := (server.id, person, id(computer))) not in self._sessions:
            self._sessions[key] = Session(self._runtime, server, person, computer)
        return self._sessions[key]


def pool_of(runtime: Runtime) -> Pool:
    return _pools[runtime]


async def read_resource(runtime: Runtime, server: str, person: str, uri: str) -> list[Content]:
    """With that person's sign-in. Whoever calls it has checked their rights."""
    async with pool_of(runtime).using(server, person) as session:
        return await session.read_resource(uri)


@asynccontextmanager
async def keeping_connections(runtime: Runtime, unpack: Unpack) -> AsyncIterator[None]:
    _pools[runtime] = Pool(runtime, unpack)
    try:
        yield
    finally:
        await _pools[runtime].end()
        del _pools[runtime]


async def load_sdk() -> None:
    await asyncio.to_thread(import_module, "workyard.mcp.sdk.session")
