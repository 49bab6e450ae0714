"""Which computers there are, and who may use each."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, Row, or_, select

from workyard.computer.remote.report import ComputerReport
from workyard.computers.tables import computers
from workyard.errors import Conflict, NotFound
from workyard.operations import Caller
from workyard.projects.roles import memberships
from workyard.store.schema import now

ComputerKind = Literal["server", "worker", "paired"]

OFFLINE_AFTER = timedelta(seconds=45)
"""Since it was last seen, for when the process that would say so has died."""

_LIVE = select(computers).filter_by(revoked_at=None)


@dataclass(frozen=True)
class Known:
    id: str
    kind: ComputerKind
    name: str
    owner: str | None
    """Only a paired one has an owner, and nobody else may use it."""
    online: bool
    revoked: bool
    seen_at: datetime | None
    report: ComputerReport | None
    """A paired one's latest."""
    process: str | None
    """The one that a paired computer is connected to."""
    problem: str | None


def computer_of(db: Connection, computer: str) -> Known:
    """By id, whoever asks, and revoked or not."""
    row = db.execute(select(computers).filter_by(id=computer)).first()
    if row is None:
        raise NotFound(f"There is no computer {computer}.")
    return _known(row)


def owner_of(db: Connection, computer: str | None) -> str | None:
    owner: str | None = db.scalar(select(computers.c.owner).filter_by(id=computer))
    return owner


def computers_for(db: Connection, person: str) -> list[Known]:
    """Those that they may use: the server, then the workers, then their own."""
    rows = db.execute(_LIVE.where(or_(computers.c.kind != "paired", computers.c.owner == person)))
    return _in_order([_known(row) for row in rows])


def all_computers(db: Connection) -> list[Known]:
    return _in_order([_known(row) for row in db.execute(_LIVE)])


def paired_by(db: Connection, person: str) -> list[Known]:
    return [each for each in computers_for(db, person) if each.owner]


def find_computer(db: Connection, caller: Caller, wanted: str) -> Known:
    """One that the caller may use, by its id or its name."""
    usable = computers_for(db, caller.person)
    by_id = (each for each in usable if each.id == wanted)
    by_name = (each for each in reversed(usable) if each.name.casefold() == wanted.casefold())
    if found := next(by_id, None) or next(by_name, None):
        return found
    raise NotFound(f"There is no computer {wanted} that you can use.", tip="See `workyard computers list`.")


def check_may_use(db: Connection, person: str, computer: str) -> Known:
    """For a computer that was chosen earlier, and may have been revoked since."""
    known = computer_of(db, computer)
    if known.owner not in (None, person):
        raise NotFound("That computer is someone else's, and only they can work on it.")
    if known.revoked:
        raise NotFound(f"The computer {known.name} is no longer paired.")
    return known


def may_pair(db: Connection, person: str) -> bool:
    """It is also what keeps their computers connected."""
    return any(member.has("chat") for member in memberships(db, person).values())


def check_name(db: Connection, person: str, name: str, renamed: str | None = None) -> None:
    for each in computers_for(db, person):
        if each.id != renamed and name.casefold() in (each.id, each.name.casefold()):
            if each.owner:
                raise Conflict(f"You have a computer called {name}. Revoke it, or choose another name.")
            raise Conflict(f"A shared computer is called {name}. Choose another name.")


def _in_order(found: list[Known]) -> list[Known]:
    return sorted(found, key=lambda each: (each.kind == "paired", each.kind, each.name.casefold(), each.id))


def _known(row: Row[Any]) -> Known:
    lately = row.seen_at is not None and now() - row.seen_at < OFFLINE_AFTER
    online = {
        "server": True,
        "worker": lately and row.process is not None,
        "paired": lately and row.connection is not None,
    }[row.kind]
    return Known(
        id=row.id,
        kind=row.kind,
        name=row.name,
        owner=row.owner,
        online=online,
        revoked=row.revoked_at is not None,
        seen_at=row.seen_at,
        report=ComputerReport.model_validate(row.report) if row.report and row.kind == "paired" else None,
        process=row.process if online else None,
        problem=row.problem,
    )
