"""Who may advance a conversation. Each change of hands raises an epoch, which fences the last holder out."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, and_, select, update

from workyard.errors import DatabaseAway, LeaseLost, NotFound
from workyard.store.database import Database
from workyard.store.schema import logs, new_id, now

RENEW_EVERY = timedelta(seconds=3)
PULSE_EVERY = timedelta(seconds=0.25)
EXPIRES_AFTER = timedelta(seconds=30)


@dataclass(frozen=True)
class Lease:
    conversation: str
    epoch: int
    abandoned_at: datetime | None
    """If the last holder never let go: the latest that it can have been alive."""


class Leases:
    """This process's leases.

    While it lives, the process holds a lock on a file named after it. The kernel drops that lock at its
    death, so others on this machine need not wait for its leases to expire, nor trust a reusable pid.
    """

    def __init__(self, database: Database, folder: Path, holder: str | None = None) -> None:
        self._database = database
        self._folder = folder
        self.holder = holder or new_id("process")
        folder.mkdir(exist_ok=True)
        self._proof = (folder / self.holder).open("w")
        fcntl.flock(self._proof, fcntl.LOCK_EX)

    def close(self) -> None:
        (self._folder / self.holder).unlink(missing_ok=True)
        self._proof.close()

    async def acquire(self, conversation: str) -> Lease | None:
        """`None` if a live process holds it."""

        def acquire(db: Connection) -> Lease | None:
            this = logs.c.id == conversation
            row = db.execute(select(logs).where(this)).first()
            if row is None:
                raise NotFound(f"There is no conversation {conversation}.")
            if self.is_held(row.holder, row.renewed_at):
                return None
            db.execute(
                update(logs).where(this).values(epoch=row.epoch + 1, holder=self.holder, renewed_at=now())
            )
            return Lease(conversation, row.epoch + 1, self._last_alive(row.holder, row.renewed_at))

        return await self._database.write(acquire)

    @asynccontextmanager
    async def holding(self, conversation: str) -> AsyncIterator[bool]:
        """For work that appends nothing under the lease. False if a live process holds it."""
        if (lease := await self.acquire(conversation)) is None:
            yield False
            return

        async def keep() -> None:
            with suppress(LeaseLost):
                while True:
                    await asyncio.sleep(RENEW_EVERY.total_seconds())
                    with suppress(DatabaseAway):
                        await self.renew(lease)

        keeper = asyncio.create_task(keep())
        try:
            yield True
        finally:
            keeper.cancel()
            await self.release(lease)

    def pulse(self) -> None:
        """Cheaper than a renewal, so it can date this process's death more closely."""
        os.utime(self._proof.fileno())

    async def renew(self, lease: Lease) -> None:
        statement = update(logs).where(_is_current(lease)).values(renewed_at=now())
        if not await self._database.write(lambda db: db.execute(statement).rowcount):
            raise LeaseLost(f"Another process has taken over conversation {lease.conversation}.")

    async def release(self, lease: Lease) -> None:
        statement = update(logs).where(_is_current(lease)).values(holder=None)
        await self._database.write(lambda db: db.execute(statement))

    async def abandon(self, lease: Lease) -> None:
        """Let go with work half done, so that the next holder recovers it as after a crash."""
        statement = update(logs).where(_is_current(lease)).values(holder=_NOBODY, renewed_at=now())
        await self._database.write(lambda db: db.execute(statement))

    def is_held(self, holder: str | None, renewed_at: datetime) -> bool:
        if holder is None or holder == _NOBODY:
            return False
        return now() < renewed_at + EXPIRES_AFTER and not self.is_dead(holder)

    def forget_the_dead(self) -> None:
        for proof in self._folder.iterdir():
            if self.is_dead(proof.name):
                proof.unlink(missing_ok=True)

    def _last_alive(self, holder: str | None, renewed_at: datetime) -> datetime | None:
        if holder is None:
            return None
        try:
            pulsed_at = datetime.fromtimestamp((self._folder / holder).stat().st_mtime, UTC)
        except FileNotFoundError:
            return renewed_at + RENEW_EVERY
        return max(pulsed_at, renewed_at) + 2 * PULSE_EVERY

    def is_dead(self, holder: str) -> bool:
        """For certain, which can be known only of a process with this data folder."""
        try:
            with (self._folder / holder).open() as proof:
                fcntl.flock(proof, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError):  # it lives, or is not of this machine
            return False
        return True


_NOBODY = "nobody"


def abandon_all(db: Connection) -> None:
    """For a copy of a database, in which no holder is at work."""
    db.execute(update(logs).where(logs.c.holder.is_not(None)).values(holder=_NOBODY))


def _is_current(lease: Lease) -> ColumnElement[bool]:
    return and_(logs.c.id == lease.conversation, logs.c.epoch == lease.epoch)
