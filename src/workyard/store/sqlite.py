"""Transactions on an SQLite file."""

import fcntl
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from workyard.errors import DiskFull, WorkyardError
from workyard.store.migrate import is_current, migrate
from workyard.store.whereabouts import require_sqlite

T = TypeVar("T")

BUSY_SECONDS = 120
LONG_WRITE = f"another program has been writing to it for {BUSY_SECONDS} seconds"


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._engine = _engine(path, connect_args={"timeout": BUSY_SECONDS})
        with _turn_to_open(path), _explained(self.name, if_busy=LONG_WRITE), self._engine.connect() as db:
            bring_up_to_date(db)

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._transact("BEGIN", work)

    def write(self, work: Callable[[Connection], T]) -> T:
        # A transaction that asks for the write lock halfway fails at once instead of waiting.
        return self._transact("BEGIN IMMEDIATE", work)

    def close(self) -> None:
        self._engine.dispose()

    def _transact(self, begin: str, work: Callable[[Connection], T]) -> T:
        with _explained(self.name, if_busy=LONG_WRITE), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return work(connection)


@contextmanager
def alone(path: Path) -> Iterator[Connection]:
    """The file as it is, while no other program has it open."""
    engine = _engine(path, connect_args={"timeout": 0}, poolclass=NullPool)
    in_use = "another program has it open. Stop the server, and any other Workyard command, first"
    with _turn_to_open(path), _explained(str(path), if_busy=in_use), engine.connect() as db:
        db.exec_driver_sql("PRAGMA locking_mode=EXCLUSIVE")
        db.exec_driver_sql("BEGIN EXCLUSIVE")
        db.commit()
        yield db


def bring_up_to_date(db: Connection) -> None:
    """To alter a table is to replace it. With foreign keys on, that would delete all that refers to it."""
    if is_current(db):
        return
    db.exec_driver_sql("PRAGMA foreign_keys=OFF")
    db.exec_driver_sql("BEGIN IMMEDIATE")
    migrate(db)
    if dangling := db.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise WorkyardError(
            f"The database was not upgraded: a row of {dangling.table} would name none of {dangling.parent}."
        )
    db.commit()
    db.exec_driver_sql("PRAGMA foreign_keys=ON")


def is_disk_full(error: BaseException | None) -> bool:
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", None)
    return code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


@contextmanager
def _turn_to_open(path: Path) -> Iterator[None]:
    """Switching a new file to WAL ignores the busy timeout, so processes set up in turn."""
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        require_sqlite(path)
        yield


@contextmanager
def _explained(name: str, if_busy: str) -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise
    except DatabaseError as error:
        if is_disk_full(error):
            raise DiskFull from error
        cause = (
            if_busy if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY else error.orig
        )
        raise WorkyardError(f"Cannot use the database {name}: {cause}.") from error


def _engine(path: Path, **options: object) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(path)), **options)
    event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # its user says when a transaction begins, and of what kind
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
