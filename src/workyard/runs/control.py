"""Stopping and resuming one run, tagging it, and managing the queue."""

from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, NotFound
from workyard.events import ResumeRequested, StopRequested
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record
from workyard.projects.fields import Name
from workyard.projects.roles import member_of
from workyard.queue.tables import pauses, slots
from workyard.runs.evidence import RunReport, get_run
from workyard.runs.listing import RunQueue, get_run_queue, queue_actions
from workyard.runs.queueing.line import MAX_SLOTS
from workyard.runs.queueing.preparing import clear_unused_folder
from workyard.runs.records import RUNS, find_run
from workyard.runs.rows import end_run
from workyard.runs.tables import run_tags, runs
from workyard.words import counted

MAX_TAGS = 20


class RunChange(Body):
    tags: list[Name] = Field(max_length=MAX_TAGS)


class RunQueueChange(Body):
    """What is left out stays as it is."""

    paused: bool | None = None
    """No run of the project starts, and those at work halt before their next step or call."""
    slots: Annotated[int, Field(ge=1, le=MAX_SLOTS)] | None = None


@operation("POST", "/runs/{run}/stop")
async def stop_run(runtime: Runtime, caller: Caller, run: str) -> RunReport:
    """Its processes are killed and its files are kept. One that is at work ends a moment later."""

    def stop_unless_begun(db: Connection) -> Row[Any]:
        row = find_run(db, caller, run, "stop")
        if row.phase != "ended":
            record(db, caller, row.project, "run.stopped", row.title)
        if not row.conversation:
            end_run(db, run, "stopped")
        return row

    row = await runtime.database.write(stop_unless_begun)
    if not row.conversation:
        await runtime.deliveries.cancel(run)
        await runtime.dismiss(run)
        await clear_unused_folder(runtime, run)
        runtime.hub.changed("runs", row.project)
        runtime.hub.changed("tasks", row.project)
    elif row.phase != "ended":
        await runtime.log.append(run, StopRequested(by=caller.person))
        if not runtime.serving:  # it must give up its slot, though nobody may be waiting for it
            runtime.deliveries.deliver(run)
            await runtime.deliveries.finished(run)
    return await get_run(runtime, caller, run)


@operation("POST", "/runs/{run}/resume")
async def resume_run(runtime: Runtime, caller: Caller, run: str) -> RunReport:
    """Try a blocked one again. One that has ended stays so, and is followed up by assigning another."""

    def unblock(db: Connection) -> Row[Any]:
        row = find_run(db, caller, run, "answer")
        if row.phase == "ended":
            raise Conflict(
                "The run has ended. Follow it up with another.", tip=f"Use `workyard runs follow-up {run}`."
            )
        if not row.conversation:
            phase = "queued" if row.phase == "blocked" else row.phase
            db.execute(update(runs).filter_by(id=run).values(phase=phase, reason=None, waiting_since=None))
        return row

    row = await runtime.database.write(unblock)
    if row.conversation:
        runtime.visit(run, row.project, caller)
        await runtime.log.append(run, ResumeRequested(by=caller.person))
    runtime.hub.changed("runs", row.project)
    return await get_run(runtime, caller, run)


@operation("PATCH", "/runs/{run}")
async def update_run(runtime: Runtime, caller: Caller, run: str, body: RunChange) -> RunReport:
    def tag(db: Connection) -> str:
        project: str = find_run(db, caller, run, "tag").project
        db.execute(delete(run_tags).filter_by(run=run))
        for name in set(body.tags):
            db.execute(insert(run_tags).values(run=run, tag=name))
        return project

    runtime.hub.changed("runs", await runtime.database.write(tag))
    return await get_run(runtime, caller, run)


@operation("GET", "/projects/{project}/run-tags")
async def list_run_tags(runtime: Runtime, caller: Caller, project: str) -> list[str]:
    def read(db: Connection) -> list[str]:
        member_of(db, caller, project)
        theirs = exists().where(runs.c.id == run_tags.c.run, runs.c.project == project)
        used = select(run_tags.c.tag).where(theirs).distinct()
        return list(db.scalars(used.order_by(run_tags.c.tag).limit(200)))

    return await runtime.database.read(read)


@operation("PATCH", "/projects/{project}/queue")
async def update_run_queue(runtime: Runtime, caller: Caller, project: str, body: RunQueueChange) -> RunQueue:
    def change(db: Connection) -> list[str]:
        member = member_of(db, caller, project, "manage_queue")
        if body.slots and "set_slots" not in queue_actions(db, member):
            raise NotFound("All projects share the slots, so only a manager of the first one can set them.")
        if body.slots:
            db.execute(delete(slots))
            db.execute(insert(slots).values(count=body.slots))
            record(db, caller, None, "queue.changed", counted(body.slots, "slot"))
        if body.paused is None:
            return []
        was_paused = db.execute(delete(pauses).filter_by(project=project)).rowcount
        if body.paused:
            db.execute(insert(pauses).values(project=project))
        if body.paused != bool(was_paused):
            record(db, caller, project, "queue.paused" if body.paused else "queue.resumed", "All runs")
        halted = RUNS.where(runs.c.project == project, runs.c.phase == "live", runs.c.waiting_since.is_(None))
        return [row.id for row in db.execute(halted) if row.conversation and was_paused and not body.paused]

    for run in await runtime.database.write(change):  # the event keeps the pause off their clocks
        await runtime.log.append(run, ResumeRequested(by=caller.person))
    runtime.hub.changed("runs", None if body.slots else project)
    return await get_run_queue(runtime, caller, project)
