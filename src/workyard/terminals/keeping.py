"""The terminals that this server has open, from their start to whatever ends them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count

from workyard.computer.protocol import Size
from workyard.errors import Conflict, NotFound, Offline, WorkyardError
from workyard.operations import Caller, Services
from workyard.projects.audit import record
from workyard.racing import first_of
from workyard.store.schema import new_id, now
from workyard.store.waiting import for_as_long_as
from workyard.terminals.rights import Place, check_place, held_by_run
from workyard.terminals.sandboxes import Sandbox, remove_leftovers
from workyard.terminals.shells import Shell, Terminal
from workyard.terminals.windows import ENDED, Parting

MAX_TERMINALS = 8
"""For each person."""
IDLE_MINUTES = 60
_HELD = "A run has this folder until it ends. What you change here now counts among the run's changes."


class Keeper:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._lives: dict[Shell, asyncio.Task[None]] = {}
        self._sandboxes: dict[Place, Sandbox] = {}
        self._changing = asyncio.Lock()

    def shells_of(self, person: str) -> list[Shell]:
        return [shell for shell in self._lives if shell.place.person == person and not shell.ending.done()]

    async def find(self, caller: Caller, terminal: str) -> Shell:
        for shell in self.shells_of(caller.person):
            if shell.terminal.id == terminal and await self._may_stay(caller, shell):
                return shell
        raise NotFound("You have no such terminal. It may have ended.")

    async def open(self, caller: Caller, place: Place, workspace_name: str, size: Size) -> Terminal:
        async with self._changing:
            theirs = self.shells_of(caller.person)
            if len(theirs) >= MAX_TERMINALS:
                raise Conflict(
                    f"You have {MAX_TERMINALS} terminals open, which is the limit. Close one first."
                )
            used = {shell.terminal.number for shell in theirs if shell.place.agent == place.agent}
            computer = (await self._sandbox(caller, place)).computer
            terminal = Terminal(
                id=new_id("tty"),
                number=next(number for number in count(1) if number not in used),
                agent=place.agent,
                workspace=place.workspace,
                workspace_name=workspace_name,
                root=place.root,
                access=place.access,
                enforcement=computer.enforcement,
                created_at=now(),
            )
            subject = f"{workspace_name}, with {place.access.profile} access"
            try:
                await computer.terminals.open(terminal.id, size)
                await self._services.database.write(
                    lambda db: record(db, caller, place.project, "terminal.opened", subject)
                )
            except BaseException:
                await self._release(terminal.id, place)
                raise
            shell = Shell(terminal, place, computer.terminals, size)
            self._lives[shell] = asyncio.create_task(self._live(caller, shell))
        self._services.hub.changed("workspaces", place.project)
        return terminal

    async def close(self, *shells: Shell) -> None:
        """It returns once nothing of them is left."""
        lives = [self._lives[shell] for shell in shells if shell in self._lives]
        for shell in shells:
            shell.end()
        await asyncio.shield(asyncio.gather(*lives))

    async def close_all(self) -> None:
        await self.close(*self._lives)

    async def _sandbox(self, caller: Caller, place: Place) -> Sandbox:
        if not self._sandboxes:
            await asyncio.to_thread(remove_leftovers, self._services)
        if place not in self._sandboxes:
            sandbox = Sandbox(self._services, place, partial(self._tell_refusal, place))
            await sandbox.open(caller)
            self._sandboxes[place] = sandbox
        return self._sandboxes[place]

    async def _live(self, caller: Caller, shell: Shell) -> None:
        async def is_wanted() -> bool:
            is_held = await self._services.database.read(lambda db: held_by_run(db, shell.place))
            shell.stand_warned(_HELD if is_held else None)
            return shell.unwatched_seconds < IDLE_MINUTES * 60 and await self._may_stay(caller, shell)

        watching = for_as_long_as(is_wanted, self._services.hub, "projects", "agents", "runs")
        try:
            await first_of(shell.pump(), watching, asyncio.shield(shell.ending))
        except Offline as error:
            shell.end(f"A terminal has ended. {error}")
        finally:
            shell.end()
            if shell.window:
                shell.window.part(Parting(ENDED, shell.ending.result()))
            self._services.hub.changed("workspaces", shell.place.project)
            async with self._changing:
                try:
                    await self._release(shell.terminal.id, shell.place, shell)
                finally:
                    del self._lives[shell]

    async def _release(self, terminal: str, place: Place, leaving: Shell | None = None) -> None:
        with suppress(Offline):
            await self._sandboxes[place].computer.terminals.close(terminal)
        if all(shell is leaving or shell.place != place for shell in self._lives):
            await self._sandboxes.pop(place).close()

    async def _may_stay(self, caller: Caller, shell: Shell) -> bool:
        try:
            await self._services.database.read(lambda db: check_place(db, caller, shell.place))
        except WorkyardError:
            shell.end("A terminal was closed, since you may no longer have one in its workspace.")
        return not shell.ending.done()

    def _tell_refusal(self, place: Place, reason: str) -> None:
        """Programs seldom pass on why a proxy said no."""
        for shell in self._lives:
            if shell.place == place and shell.window:
                shell.window.warn(reason)


_KEEPERS: dict[Services, Keeper] = {}


def keeper_of(services: Services) -> Keeper:
    return _KEEPERS[services]


@asynccontextmanager
async def keeping_terminals(services: Services) -> AsyncIterator[None]:
    _KEEPERS[services] = Keeper(services)
    try:
        yield
    finally:
        await _KEEPERS.pop(services).close_all()
