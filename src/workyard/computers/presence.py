"""Which computers are there now. It is kept in rows, so that every process knows."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Connection, select, update

from workyard.computer.remote.report import ComputerReport
from workyard.computers.records import Known, computer_of, may_pair
from workyard.computers.tables import computers
from workyard.errors import NotSignedIn
from workyard.projects.credentials import digest
from workyard.store.schema import now

_UNPAIRED = "This computer is not paired, or its pairing was revoked."


def admit(db: Connection, secret: str) -> Known:
    """The computer whose secret it is."""
    if (found := db.scalar(select(computers.c.id).filter_by(secret_hash=digest(secret)))) is None:
        raise NotSignedIn(_UNPAIRED)
    if why := refusal(db, known := computer_of(db, found)):
        raise NotSignedIn(why)
    return known


def refusal(db: Connection, known: Known) -> str | None:
    if known.revoked or known.owner is None:
        return _UNPAIRED
    return None if may_pair(db, known.owner) else "This computer's owner may no longer work on this server."


def note_connected(db: Connection, computer: str, connection: str, process: str) -> None:
    """It takes the place of any other connection."""
    this = update(computers).filter_by(id=computer, revoked_at=None)
    db.execute(this.values(connection=connection, process=process, problem=None))


def note_turned_away(db: Connection, computer: str, why: str) -> None:
    db.execute(update(computers).filter_by(id=computer).values(problem=why))


def note_report(db: Connection, connection: str, report: ComputerReport) -> None:
    said = report.model_dump(mode="json")
    db.execute(update(computers).filter_by(connection=connection).values(report=said, seen_at=now()))


def connection_of(db: Connection, computer: str) -> str | None:
    connection: str | None = db.scalar(select(computers.c.connection).filter_by(id=computer))
    return connection


def note_alive(db: Connection, computer: str) -> None:
    db.execute(update(computers).filter_by(id=computer).values(seen_at=now()))


def note_gone(db: Connection, connection: str) -> None:
    db.execute(update(computers).filter_by(connection=connection).values(connection=None, process=None))


def orphaned(db: Connection, lives: Callable[[str, datetime], bool]) -> list[str]:
    """The connections of processes that have died. `lives` is told when each last wrote of its own."""
    rows = db.execute(select(computers).where(computers.c.connection.is_not(None)))
    return [row.connection for row in rows if not lives(row.process, row.seen_at)]
