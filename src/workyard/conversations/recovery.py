"""Picking up unfinished work: when a server starts, and when a computer is back."""

from typing import Any

from sqlalchemy import Connection, Row, or_

from workyard.computers.naming import briefs
from workyard.conversations.listing import has_work
from workyard.conversations.rights import ROWS
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations


async def recover(runtime: Runtime) -> None:
    """Deliver the work that a restart cut off, including any that was stored but never dispatched."""
    for conversation in await runtime.database.read(unfinished):
        runtime.deliveries.deliver(conversation)


def unfinished(db: Connection) -> list[str]:
    """The conversations that would go on with no word from a person."""
    query = ROWS.where(or_(conversations.c.outcome.is_(None), conversations.c.unread > 0))
    rows = db.execute(query, {"person": None})
    return [row.id for row in rows if has_work(row) and not _only_waits(row)]


async def take_up_stranded(runtime: Runtime) -> None:
    """Deliver what waited for a computer that is now back, or never will be."""
    if not (stranded := dict(runtime.stranded)):
        return
    computers = await runtime.database.read(lambda db: [*map(briefs(db), stranded.values())])
    for conversation, computer in zip(stranded, computers, strict=True):
        if (computer.online or computer.revoked) and conversation in runtime.stranded:
            del runtime.stranded[conversation]
            runtime.deliveries.deliver(conversation)


def _only_waits(row: Row[Any]) -> bool:
    """It waits on a person, was not cut off, and has had neither a message nor a Stop since.

    A direct call never only waits, since whoever asked for it may be gone.
    """
    return bool(row.waiting and not (row.holder or row.unread or row.held or row.requester))
