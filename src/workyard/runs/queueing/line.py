"""The queue as the rows now have it, across all projects: the slots are the machine's."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from workyard.computers.naming import briefs
from workyard.conversations.metering.spending import limit_reached
from workyard.queue.tables import pauses, processes, slots
from workyard.runs.queueing.order import Entrant, Spot, extra_slots, line_up
from workyard.runs.tables import runs
from workyard.store.schema import now
from workyard.workspaces.tables import workspaces

DEFAULT_SLOTS = 3
MAX_SLOTS = 8
PAUSED = "The queue is paused."

_UNFINISHED: Select[Any] = (
    select(runs.c.id, runs.c.project, runs.c.author, runs.c.phase, runs.c.waiting_since, workspaces.c.root)
    .add_columns(runs.c.computer, runs.c.reason, runs.c.unchecked)
    .outerjoin(workspaces, workspaces.c.id == runs.c.workspace)
    .where(runs.c.phase.in_(["queued", "live"]))
    .order_by(runs.c.created_at, runs.c.id)
)


@dataclass(frozen=True)
class Line:
    slots: int
    extra: int
    live: list[str]
    spots: dict[str, Spot]
    """Of the queued and the stranded runs, in the order in which they would start."""
    paused: set[str]
    """Projects."""


def is_stranded(row: Row[Any]) -> bool:
    """It began, and its computer went offline. It holds no slot until it goes on."""
    return bool(row.phase == "live" and row.reason and not row.waiting_since)


def slots_each(db: Connection) -> int:
    """For each process that takes runs."""
    return db.scalar(select(slots.c["count"])) or DEFAULT_SLOTS


def count_takers(db: Connection) -> int:
    """Only on PostgreSQL can there be more than one."""
    return db.scalar(select(func.count()).select_from(processes).filter_by(takes_runs=True)) or 1


def read_line(db: Connection) -> Line:
    paused, rows = set(db.scalars(select(pauses.c.project))), db.execute(_UNFINISHED).all()

    @cache
    def barred(project: str, person: str) -> str | None:
        return PAUSED if project in paused else limit_reached(db, project, person)

    brief = briefs(db)

    def away(row: Row[Any]) -> str | None:
        if not row.computer or (computer := brief(row.computer)).online or computer.revoked:
            return None
        then = "The run was interrupted, and goes on" if is_stranded(row) else "The run starts"
        return f"The computer {computer.name} is offline. {then} there when it is back."

    def entrant(row: Row[Any], bar: str | None = None) -> Entrant:
        root = row.root or (row.unchecked and row.unchecked["folder"])
        return Entrant(
            row.id, row.author, root and f"{row.computer}/{root}", bar, row.waiting_since, is_stranded(row)
        )

    waiting = [row for row in rows if row.phase == "queued" or is_stranded(row)]
    queued = [entrant(row, barred(row.project, row.author) or away(row)) for row in waiting]
    live = [entrant(row) for row in rows if row.phase == "live" and not is_stranded(row)]
    served = {
        person: latest
        for person in {run.person for run in queued}
        if (latest := db.scalar(select(func.max(runs.c.started_at)).filter_by(author=person)))
    }
    count, extra = slots_each(db) * count_takers(db), extra_slots(live, now())
    spots = line_up(queued, live, count + extra, served)
    return Line(count, extra, [run.id for run in live], {spot.id: spot for spot in spots}, paused)
