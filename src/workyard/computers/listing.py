"""Listing, renaming and revoking computers."""

from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, select, update

from workyard.computer.remote.report import ComputerReport
from workyard.computers.records import (
    ComputerKind,
    Known,
    all_computers,
    check_name,
    computer_of,
    computers_for,
)
from workyard.computers.tables import computers, leftovers
from workyard.errors import NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.credentials import digest
from workyard.projects.fields import Name
from workyard.projects.people import Person, person_of
from workyard.projects.roles import runs_platform
from workyard.store.schema import now
from workyard.values import Value

ComputerAction = Literal["use", "rename", "revoke"]


class ComputerDetails(Value):
    id: str
    kind: ComputerKind
    name: str
    owner: Person | None
    """Of a paired one."""
    online: bool
    seen_at: datetime | None
    problem: str | None
    """Why it cannot connect, such as that it has another version of Workyard."""
    report: ComputerReport | None
    """What a paired one last said of itself. Only its owner is shown it."""
    can: list[ComputerAction]


class ComputerChange(Body):
    name: Name


@operation("GET", "/computers")
async def list_computers(services: Services, caller: Caller) -> list[ComputerDetails]:
    """The server, its workers and the caller's own. Those who run the platform also see other people's."""
    return await services.database.read(lambda db: [view_of(db, caller, each) for each in _seen(db, caller)])


@operation("PATCH", "/computers/{computer}")
async def update_computer(
    services: Services, caller: Caller, computer: str, body: ComputerChange
) -> ComputerDetails:
    def rename(db: Connection) -> ComputerDetails:
        known = _find(db, caller, computer, "rename")
        check_name(db, caller.person, body.name, known.id)
        db.execute(update(computers).filter_by(id=known.id).values(name=body.name))
        record(db, caller, None, "computer.renamed", f"{known.name} to {body.name}")
        return view_of(db, caller, computer_of(db, known.id))

    renamed = await services.database.write(rename)
    services.hub.changed("computers")
    return renamed


@operation("DELETE", "/computers/{computer}")
async def revoke_computer(services: Services, caller: Caller, computer: str) -> None:
    """Its connection is closed, and its secret works no more. What ran on it stays private to its owner."""
    await services.database.write(lambda db: _revoke(db, caller, _find(db, caller, computer, "revoke")))
    services.hub.changed("computers")


async def unpair(services: Services, secret: str) -> None:
    """A computer gives up its own pairing. If that has ended already, nothing happens."""

    def revoke(db: Connection) -> bool:
        if row := db.execute(select(computers).filter_by(secret_hash=digest(secret))).first():
            _revoke(db, Caller(row.owner, operator=False, via="cli"), computer_of(db, row.id))
        return row is not None

    if await services.database.write(revoke):
        services.hub.changed("computers")


def view_of(db: Connection, caller: Caller, known: Known) -> ComputerDetails:
    return ComputerDetails(
        id=known.id,
        kind=known.kind,
        name=known.name,
        owner=person_of(db, known.owner) if known.owner else None,
        online=known.online,
        seen_at=known.seen_at,
        problem=known.problem,
        report=known.report if known.owner == caller.person else None,
        can=_actions(db, caller, known),
    )


def _revoke(db: Connection, caller: Caller, known: Known) -> None:
    forgotten = dict.fromkeys(("secret_hash", "connection", "process"))
    db.execute(update(computers).filter_by(id=known.id).values(revoked_at=now(), **forgotten))
    db.execute(delete(leftovers).filter_by(computer=known.id))
    owner = person_of(db, known.owner or "")
    record(db, caller, None, "computer.revoked", f"{known.name}, of {owner.label}")


def _seen(db: Connection, caller: Caller) -> list[Known]:
    return all_computers(db) if runs_platform(db, caller) else computers_for(db, caller.person)


def _actions(db: Connection, caller: Caller, known: Known) -> list[ComputerAction]:
    paired, theirs, in_charge = (
        known.kind == "paired",
        known.owner == caller.person,
        runs_platform(db, caller),
    )
    allowed: dict[ComputerAction, bool] = {
        "use": theirs or not paired,
        "rename": theirs if paired else in_charge,
        "revoke": paired and (theirs or in_charge),
    }
    return [action for action, may in allowed.items() if may]


def _find(db: Connection, caller: Caller, computer: str, action: ComputerAction) -> Known:
    for known in _seen(db, caller):
        if known.id == computer and action in _actions(db, caller, known):
            return known
    raise NotFound(
        f"There is no such computer, or you may not {action} it.", tip="See `workyard computers list`."
    )
