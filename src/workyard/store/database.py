"""SQLite for an async program: reads on a pool of threads, and writes grouped into shared commits."""

import asyncio
import fcntl
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from workyard.errors import WorkyardError
from workyard.store.migrate import migrate

T = TypeVar("T")
_Job = tuple[Callable[[Connection], Any], Future[Any]]

BUSY_SECONDS = 120


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": BUSY_SECONDS}
        )
        event.listen(self._engine, "connect", _configure)
        # Switching a new file to WAL ignores the busy timeout, so processes set up in turn.
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._transact("BEGIN", migrate)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._writer = threading.Thread(target=self._write_jobs, name="database-writer", daemon=True)
        self._writer.start()

    async def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` on one consistent view of the database."""
        return await asyncio.to_thread(self._transact, "BEGIN", work)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work`, all or nothing, and return once it is on disk."""
        future: Future[T] = Future()
        self._jobs.put((work, future))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._jobs.put(None)
        self._writer.join()
        self._engine.dispose()

    def _write_jobs(self) -> None:
        closing = False
        while not closing:
            arrived = [self._jobs.get(), *(self._jobs.get() for _ in range(self._jobs.qsize()))]
            closing = None in arrived
            if jobs := [job for job in arrived if job and job[1].set_running_or_notify_cancel()]:
                self._commit(jobs)

    def _commit(self, jobs: list[_Job]) -> None:
        """Jobs share one sync to disk. If any fails, each is run again alone, so it fails only itself."""
        try:
            # A transaction that asks for the write lock halfway fails at once instead of waiting.
            results = self._transact("BEGIN IMMEDIATE", lambda db: [work(db) for work, _ in jobs])
        except Exception as error:
            if len(jobs) == 1:
                jobs[0][1].set_exception(error)
            else:
                for job in jobs:
                    self._commit([job])
        else:
            for (_, future), result in zip(jobs, results, strict=True):
                future.set_result(result)

    def _transact(self, begin: str, work: Callable[[Connection], T]) -> T:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                return work(connection)
        except IntegrityError:
            raise
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                cause = f"another program has been writing to it for {BUSY_SECONDS} seconds"
            else:
                cause = str(error.orig)
            raise WorkyardError(f"Cannot use the database {self.path}: {cause}.") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_transact` says when a transaction begins, and of what kind
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
