"""Copies an SQLite database into a new PostgreSQL one, all or nothing."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, Table, Text, cast, delete, func, select, text

from workyard.errors import Conflict, NotFound, WorkyardError
from workyard.store import whereabouts
from workyard.store.copying import CopyIndex, tables_of
from workyard.store.migrate import migrate, revision_of
from workyard.store.postgres import Postgres, copy_in
from workyard.store.sqlite import alone, bring_up_to_date
from workyard.values import Value


class Moved(Value):
    file: str
    database: str
    rows: int


def move(path: Path, url: str, copy_index: CopyIndex) -> Moved:
    """The file stays, but the data folder no longer opens it."""
    whereabouts.require_sqlite(path)
    if not path.exists():
        raise NotFound(f"There is no {path} to move. Check WORKYARD_HOME.")
    with alone(path) as source:  # until it is noted, or another process could write what is then left behind
        database, rows = copy_whole(source, url, copy_index)
        whereabouts.note_postgres(path, database)
    return Moved(file=str(path), database=database, rows=rows)


def copy_whole(source: Connection, url: str, copy_index: CopyIndex) -> tuple[str, int]:
    """Returns the new database's name, and how many rows it got. Its commit comes last."""
    with closing(Postgres(url, upgrade=False)) as postgres:

        def copy(target: Connection) -> int:
            _require_vacant(target, postgres.name)
            migrate(target)
            rows = copy_tables(source, target)
            copy_index(source, target)
            target.exec_driver_sql("ANALYZE")
            return rows

        bring_up_to_date(source)
        return postgres.name, postgres.write(copy)


def require_vacant(url: str) -> None:
    with closing(Postgres(url, upgrade=False)) as postgres:
        postgres.read(lambda db: _require_vacant(db, postgres.name))


def copy_tables(source: Connection, target: Connection) -> int:
    """Returns how many rows there were."""
    return sum(_copy(table, source, target) for table in tables_of(target))


def _require_vacant(db: Connection, name: str) -> None:
    if revision_of(db) and db.scalar(text("SELECT 1 FROM people LIMIT 1")):
        raise Conflict(
            f"The database {name} holds an installation already. Name a new one in WORKYARD_DATABASE_URL."
        )


def _copy(table: Table, source: Connection, target: Connection) -> int:
    target.execute(delete(table))  # what the migrations put there
    query = _everything_in(table)
    copy_in(target, table, source.execute(query))
    sent = _fingerprint(source.execute(query))
    with target.execute(query.execution_options(yield_per=500)) as arrived:
        if _fingerprint(arrived) != sent:
            raise WorkyardError(
                f"The table {table.name} did not arrive as it was sent, so nothing was moved."
            )
    if (counted := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counted.name)
        target.execute(select(func.setval(sequence, func.max(counted))))
    return sent[0]


def _everything_in(table: Table) -> Select[Any]:
    """SQLite gives a number for JSON that is only a number."""
    return select(*(cast(each, Text) if isinstance(each.type, Text) else each for each in table.c))


def _fingerprint(rows: Iterable[Sequence[object]]) -> tuple[int, int]:
    """Their count, and a sum that their order does not change."""
    hashes = [hash(tuple(row)) for row in rows]
    return len(hashes), sum(hashes)
