"""Gives slots to queued runs and has them delivered. The rows are the truth, so any process may do it."""

import asyncio
import logging
from collections.abc import Collection

from sqlalchemy import Connection, bindparam, func, select, update

from workyard import events as ev
from workyard.computers.records import computer_of
from workyard.conversations.delegation.delegate_rows import root_of
from workyard.conversations.recovery import take_up_stranded
from workyard.conversations.rights import is_run
from workyard.conversations.runtime import Runtime
from workyard.engine.journal import POLL_SECONDS
from workyard.errors import DatabaseAway, LeaseLost, Offline, WorkyardError, in_words
from workyard.operations import Caller
from workyard.queue.tables import pauses
from workyard.runs import rows
from workyard.runs.deleting import remove_agents_runs
from workyard.runs.queueing.line import read_line
from workyard.runs.queueing.preparing import prepare
from workyard.runs.records import RUNS, find_run, run_row
from workyard.runs.tables import runs
from workyard.store.log import open_log
from workyard.store.schema import Moment, logs, now
from workyard.workspaces.machines import Unpaired

SWEEP_SECONDS = 5
"""How soon time's passing is noticed: a wait that has lasted an hour, a new day's limit, a dead process."""
RETRY_SECONDS = 1

_NEWS = (
    *rows.WAITS,
    *rows.GOES_ON,
    ev.MessageSent,
    ev.TurnStarted,
    ev.StopRequested,
    ev.TurnEnded,
    ev.ChangesRecorded,
)
_CLAIM = (
    update(runs)
    .where(runs.c.id.in_(bindparam("chosen", expanding=True)))
    .values(phase="live", reason=None)
    .values(started_at=func.coalesce(runs.c.started_at, bindparam("now", type_=Moment)))
    .returning(runs.c.project)
)
_AT_WORK = (
    select(runs.c.id, logs.c.holder, logs.c.renewed_at)
    .outerjoin(logs, logs.c.id == runs.c.id)
    .where(runs.c.phase == "live", runs.c.waiting_since.is_(None), runs.c.reason.is_(None))
    .where(runs.c.project.not_in(select(pauses.c.project)))
    .order_by(runs.c.started_at, runs.c.created_at)
)

logger = logging.getLogger(__name__)


def plug_in(runtime: Runtime) -> None:
    """A run is delivered like any conversation, except that the first delivery prepares it."""
    advance = runtime.deliveries.carrier

    async def carry(conversation: str) -> None:
        if not is_run(conversation):
            await advance(conversation)
            return
        row = await runtime.database.read(lambda db: run_row(db, conversation))
        try:
            if row and row.phase == "live" and not row.conversation:
                await prepare(runtime, conversation)
                row = await runtime.database.read(lambda db: run_row(db, conversation))
            if row and row.conversation:
                await advance(conversation)
        except (DatabaseAway, LeaseLost):
            raise
        except Offline as error:
            await (_hold_up if isinstance(error, Unpaired) else _strand)(runtime, conversation, error)
            raise
        except Exception as error:
            await _hold_up(runtime, conversation, error)
            raise
        finally:
            runtime.hub.changed("runs", row and row.project)
        row = await runtime.database.read(lambda db: run_row(db, conversation))
        if row is None or row.phase == "ended":
            await runtime.dismiss(conversation)

    def announce(event: ev.Event, project: str | None) -> None:
        if is_run(root_of(event.conversation)) and isinstance(event, _NEWS):
            runtime.hub.changed("runs", project)
            if isinstance(event, ev.TurnEnded | ev.StopRequested):
                runtime.hub.changed("tasks", project)

    runtime.deliveries.carrier = carry
    runtime.summarizers.append(rows.update_rows)
    runtime.agent_removers.append(remove_agents_runs)
    runtime.listeners.append(announce)


async def keep_dispatching(runtime: Runtime) -> None:
    """For a server's or a worker's whole life. The process that made a change sweeps after it."""
    with runtime.hub.watch([], own=True) as watcher:
        while True:
            try:
                await sweep(runtime)
                await take_up_stranded(runtime)
            except WorkyardError as error:
                logger.warning("%s", error)
            except Exception:
                logger.exception("The queue could not be looked at, and will be again")
            await watcher.until_changed("runs", "computers", seconds=SWEEP_SECONDS)


