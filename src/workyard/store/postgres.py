"""Transactions on PostgreSQL. As on SQLite, one process writes at a time, and a read sees one moment."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import LockNotAvailable
from psycopg.sql import SQL, Identifier
from sqlalchemy import Connection, Engine, Table, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError, IntegrityError

from workyard.errors import DatabaseAway, DiskFull, InvalidInput, WorkyardError
from workyard.store import dialect
from workyard.store.migrate import is_current, migrate
from workyard.store.sqlite import BUSY_SECONDS, LONG_WRITE

T = TypeVar("T")

READERS = 6
"""A process's connections for reading. It has one more for writing."""
FROZEN_SECONDS = 4.0
"""A writer that keeps another waiting, and has been silent for this long, loses its connection."""
RECONNECT_SECONDS = 10.0
"""How long work waits for a database that has gone away, as it does in a restart."""

# With a bare @ or / in it, parts of a password would be taken for a host or a name, and shown in errors.
_URL = re.compile(r"postgres(ql)?://([^@/]*@)?[^@?]*(\?.*)?")
_WRITER = 0x776F726B
_DEFAULTS = {
    "application_name": "workyard",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
# PostgreSQL's own idle_in_transaction_session_timeout misses a client that froze halfway through a message.
_END_FROZEN_WRITER = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND objid = {_WRITER} AND granted AND datname = current_database()
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - make_interval(secs => %s)
"""

logger = logging.getLogger(__name__)


def connection_options(url: str) -> dict[str, Any]:
    """For `psycopg.connect`."""
    if not _URL.fullmatch(url := url.strip()):
        raise InvalidInput(
            "WORKYARD_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME. "
            "In a password, write @ as %40 and / as %2F."
        )
    try:
        return {**_DEFAULTS, **conninfo_to_dict(url), "client_encoding": "utf8"}
    except (psycopg.Error, UnicodeError):  # its message quotes the URL
        raise InvalidInput(
            "WORKYARD_DATABASE_URL has an option that PostgreSQL does not know, or a stray % or space. "
            "Write those as %25 and %20."
        ) from None


class Postgres:
    def __init__(self, url: str, *, upgrade: bool = True) -> None:
        options = connection_options(url)
        place = ":".join(str(options[part]) for part in ("host", "port") if part in options)
        self.name = f"{options.get('dbname', 'PostgreSQL')} at {place or 'this computer'}"
        self._readers, self._writer = _engine(options, READERS), _engine(options, 1)
        self._opening = True
        """Only the operator reads what goes wrong meanwhile. Anyone may read a later error."""
        try:
            if not self._transact(self._is_current, writing=False, patience=0) and upgrade:
                self.write(migrate)
        except BaseException:
            self.close()
            raise
        self._opening = False

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._transact(work, writing=False, patience=RECONNECT_SECONDS)

    def write(self, work: Callable[[Connection], T]) -> T:
        return self._transact(work, writing=True, patience=RECONNECT_SECONDS)

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()

    def _transact(self, work: Callable[[Connection], T], *, writing: bool, patience: float) -> T:
        """Work whose connection is lost is run again, unless it may have been committed."""
        engine, begin = (self._writer, self._begin_writing) if writing else (self._readers, _begin_reading)
        lost_at = None
        while True:
            connected = in_doubt = False
            try:
                with engine.connect() as db:
                    connected = True
                    begin(db)
                    result = work(db)
                    _refuse_if_spoilt(db)
                    in_doubt = writing
                    db.commit()
                    return result
            except IntegrityError:
                raise
            except psycopg.Error as error:
                raise self._refused(error) from error
            except DBAPIError as error:
                if not isinstance(error.orig, psycopg.Error):  # it is the file's, in a move
                    raise
                if connected and not error.connection_invalidated:
                    raise self._refused(error.orig) from error
                if in_doubt:
                    raise self._away(error.orig, "The last change may or may not have been saved.") from None
                lost_at = lost_at or time.monotonic()
                if (waited := time.monotonic() - lost_at) >= patience:
                    raise self._away(error.orig, "Try again in a moment.") from None
                time.sleep(min(waited, 0.5))

    def _begin_writing(self, db: Connection) -> None:
        """Each statement takes a new view, and so sees all that the writer before it committed."""
        began, look_every_ms = time.monotonic(), round(FROZEN_SECONDS * 1000 / 4)
        while time.monotonic() - began < BUSY_SECONDS:
            try:
                db.exec_driver_sql(
                    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {look_every_ms}; "
                    f"SELECT pg_advisory_xact_lock({_WRITER}); SET LOCAL lock_timeout = '{BUSY_SECONDS}s'"
                )
            except DBAPIError as error:
                if not isinstance(error.orig, LockNotAvailable):
                    raise
                db.rollback()
                db.exec_driver_sql(_END_FROZEN_WRITER, (FROZEN_SECONDS,))
            else:
                return
        raise DatabaseAway(self._cannot(LONG_WRITE))

    def _is_current(self, db: Connection) -> bool:
        if (encoding := db.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise WorkyardError(self._cannot(f"its encoding is {encoding}. Create one with ENCODING 'UTF8'"))
        tables = {*inspect(db).get_table_names()}
        if tables and not tables >= {"alembic_version", "logs", "events"}:
            raise WorkyardError(self._cannot("it has another program's tables. Create one for Workyard"))
        return is_current(db)

    def _refused(self, cause: psycopg.Error) -> WorkyardError:
        full = isinstance(cause, psycopg.errors.DiskFull)
        return DiskFull("The database's disk") if full else WorkyardError(self._cannot(cause))

    def _cannot(self, cause: object) -> str:
        return f"Cannot use the database{f' {self.name}' if self._opening else ''}: {_gist(cause)}."

    def _away(self, cause: psycopg.Error, then: str) -> DatabaseAway:
        """The cause names the host, and so goes to the log."""
        if self._opening:
            return DatabaseAway(self._cannot(cause))
        logger.warning("Cannot reach the database %s: %s.", self.name, _gist(cause))
        return DatabaseAway(f"The database cannot be reached. {then}")


def copy_in(db: Connection, table: Table, rows: Iterable[Sequence[object]]) -> None:
    columns = SQL(", ").join(Identifier(each.name) for each in table.c)
    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table.name), columns)
    with _driver(db).cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def _gist(cause: object) -> str:
    """The lines after the first may quote a row."""
    return " ".join(str(cause).partition("\n")[0].split()).rstrip(".")


def _engine(options: dict[str, Any], connections: int) -> Engine:
    engine = create_engine(
        dialect.URL,
        connect_args={**options, "autocommit": True},  # `_transact` says when one begins, and of what kind
        pool_size=connections,
        max_overflow=0,
        pool_timeout=None,
        pool_use_lifo=True,
        hide_parameters=True,
    )
    event.listen(engine, "connect", dialect.adapt)
    return engine


def _begin_reading(db: Connection) -> None:
    db.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")


def _refuse_if_spoilt(db: Connection) -> None:
    """After a failed statement, PostgreSQL answers COMMIT by rolling back, and reports no error."""
    if _driver(db).pgconn.transaction_status == psycopg.pq.TransactionStatus.INERROR:
        raise RuntimeError("Work went on after a failed statement. It needs `db.begin_nested()`.")


def _driver(db: Connection) -> psycopg.Connection[Any]:
    return cast("psycopg.Connection[Any]", db.connection.driver_connection)
