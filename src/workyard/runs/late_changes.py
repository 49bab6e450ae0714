"""The diff of a run that was stopped while its computer was out of reach. It is taken once that is back."""

import logging
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from workyard.computer.remote.line import LEASE_SECONDS
from workyard.computers.records import all_computers
from workyard.conversations.runtime import Runtime
from workyard.errors import WorkyardError
from workyard.events import ChangesRecorded, TurnStarted
from workyard.runs.records import RUNS
from workyard.runs.tables import runs
from workyard.store.waiting import for_as_long_as
from workyard.values.changes import Changes, Span
from workyard.workspaces.machines import machine_of, snapshots_of

PATIENCE_SECONDS = 5
"""For a folder that is busy. It is then left until the next look."""
_UNKNOWN = Changes(uncovered=("whatever it changed, since its folder had gone when its computer was back",))

logger = logging.getLogger(__name__)


async def keep_recording(runtime: Runtime) -> None:
    """For a server's whole life."""

    async def look() -> bool:
        try:
            for run in await runtime.database.read(_unrecorded):
                await _record(runtime, run)
        except Exception:
            logger.exception("The stopped runs could not be looked at, and will be again")
        return True

    await for_as_long_as(look, runtime.hub, "computers")


def _unrecorded(db: Connection) -> list[Row[Any]]:
    if not (back := [each.id for each in all_computers(db) if each.online and each.kind != "server"]):
        return []
    stopped = select(runs.c.id, runs.c.tally).where(runs.c.computer.in_(back), runs.c.outcome == "stopped")
    wanted = [run for run, tally in db.execute(stopped) if tally.get("stop_unconfirmed")]
    return list(db.execute(RUNS.where(runs.c.id.in_(wanted))))


async def _record(runtime: Runtime, run: Row[Any]) -> None:
    """Its commands ended with the lease at the latest, so whatever changed after that is someone else's."""
    until = run.ended_at + timedelta(seconds=LEASE_SECONDS)
    try:
        async with (
            snapshots_of(runtime, run.computer, run.folder) as stored,
            stored.exclusive(PATIENCE_SECONDS),
        ):
            log = await runtime.log.read(run.id)  # under the lock, since another server may be at it too
            began = next(event for event in reversed(log) if isinstance(event, TurnStarted | ChangesRecorded))
            if isinstance(began, ChangesRecorded):
                return
            span, changes = None, _UNKNOWN
            folders = (await machine_of(runtime, run.computer)).folders
            if began.snapshot and await folders.in_place(run.folder):
                span = Span(before=began.snapshot, after=await stored.retake(began.snapshot, until))
                changes = await stored.changes([span], diffs=False)
            await runtime.log.append(run.id, ChangesRecorded(span=span, changes=changes))
    except WorkyardError as error:
        logger.info("The changes of %s cannot be recorded for now. %s", run.id, error)