async def sweep(runtime: Runtime, only: Collection[str] | None = None) -> list[str]:
    """Fill the free slots, and deliver each run that has work which no process is doing. It returns those."""

    def starting(db: Connection) -> list[str]:
        line = read_line(db)
        if only is None:
            return [spot.id for spot in line.spots.values() if not spot.reason]
        # Nobody is there to carry out those that are ahead in the line.
        ready = [s.id for s in line.spots.values() if s.id in only and (s.wants_slot or not s.reason)]
        return ready[: max(line.slots + line.extra - len(line.live), 0)]

    def claim(db: Connection) -> set[str]:
        for run in (chosen := starting(db)):
            open_log(db, run)
        return set(db.scalars(_CLAIM, {"chosen": chosen, "now": now()}))

    def unheld(db: Connection) -> list[str]:
        return [row.id for row in db.execute(_AT_WORK) if not runtime.is_advancing(*row)]

    # It looks before it writes, so that most sweeps keep no other process from writing.
    projects = await runtime.database.write(claim) if await runtime.database.read(starting) else ()
    in_hand = runtime.deliveries.in_hand()  # one that ends meanwhile has written more than the rows show
    untended = [
        run
        for run in await runtime.database.read(unheld)
        if run not in in_hand and (only is None or run in only)
    ]
    for run in untended:
        runtime.deliveries.deliver(run)
    for project in projects:
        runtime.hub.changed("runs", project)
    return untended


async def carry_out(runtime: Runtime, operator: Caller, run: str, *, attended: bool) -> bool:
    """With no server: set one run going, after whichever others are in its way. False if it cannot start."""

    def in_the_way(db: Connection) -> tuple[list[str], bool] | None:
        if find_run(db, operator, run).phase != "queued":
            return None
        line = read_line(db)
        spot, full = line.spots[run], len(line.live) >= line.slots + line.extra
        while spot.behind in line.spots:
            spot = line.spots[spot.behind]
        free_to_go = spot.wants_slot or not spot.reason
        others = [spot.behind] if spot.behind else [] if not free_to_go else line.live if full else [spot.id]
        elsewhere = db.execute(RUNS.where(runs.c.id.in_(others))).all()
        return others, any(runtime.leases.is_held(row.holder, row.renewed_at) for row in elsewhere)

    async def set_going(wanted: str) -> bool:
        runtime.attended = attended and wanted == run
        runtime.station(wanted).own_environ = operator.environ
        return bool(await sweep(runtime, [wanted]))

    while (found := await runtime.database.read(in_the_way)) is not None:
        others, busy_elsewhere = found
        for other in others:
            if await set_going(other):
                if other != run:
                    await runtime.deliveries.finished(other)
                break
        else:
            if not busy_elsewhere and found == await runtime.database.read(in_the_way):
                return False
            await asyncio.sleep(POLL_SECONDS)
    runtime.attended, runtime.station(run).own_environ = attended, operator.environ
    if not runtime.deliveries.is_delivering(run):
        runtime.deliveries.deliver(run)
    return True


async def _strand(runtime: Runtime, run: str, error: Exception) -> None:
    """It gives up its slot, and a sweep takes it up again when its computer is back."""

    def seems_online(db: Connection) -> bool:
        return bool((row := run_row(db, run)) and row.computer and computer_of(db, row.computer).online)

    def set_aside(db: Connection) -> int:
        begun = (row := run_row(db, run)) and row.conversation
        columns = {"reason": str(error)} if begun else {"phase": "queued", "started_at": None}
        return db.execute(
            update(runs).filter_by(id=run, phase="live", waiting_since=None).values(columns)
        ).rowcount

    if await runtime.database.read(seems_online):  # the next sweep would come at once
        await asyncio.sleep(RETRY_SECONDS)
    if await runtime.database.write(set_aside):
        runtime.stranded.pop(run, None)


async def _hold_up(runtime: Runtime, run: str, error: Exception) -> None:
    """Otherwise each sweep would deliver it again, to fail again."""
    known = isinstance(error, WorkyardError | OSError)
    reason = str(in_words(error)) if known else f"Workyard failed unexpectedly: {error!r}"
    blocked = update(runs).filter_by(id=run, phase="live").values(reason=reason, waiting_since=now())
    await runtime.database.write(lambda db: db.execute(blocked))
