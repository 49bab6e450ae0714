"""Copies a database that is in use, as of one moment, into a new SQLite file."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, delete, insert, select

from workyard.errors import NotFound, WorkyardError
from workyard.store import whereabouts
from workyard.store.migrate import migrate, revision_of
from workyard.store.sqlite import BUSY_SECONDS, alone

CopyIndex = Callable[[Connection, Connection], None]
"""From the first database to the second: the search index, which each keeps in its own way."""

_NOT_COPIED = ("alembic_version", "passages")


def copy_to_file(path: Path, url: str | None, target: Path, copy_index: CopyIndex) -> str:
    """`path` and `url` are as for `Database`. It returns the schema's revision, which stays as it is."""
    if url:
        whereabouts.require_none_left_behind(path)
        revision = _copy_postgres(url, target, copy_index)
    else:
        whereabouts.require_sqlite(path)
        copy_file(path, target)
        with alone(target) as copy:
            revision = revision_of(copy)
    if revision is None:
        raise NotFound("The database is empty. Check WORKYARD_HOME and WORKYARD_DATABASE_URL.")
    return revision


def copy_file(path: Path, target: Path) -> bool:
    """Of any SQLite file. False if there is none."""
    try:
        with (
            closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", BUSY_SECONDS, uri=True)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)
    except sqlite3.Error as error:
        if not path.exists():
            return False
        raise WorkyardError(f"Cannot copy {path}: {error}.") from error
    return True


def tables_of(postgres: Connection) -> list[Table]:
    """Each comes after those that it refers to."""
    schema = MetaData()
    schema.reflect(postgres, only=lambda name, _: name not in _NOT_COPIED)
    return schema.sorted_tables


def _copy_postgres(url: str, target: Path, copy_index: CopyIndex) -> str | None:
    from workyard.store.postgres import Postgres

    def copy(source: Connection) -> str | None:
        if (revision := revision_of(source)) is None:
            return None
        target.unlink(missing_ok=True)  # a read whose connection is lost begins again
        with alone(target) as file:
            file.exec_driver_sql("PRAGMA foreign_keys=OFF")  # a row may come before one that it refers to
            file.exec_driver_sql("BEGIN")
            migrate(file, revision)
            for table in tables_of(source):
                file.execute(delete(table))  # what the migrations put there
                for rows in source.execute(select(table).execution_options(yield_per=500)).partitions():
                    file.execute(insert(table), [row._asdict() for row in rows])
            copy_index(source, file)
            file.commit()
        return revision

    with closing(Postgres(url, upgrade=False)) as postgres:
        return postgres.read(copy)
