"""Giving disk space back: unreferenced snapshots, old temporary files and direct calls, abandoned uploads."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, delete, select

from workyard.computers.records import all_computers
from workyard.conversations.composing.staging import collect_abandoned
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations
from workyard.errors import WorkyardError
from workyard.events import (
    ChangesRecorded,
    ChangesUndone,
    DelegateReported,
    EnginePrompted,
    Event,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
    parse_event,
)
from workyard.operations import Caller, operation
from workyard.store.schema import events, logs, now
from workyard.values import Value
from workyard.values.changes import Span
from workyard.values.details import DelegateReport
from workyard.workspaces.leftovers import clear_leftovers
from workyard.workspaces.machines import Located, machine_of, snapshots_of
from workyard.workspaces.records import require_operator
from workyard.workspaces.tables import workspaces

CLEAN_EVERY = timedelta(days=1)
KEEP_TEMPORARY_FILES = timedelta(days=7)
KEEP_DIRECT_CALLS = {"app": timedelta(days=7), "client": timedelta(days=30)}
"""By the kind of their requester, from the last call in their side conversation."""
BUSY_WORKSPACE_SECONDS = 1

_COMPUTER = select(workspaces.c.computer).join(conversations)
_NAME_SNAPSHOTS = (
    "turn_started",
    "engine_prompted",
    "tool_started",
    "tool_finished",
    "delegate_reported",
    "turn_ended",
    "changes_recorded",
    "changes_undone",
)


class CleaningReport(Value):
    snapshot_bytes_freed: int


@operation("POST", "/clean")
async def clean_up(runtime: Runtime, caller: Caller) -> CleaningReport:
    """For the operator: do now what is otherwise done once a day."""
    require_operator(caller)
    return CleaningReport(snapshot_bytes_freed=await clean(runtime))


async def clean(runtime: Runtime) -> int:
    """Returns how many bytes of snapshots were freed."""
    _stamp(runtime).touch()
    runtime.leases.forget_the_dead()
    await _clear_temporary(runtime)
    await _forget_direct_calls(runtime)
    for computer in await runtime.database.read(all_computers):
        await clear_leftovers(runtime, computer.id)
    await asyncio.to_thread(collect_abandoned, runtime.settings)
    everywhere = select(workspaces.c.computer, workspaces.c.root).distinct()
    places = await runtime.database.read(lambda db: db.execute(everywhere).all())
    return sum([await collect(runtime, Located(*place)) for place in places])


def computers_of(db: Connection, wanted: Sequence[str]) -> dict[str, str | None]:
    """Each conversation's. A run that has not begun has none."""
    return {each: db.scalar(_COMPUTER.where(conversations.c.id == each)) for each in wanted}


async def clean_if_due(runtime: Runtime) -> None:
    stamp = _stamp(runtime)
    if not stamp.exists():
        stamp.touch()
    elif time.time() - stamp.stat().st_mtime > CLEAN_EVERY.total_seconds():
        await clean(runtime)


async def collect(runtime: Runtime, place: Located) -> int:
    """The folder itself is never read, and need not exist any more. One that is busy, or offline, is left."""
    try:
        async with (
            snapshots_of(runtime, *place) as stored,
            stored.exclusive(BUSY_WORKSPACE_SECONDS),
        ):
            keep = await runtime.database.read(partial(_referenced, place))
            return 0 if keep is None else await stored.collect(keep)
    except WorkyardError:
        return 0


async def _forget_direct_calls(runtime: Runtime) -> None:
    """A program may call every second for as long as it runs, and nobody can delete its calls by hand."""
    row = conversations.c
    ended = select(row.id, row.requester, row.updated_at).where(
        row.origin == "direct", row.outcome.is_not(None)
    )

    def forget(db: Connection) -> dict[str, str | None]:
        due = [side for side, by, at in db.execute(ended) if at < now() - KEEP_DIRECT_CALLS[by["kind"]]]
        where = computers_of(db, due)
        for side in due:
            db.execute(delete(logs).filter_by(id=side))
        return where

    for side, computer in (await runtime.database.write(forget)).items():
        await runtime.discard(side, computer)


async def _clear_temporary(runtime: Runtime) -> None:
    """What people sent stays for as long as its conversation does."""
    row = conversations.c
    resting = _COMPUTER.add_columns(row.id).where(
        row.outcome.is_not(None), row.updated_at < now() - KEEP_TEMPORARY_FILES
    )
    by_computer: defaultdict[str, list[str]] = defaultdict(list)
    for computer, conversation in await runtime.database.read(lambda db: db.execute(resting).all()):
        by_computer[computer].append(conversation)

    for computer, theirs in by_computer.items():
        with suppress(WorkyardError):  # there is always tomorrow
            machine = await machine_of(runtime, computer)
            await machine.conversations.tidy([each for each in theirs if not runtime.has_open(each)])


def _referenced(place: Located, db: Connection) -> list[str] | None:
    """`None` in the middle of an engine's turn, whose log does not name all that it needs."""
    here = select(conversations.c.id).join(workspaces).filter_by(**place._asdict())
    query = select(events.c.json).where(events.c.conversation.in_(here), events.c.type.in_(_NAME_SNAPSHOTS))
    spans: set[str] = set()
    unfinished: dict[tuple[str, str], str] = {}
    with_engine: set[str] = set()
    for event in map(parse_event, db.scalars(query.order_by(events.c.conversation, events.c.seq))):
        if isinstance(event, TurnStarted) and event.snapshot:
            spans.add(event.snapshot)
        if isinstance(event, ToolStarted) and event.snapshot:
            unfinished[event.conversation, event.call] = event.snapshot
        if isinstance(event, EnginePrompted):
            with_engine.add(event.conversation)
        if isinstance(event, TurnEnded):
            with_engine.discard(event.conversation)
        if isinstance(event, ToolFinished):
            unfinished.pop((event.conversation, event.call), None)
        spans.update(snapshot for span in _spans_in(event) for snapshot in (span.before, span.after))
    return None if with_engine else [*spans, *unfinished.values()]


def _spans_in(event: Event) -> Sequence[Span]:
    """A delegate's own log names its spans too, but a fork outlives that."""
    match event:
        case ToolFinished(details=DelegateReport() as report) | DelegateReported(report=report):
            return report.spans
        case ToolFinished() | TurnEnded() | ChangesRecorded() | ChangesUndone() if event.span:
            return [event.span]
    return []


def _stamp(runtime: Runtime) -> Path:
    return runtime.settings.state / "cleaned"
