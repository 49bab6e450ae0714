"""The database for an async program: reads on a pool of threads, and writes grouped into shared commits."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol, TypeVar

from sqlalchemy import Connection

from workyard.errors import DatabaseAway, DiskFull
from workyard.store import whereabouts
from workyard.store.sqlite import BUSY_SECONDS, Sqlite

__all__ = ["BUSY_SECONDS", "Database", "in_request"]

T = TypeVar("T")
FULL_DISK_RETRY_SECONDS = 0.5

in_request = ContextVar("in_request", default=False)
"""Someone is waiting for an answer, and so is told of a full disk at once."""

logger = logging.getLogger(__name__)


class _Job(NamedTuple):
    work: Callable[[Connection], Any]
    future: Future[Any]
    may_wait: bool


class Store(Protocol):
    """Blocking transactions on one kind of database. Among all processes, one writes at a time."""

    name: str
    """Where it is, with no password."""

    def read(self, work: Callable[[Connection], T]) -> T: ...
    def write(self, work: Callable[[Connection], T]) -> T: ...
    def close(self) -> None: ...


class Database:
    def __init__(self, path: Path, url: str | None = None) -> None:
        """The SQLite file at `path`, unless `url` names a PostgreSQL database. It is brought up to date."""
        self.path = path
        self.url = url
        """It may hold a password. Show `name`."""
        self._store = _open(path, url)
        self.name = self._store.name
        self.fence: Callable[[Connection], None] | None = None
        """It begins each write, and by raising refuses it."""
        self.waits_for_room = False
        """Whether writes wait, in order, while the disk is full. Those of a request never do."""
        self._stalled: list[_Job] = []
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._writer = threading.Thread(target=self._write_jobs, name="database-writer", daemon=True)
        self._writer.start()

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one consistent view of the database."""
        return await asyncio.to_thread(self._store.read, work)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work`, all or nothing, and return once it is on disk. It may be undone and run again."""
        future: Future[T] = Future()
        self._jobs.put(_Job(work, future, not in_request.get()))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self.waits_for_room = False
        self._jobs.put(None)
        self._writer.join()
        self._store.close()

    def _write_jobs(self) -> None:
        closing = False
        while not closing:
            arrived = []
            with suppress(Empty):
                arrived.append(self._jobs.get(timeout=FULL_DISK_RETRY_SECONDS if self._stalled else None))
            arrived += [self._jobs.get() for _ in range(self._jobs.qsize())]
            closing = None in arrived
            stalled, self._stalled = self._stalled, []
            if jobs := stalled + [
                job for job in arrived if job and job.future.set_running_or_notify_cancel()
            ]:
                self._commit(jobs)
            if self._stalled and not stalled:
                logger.warning("The disk that holds %s is full. Work waits until there is room.", self.name)

    def _commit(self, jobs: list[_Job]) -> None:
        """Jobs share one sync to disk. If any fails, each is run again alone, so it fails only itself."""

        def work_through(db: Connection) -> list[Any]:
            if fence := self.fence:
                fence(db)
            return [job.work(db) for job in jobs]

        try:
            results = self._store.write(work_through)
        except Exception as error:
            if len(jobs) > 1 and not isinstance(error, DatabaseAway):  # which may have committed them first
                for job in jobs:
                    if self._stalled and job.may_wait:
                        self._stalled.append(job)
                    else:
                        self._commit([job])
            elif isinstance(error, DiskFull) and self.waits_for_room and jobs[0].may_wait:
                self._stalled += jobs
            else:
                for job in jobs:
                    job.future.set_exception(error)
        else:
            for job, result in zip(jobs, results, strict=True):
                job.future.set_result(result)


def _open(path: Path, url: str | None) -> Store:
    if url is None:
        return Sqlite(path)
    from workyard.store.postgres import Postgres

    whereabouts.require_none_left_behind(path)
    postgres = Postgres(url)
    whereabouts.note_postgres(path, postgres.name)
    return postgres
