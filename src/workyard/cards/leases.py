"""A lease says that an app is on a person's screen. Workyard's own page holds it, and never the app."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from workyard.cards.tables import app_calls, app_leases
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations, decisions
from workyard.conversations.withdrawing import withdraw
from workyard.errors import NotFound
from workyard.operations import Caller, operation
from workyard.projects.credentials import is_live
from workyard.store.schema import new_id, now

LASTS = timedelta(seconds=90)
"""A browser may wake a hidden tab only once a minute."""
ENDED = "This app's lease has ended."


def grant_lease(db: Connection, caller: Caller, conversation: str, server: str) -> str:
    find_conversation(db, caller, conversation, "answer")
    db.execute(delete(app_leases).where(app_leases.c.expires_at <= now()))
    lease = new_id("lease")
    held = {"id": lease, "conversation": conversation, "server": server, "expires_at": now() + LASTS}
    db.execute(insert(app_leases).values(person=caller.person, credential=caller.credential, **held))
    return lease


def find_lease(db: Connection, caller: Caller, lease: str) -> tuple[Row[Any], Row[Any]]:
    """With its chat. It is good only in the session that took it, and while that may act in the chat."""
    theirs = select(app_leases).filter_by(id=lease, person=caller.person, credential=caller.credential)
    row = db.execute(theirs.where(app_leases.c.expires_at > now())).first()
    if row is None or (row.credential and not is_live(db, row.credential)):
        raise NotFound(ENDED)
    return row, find_conversation(db, caller, row.conversation, "answer")


def waiting_turns(db: Connection, calls: ColumnElement[bool]) -> list[tuple[str, int]]:
    """The side conversation and turn of each of these calls that waits for a person."""
    waiting = (
        select(conversations.c.id, conversations.c.turn)
        .select_from(app_calls.join(decisions, decisions.c.id == app_calls.c.decision).join(conversations))
        .where(calls, decisions.c.status == "open")
    )
    return [(row.id, row.turn) for row in db.execute(waiting)]


@operation("PUT", "/app-leases/{lease}")
async def renew_app_lease(runtime: Runtime, caller: Caller, lease: str) -> None:
    """The heartbeat. A lease that has run out cannot be renewed."""

    def renew(db: Connection) -> None:
        find_lease(db, caller, lease)
        db.execute(update(app_leases).filter_by(id=lease).values(expires_at=now() + LASTS))
        db.execute(delete(app_calls).filter_by(lease=lease).where(app_calls.c.renewed_at < now() - LASTS))

    await runtime.database.write(renew)


@operation("DELETE", "/app-leases/{lease}")
async def end_app_lease(runtime: Runtime, caller: Caller, lease: str) -> None:
    """Its calls that wait for a person are withdrawn. Those that are running go on to their end."""

    def end(db: Connection) -> list[tuple[str, int]]:
        sides = waiting_turns(db, app_calls.c.lease == lease)
        if not db.execute(delete(app_leases).filter_by(id=lease, person=caller.person)).rowcount:
            raise NotFound(ENDED)
        return sides

    for side, turn in await runtime.database.write(end):
        await withdraw(runtime.log, side, turn, caller.person, "Its app was closed.")
