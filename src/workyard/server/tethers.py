"""The paired computers that have dialled this process, each for as long as it is allowed to stay."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from workyard.computer.remote.channel import REPLACED, REVOKED, TRY_AGAIN, Channel
from workyard.computer.remote.greeting import OtherProtocol
from workyard.computer.remote.report import ComputerReport
from workyard.computer.remote.tether import Tether
from workyard.computers import presence
from workyard.computers.records import Known, computer_of
from workyard.conversations.runtime import Runtime
from workyard.errors import DatabaseAway, WorkyardError
from workyard.racing import first_of
from workyard.store.schema import new_id, now
from workyard.store.waiting import for_as_long_as
from workyard.workspaces.leftovers import clear_leftovers

NOTE_ALIVE_AFTER = timedelta(seconds=10)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dismissal:
    code: int
    reason: str


_REPLACED = Dismissal(REPLACED, "Another process has connected with this computer's secret.")


@dataclass(eq=False)
class _Call:
    """One connection."""

    id: str = field(default_factory=lambda: new_id("link"))
    recorded: bool = False
    """It has reported, and so has been the one in its computer's row."""
    online: asyncio.Event = field(default_factory=asyncio.Event)
    dismissed: asyncio.Future[Dismissal] = field(default_factory=asyncio.Future)

    def dismiss(self, why: Dismissal) -> None:
        if not self.dismissed.done():
            self.dismissed.set_result(why)


class Tethers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._tethers: dict[str, Tether] = {}
        """Each outlasts its connection, since the computer may dial again within its lease."""
        self._calls: dict[str, _Call] = {}

    async def carry(self, computer: Known, channel: Channel) -> Dismissal | None:
        """Until the channel breaks, or the computer is sent away."""
        if computer.id not in self._tethers:
            self._tethers[computer.id] = Tether(computer.name, partial(self._reported, computer.id))
        if earlier := self._calls.get(computer.id):
            earlier.dismiss(_REPLACED)
        call = self._calls[computer.id] = _Call()
        attaching = partial(self._runtime.machines.attaching, computer.id)
        try:
            await first_of(
                self._tethers[computer.id].attach(channel, attaching),
                self._clear(computer.id, call),
                asyncio.shield(call.dismissed),
            )
        except OtherProtocol as error:
            note = partial(presence.note_turned_away, computer=computer.id, why=str(error))
            await self._runtime.database.write(note)
            raise
        finally:
            if self._calls.get(computer.id) is call:
                del self._calls[computer.id]
            with suppress(WorkyardError):  # it then counts as offline for not having been seen
                await self._runtime.database.write(lambda db: presence.note_gone(db, call.id))
            self._runtime.hub.changed("computers")
        return call.dismissed.result() if call.dismissed.done() else None

    async def keep(self) -> None:
        """For a server's whole life."""

        async def look() -> bool:
            try:
                await self._review()
                await self._bury()
            except Exception:
                logger.exception("The paired computers could not be looked at, and will be again")
            return True

        try:
            await for_as_long_as(look, self._runtime.hub, "computers", "projects")
        finally:
            for tether in self._tethers.values():
                tether.end()

    async def _clear(self, computer: str, call: _Call) -> None:
        """It loses the folders that were deleted while it was away. This never returns."""
        await call.online.wait()
        with suppress(DatabaseAway):
            await clear_leftovers(self._runtime, computer)
        await asyncio.Event().wait()

    async def _reported(self, computer: str, report: ComputerReport) -> None:
        def note(db: Connection, call: _Call) -> None:
            if not call.recorded:
                presence.note_connected(db, computer, call.id, self._runtime.leases.holder)
            presence.note_report(db, call.id, report)

        if call := self._calls.get(computer):
            try:
                await self._runtime.database.write(partial(note, call=call))
            except WorkyardError as error:  # it would stay connected, and count as offline
                call.dismiss(Dismissal(TRY_AGAIN, str(error)))
                return
            call.recorded = True
            call.online.set()
            self._runtime.hub.changed("computers")

    async def _review(self) -> None:
        def standing(db: Connection, computer: str) -> tuple[Known, str | None, str | None]:
            known = computer_of(db, computer)
            return known, presence.refusal(db, known), presence.connection_of(db, computer)

        database = self._runtime.database
        for computer in [*self._tethers]:
            call = self._calls.get(computer)
            settled = call is None or call.recorded
            known, refusal, connection = await database.read(partial(standing, computer=computer))
            self._tethers[computer].name = known.name
            if refusal:
                self._cut(computer, Dismissal(REVOKED, refusal))
            elif not settled or call is not self._calls.get(computer):
                continue
            elif connection and known.process not in (None, self._runtime.leases.holder):
                self._cut(computer, _REPLACED)
            elif call and connection is None:  # it was buried while this process stood still
                call.recorded = False
                if known.report:
                    await self._reported(computer, known.report)
            elif call and known.seen_at and now() - known.seen_at > NOTE_ALIVE_AFTER:
                await database.write(partial(presence.note_alive, computer=computer))

    def _cut(self, computer: str, why: Dismissal) -> None:
        if call := self._calls.get(computer):
            call.dismiss(why)
        self._tethers.pop(computer).end()

    async def _bury(self) -> None:
        database, lives = self._runtime.database, self._runtime.leases.is_held
        for connection in await database.read(lambda db: presence.orphaned(db, lives)):
            await database.write(partial(presence.note_gone, connection=connection))
            self._runtime.hub.changed("computers")
