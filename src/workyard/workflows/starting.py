"""Setting a workflow off. A firing and its run are stored in one transaction, so neither is ever alone."""

import logging
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, WorkyardError
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.runs.assigning.enqueuing import enqueue, queueing
from workyard.runs.assigning.planning import RunPlan
from workyard.runs.occasions import Cause, Occasion
from workyard.runs.tables import runs
from workyard.store.schema import new_id, now
from workyard.workflows.firings import FIRINGS, Firing, firings_described
from workyard.workflows.proposing import check_version, lapse_of, plan_firing
from workyard.workflows.records import find_workflow, owner_of, workflow_row
from workyard.workflows.stopping import count_endings, count_failure, halt
from workyard.workflows.tables import firings, workflows

STILL_RUNNING = "The previous run has not ended."
NOT_KEPT = "What was sent is not kept, so its sender must send it again."

logger = logging.getLogger(__name__)


@operation("POST", "/workflows/{workflow}/firings")
async def run_workflow(runtime: Runtime, caller: Caller, workflow: str, version: int | None = None) -> Firing:
    """Run it now, as its owner, whatever its state. Its schedule stays as it is."""

    def ready(db: Connection, seen: int | None) -> Row[Any]:
        _, row = find_workflow(db, caller, workflow, "run")
        check_version(row._asdict(), seen)
        if lapse := lapse_of(db, row._asdict()):
            raise Conflict(f"{lapse} It cannot run as it stands.")
        if earlier := _unended(db, workflow):
            raise Conflict(STILL_RUNNING, tip=f"Use `workyard runs wait {earlier}`, or `runs stop`.")
        return row

    row, run = await runtime.database.read(lambda db: ready(db, version)), new_id("r")
    author = caller if caller.person == row.owner else owner_of(row)
    planned = await plan_firing(runtime, row._asdict(), author.environ)

    def store(db: Connection) -> Firing:
        count_endings(db, workflow)
        ready(db, row.version)
        firing = _start(db, row, planned, run, Occasion(cause="manual", due_at=now()))
        record(db, caller, row.project, "workflow.run", row.name)
        stored = db.execute(FIRINGS.where(firings.c.id == firing)).all()
        return firings_described(db, runtime, find_workflow(db, caller, workflow)[0], stored)[0]

    async with queueing(runtime, author, row.project, run):
        firing = await runtime.database.write(store)
    runtime.hub.changed("workflows", row.project)
    return firing


async def plan_or_cause(runtime: Runtime, row: Row[Any]) -> RunPlan | str:
    """For a firing that nobody is there to be refused."""
    try:
        return await plan_firing(runtime, row._asdict())
    except (WorkyardError, OSError) as error:
        return getattr(error, "without_tip", str(error))
    except Exception as error:
        logger.exception("Planning a run of %s failed", row.id)
        return f"Workyard failed unexpectedly: {error!r}"


def claim(db: Connection, seen: Row[Any], was: Mapping[str, object], **changes: object) -> bool:
    """Compare and set: true for only one of those who saw it so, and only if it may still fire."""
    count_endings(db, seen.id)
    if (row := workflow_row(db, seen.id)) and (lapse := lapse_of(db, row._asdict())):
        halt(db, row, lapse)
    same = update(workflows).filter_by(id=seen.id, state="active", version=seen.version, **was)
    return bool(db.execute(same.values(version=seen.version, **changes)).rowcount)


def fire(db: Connection, row: Row[Any], planned: RunPlan | str, occasion: Occasion) -> str | None:
    """For one that has been claimed. Returns why no run was started, if none was."""
    if _unended(db, row.id):
        skip(db, row.id, occasion, STILL_RUNNING)
        return STILL_RUNNING
    if isinstance(planned, RunPlan):
        try:
            _start(db, row, planned, new_id("r"), occasion)
        except WorkyardError as error:
            planned = error.without_tip
        else:
            return None
    add_firing(db, row.id, occasion.cause, occasion.due_at, outcome="failed", reason=planned)
    count_failure(db, row.id, planned)
    return planned


def skip(db: Connection, workflow: str, occasion: Occasion, why: str) -> None:
    reason = f"{why} {NOT_KEPT}" if occasion.cause == "webhook" else why
    newest = select(firings).filter_by(workflow=workflow).order_by(firings.c.due_at.desc()).limit(1)
    if (last := db.execute(newest).first()) and (last.outcome, last.reason) == ("skipped", reason):
        db.execute(update(firings).filter_by(id=last.id).values(times=last.times + 1, until=occasion.due_at))
    else:
        add_firing(db, workflow, occasion.cause, occasion.due_at, outcome="skipped", reason=reason)


def add_firing(db: Connection, workflow: str, cause: Cause, due_at: datetime, **more: object) -> str:
    row = {"id": (firing := new_id("fi")), "workflow": workflow, "cause": cause, "due_at": due_at}
    db.execute(insert(firings).values({**row, "until": due_at, "times": 1, **more}))
    return firing


def _start(db: Connection, row: Row[Any], planned: RunPlan, run: str, occasion: Occasion) -> str:
    own = {"workflow": row.id, "occasion": occasion.model_dump(mode="json")}
    enqueue(db, owner_of(row), planned, run, row.task, instructions=row.instructions, **own)
    return add_firing(db, row.id, occasion.cause, occasion.due_at, run=run)


def _unended(db: Connection, workflow: str) -> str | None:
    run: str | None = db.scalar(select(runs.c.id).filter_by(workflow=workflow, ended_at=None).limit(1))
    return run
