"""Fires what has fallen due. The rows are the truth, so any process may do it, and several may at once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, select

from workyard.conversations.runtime import Runtime
from workyard.runs.occasions import Occasion
from workyard.store.hub import Topic
from workyard.store.schema import now
from workyard.workflows.proposing import lapse_of
from workyard.workflows.pruning import prune
from workyard.workflows.records import WORKFLOWS, workflow_row
from workyard.workflows.starting import add_firing, claim, fire, plan_or_cause
from workyard.workflows.stopping import UNCOUNTED, count_endings, halt
from workyard.workflows.tables import firings, workflows
from workyard.workflows.triggers import Trigger, fire_times, parse_trigger

ON_TIME = timedelta(minutes=2)
"""A fire that is later than this is a catch-up."""
FREQUENT = timedelta(hours=1)
"""Fires that are closer than this are announced only when something goes wrong."""
KEPT_FIRINGS = 1_000
LOOK_SECONDS = 30
"""How soon what the hub cannot tell is noticed: another process's change, or a clock that was set."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backlog:
    missed: int
    last_missed: datetime
    firing: Occasion | None
    next_due: datetime | None


def backlog(trigger: Trigger, due: datetime, at: datetime, *, catch_up: bool) -> Backlog:
    """Of the due times from `due` up to `at`, only the last can fire."""
    missed, before, times = 0, due, fire_times(trigger, due)
    while (following := next(times, None)) and following <= at:
        missed, before, due = missed + 1, due, following
    late = at - due > ON_TIME
    if late and not catch_up:
        return Backlog(missed + 1, due, None, following)
    quiet = following is not None and following - due < FREQUENT
    firing = Occasion(cause="catch_up" if late else "schedule", due_at=due, quiet=quiet)
    return Backlog(missed, before, firing, following)


async def keep_ticking(runtime: Runtime, clock: Callable[[], datetime] = now) -> None:
    """For a server's whole life. The three are apart, so that deleting a large checkout delays no fire."""

    async def fire_due(runtime: Runtime) -> float | None:
        due = await tick(runtime, at := clock())
        return None if due is None else (due - clock()).total_seconds() if due > at else 1

    await asyncio.gather(
        _repeat(runtime, fire_due, "workflows"),
        _repeat(runtime, tidy, "runs"),
        _repeat(runtime, halt_lapsed, "projects"),
    )


async def tick(runtime: Runtime, at: datetime) -> datetime | None:
    """Returns the next due time of any workflow."""
    due, projects = WORKFLOWS.where(workflows.c.next_due <= at).order_by(workflows.c.next_due), set()
    for row in await runtime.database.read(lambda db: db.execute(due).all()):
        try:
            await _fire_due(runtime, row, at)
            projects.add(row.project)
        except Exception:
            logger.exception("The workflow %s could not be fired, and will be tried again", row.id)
    for project in projects:  # once, since the whole queue is read each time
        announce(runtime, project)
    soonest: Select[datetime] = select(func.min(workflows.c.next_due))
    return await runtime.database.read(lambda db: db.scalar(soonest))


async def tidy(runtime: Runtime) -> None:
    """Count the runs that have ended, and delete those that they make too old to keep."""

    def count(workflow: str, db: Connection) -> Row[Any] | None:
        count_endings(db, workflow)
        return workflow_row(db, workflow)

    for workflow in await runtime.database.read(lambda db: {row.workflow for row in db.execute(UNCOUNTED)}):
        if row := await runtime.database.write(partial(count, workflow)):
            runtime.hub.changed("workflows", row.project)
            await prune(runtime, row)
            await runtime.database.write(partial(_forget_old_firings, workflow))


async def halt_lapsed(runtime: Runtime) -> None:
    """A firing checks for itself. This shows at once that a removed member's workflows have stopped."""

    def lapsed(db: Connection) -> list[tuple[Row[Any], str]]:
        active = db.execute(WORKFLOWS.where(workflows.c.state == "active")).all()
        return [(row, lapse) for row in active if (lapse := lapse_of(db, row._asdict()))]

    def halt_all(db: Connection) -> None:
        for row, lapse in lapsed(db):
            halt(db, row, lapse)

    if found := await runtime.database.read(lapsed):
        await runtime.database.write(halt_all)
        for project in {row.project for row, _ in found}:
            announce(runtime, project)


def announce(runtime: Runtime, project: str) -> None:
    """The queue and the project's webhook both wake at news of runs."""
    runtime.hub.changed("workflows", project)
    runtime.hub.changed("runs", project)


async def _repeat(runtime: Runtime, work: Callable[[Runtime], Awaitable[float | None]], news: Topic) -> None:
    """Whenever the hub has such news, or the seconds that `work` returns have passed."""
    with runtime.hub.watch([]) as watcher:
        while True:
            seconds = None
            try:
                seconds = await work(runtime)
            except Exception:
                logger.exception("The workflows could not be looked at, and will be again")
            seconds = LOOK_SECONDS if seconds is None else min(seconds, LOOK_SECONDS)
            await watcher.until_changed(news, seconds=seconds)


async def _fire_due(runtime: Runtime, row: Row[Any], at: datetime) -> None:
    trigger = parse_trigger(row.trigger)
    owed = await asyncio.to_thread(backlog, trigger, row.next_due, at, catch_up=row.catch_up == "one")
    planned = await plan_or_cause(runtime, row) if owed.firing else ""

    def store(db: Connection) -> None:
        if not claim(db, row, {"next_due": row.next_due}, next_due=owed.next_due):
            return
        if owed.missed:
            missed = {"until": owed.last_missed, "times": owed.missed, "reason": "No server was running."}
            add_firing(db, row.id, "schedule", row.next_due, outcome="missed", **missed)
        if owed.firing:
            fire(db, row, planned, owed.firing)

    await runtime.database.write(store)


def _forget_old_firings(workflow: str, db: Connection) -> None:
    newest = select(firings.c.due_at).filter_by(workflow=workflow).order_by(firings.c.due_at.desc())
    if too_old := db.scalar(newest.offset(KEPT_FIRINGS).limit(1)):
        db.execute(delete(firings).where(firings.c.workflow == workflow, firings.c.due_at <= too_old))
