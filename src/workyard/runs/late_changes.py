"""The diff of a run that was stopped while its computer was out of reach. It is taken once that is back."""

import logging
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from workyard.computer.remote.line import LEASE_SECONDS
from workyard.computers.records import all_computers
from workyard.computers.tables import computers
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, DatabaseAway, DiskFull, InvalidInput, Offline, WorkyardError
from workyard.events import ChangesRecorded, TurnStarted
from workyard.runs.records import RUNS
from workyard.runs.tables import runs
from workyard.store.waiting import for_as_long_as
from workyard.values.changes import Changes, Span
from workyard.workspaces.machines import Unpaired, machine_of, snapshots_of

PATIENCE_SECONDS = 5
"""For a folder that is busy. It is then left until the next look."""

logger = logging.getLogger(__name__)


async def keep_recording(runtime: Runtime) -> None:
    """For a server's whole life."""

    async def look() -> bool:
        try:
            for run in await runtime.database.read(_unrecorded):
                try:
                    await _settle(runtime, run)
                except WorkyardError as error:
                    logger.info("The changes of %s cannot be recorded for now. %s", run.id, error)
        except Exception:
            logger.exception("The stopped runs could not be looked at, and will be again")
        return True

    await for_as_long_as(look, runtime.hub, "computers")


def _unrecorded(db: Connection) -> list[Row[Any]]:
    """Those whose computer is back, or never will be."""
    back = [each.id for each in all_computers(db) if each.online and each.kind != "server"]
    revoked = select(computers.c.id).where(computers.c.revoked_at.is_not(None))
    stopped = select(runs.c.id, runs.c.tally).filter_by(outcome="stopped")
    stopped = stopped.where(runs.c.computer.in_([*back, *db.scalars(revoked)]))
    wanted = [run for run, tally in db.execute(stopped) if tally.get("stop_unconfirmed")]
    return list(db.execute(RUNS.where(runs.c.id.in_(wanted))))


async def _settle(runtime: Runtime, run: Row[Any]) -> None:
    """The error's own words are not kept: everyone in the project sees why, and they may quote a file."""
    try:
        await _record(runtime, run)
    except Unpaired:
        await _give_up(runtime, run, "its computer is no longer paired")
    except (Offline, Conflict, DatabaseAway, DiskFull):
        raise
    except InvalidInput:
        await _give_up(runtime, run, "its computer no longer allowed its folder to be read")
    except WorkyardError as error:
        logger.warning("The changes of %s cannot be recorded. %s", run.id, error)
        await _give_up(runtime, run, "its folder could not be recorded when its computer was back")


async def _record(runtime: Runtime, run: Row[Any]) -> None:
    """Its commands ended with the lease at the latest, so whatever changed after that is someone else's."""
    until = run.ended_at + timedelta(seconds=LEASE_SECONDS)
    folders = (await machine_of(runtime, run.computer)).folders
    began = next(each for each in reversed(await runtime.log.read(run.id)) if isinstance(each, TurnStarted))
    if not (began.snapshot and await folders.in_place(run.folder)):
        await _give_up(runtime, run, "its folder had gone when its computer was back")
        return
    async with snapshots_of(runtime, run.computer, run.folder) as stored, stored.exclusive(PATIENCE_SECONDS):
        span = Span(before=began.snapshot, after=await stored.retake(began.snapshot, until))
        changes = await stored.changes([span], diffs=False)
        await runtime.log.append(run.id, ChangesRecorded(span=span, changes=changes))


async def _give_up(runtime: Runtime, run: Row[Any], why: str) -> None:
    unknown = Changes(uncovered=(f"whatever it changed, since {why}",))
    await runtime.log.append(run.id, ChangesRecorded(span=None, changes=unknown))
