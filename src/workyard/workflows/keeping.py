"""Creating, changing, activating, pausing and deleting workflows."""

from collections.abc import Callable

from sqlalchemy import Connection, delete, insert, select, update

from workyard.conversations.runtime import Runtime
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.projects.people import person_of
from workyard.runs.records import RUNS
from workyard.runs.rows import end_run
from workyard.runs.tables import runs
from workyard.store.schema import now
from workyard.tasks.tables import tasks
from workyard.workflows.listing import get_workflow
from workyard.workflows.proposing import (
    Columns,
    NewWorkflow,
    WorkflowChange,
    activated,
    changed,
    check_can_fire,
    check_version,
    created,
)
from workyard.workflows.records import Workflow, find_workflow
from workyard.workflows.stopping import count_endings
from workyard.workflows.tables import workflows


@operation("POST", "/projects/{project}/workflows")
async def create_workflow(runtime: Runtime, caller: Caller, project: str, body: NewWorkflow) -> Workflow:
    """The caller is its owner."""

    def store(db: Connection, row: Columns) -> None:
        task = {"id": row["task"], "project": project, "workflow": row["id"], "created_by": caller.person}
        task |= {"title": row["name"], "page": "", "status": "todo", "tier": "medium", "skills": []}
        db.execute(insert(tasks).values(**task, created_at=row["created_at"], updated_at=row["created_at"]))
        db.execute(insert(workflows).values(_stored(row)))
        record(db, caller, project, "workflow.created", row["name"])
        if body.activate:
            record(db, caller, project, "workflow.activated", row["name"])

    return await _saved(runtime, caller, lambda db: created(db, caller, project, body)[1], store)


@operation("PATCH", "/workflows/{workflow}")
async def update_workflow(runtime: Runtime, caller: Caller, workflow: str, body: WorkflowChange) -> Workflow:
    """If someone who cannot activate it changes what an active one does, it becomes a draft again."""

    def store(db: Connection, row: Columns) -> None:
        db.execute(update(workflows).filter_by(id=workflow).values(_stored(row)))
        db.execute(update(tasks).filter_by(id=row["task"]).values(title=row["name"]))
        did = "workflow.taken_over" if body.take_over else "workflow.changed"
        record(db, caller, row["project"], did, row["name"])

    return await _saved(runtime, caller, lambda db: changed(db, caller, workflow, body)[1], store)


@operation("POST", "/workflows/{workflow}/activate")
async def activate_workflow(
    runtime: Runtime, caller: Caller, workflow: str, version: int | None = None
) -> Workflow:
    """It fires from now on, as its owner. With `version`, it must still be the one that was looked at."""

    def wanted(db: Connection) -> Columns:
        check_version(row := find_workflow(db, caller, workflow, "activate")[1]._asdict(), version)
        return row if row["state"] == "active" else activated(db, caller, row, now())

    def store(db: Connection, row: Columns) -> None:
        count_endings(db, workflow)  # so that earlier failures do not count against the new start
        inactive = update(workflows).filter_by(id=workflow).where(workflows.c.state != "active")
        if db.execute(inactive.values(_stored(row))).rowcount:
            record(db, caller, row["project"], "workflow.activated", row["name"])

    return await _saved(runtime, caller, wanted, store)


@operation("POST", "/workflows/{workflow}/pause")
async def pause_workflow(runtime: Runtime, caller: Caller, workflow: str) -> Workflow:
    """A run that it has started goes on. If it paused itself, this is how its owner dismisses that."""

    def pause(db: Connection) -> str:
        _, row = find_workflow(db, caller, workflow, "pause")
        this = update(workflows).filter_by(id=workflow)
        if row.state == "active":
            reason = f"{person_of(db, caller.person).name} paused it."
            db.execute(this.values(state="paused", next_due=None, reason=reason, updated_at=now()))
            record(db, caller, row.project, "workflow.paused", row.name)
        db.execute(this.filter_by(owner=caller.person).values(unheeded=False))
        return str(row.project)

    runtime.hub.changed("workflows", await runtime.database.write(pause))
    return await get_workflow(runtime, caller, workflow)


@operation("DELETE", "/workflows/{workflow}")
async def delete_workflow(runtime: Runtime, caller: Caller, workflow: str) -> None:
    """A run that has not begun is stopped. Its runs stay, under an ordinary task of its name."""

    def remove(db: Connection) -> str:
        _, row = find_workflow(db, caller, workflow, "delete")
        _remove(db, workflow, row.task)
        record(db, caller, row.project, "workflow.deleted", row.name)
        return str(row.project)

    project = await runtime.database.write(remove)
    for topic in ("workflows", "tasks", "runs"):
        runtime.hub.changed(topic, project)


def remove_agents_workflows(db: Connection, agent: str) -> list[str]:
    """Call it once the agent's runs are gone. A workflow has no log of its own to name."""
    for row in db.execute(select(workflows.c.id, workflows.c.task).filter_by(agent=agent)).all():
        _remove(db, row.id, row.task)
    return []


def _remove(db: Connection, workflow: str, task: str) -> None:
    db.execute(delete(workflows).filter_by(id=workflow))
    for run in db.execute(RUNS.where(runs.c.workflow == workflow, runs.c.ended_at.is_(None))).all():
        if not run.conversation:  # or whatever is now written in the task would reach its brief
            end_run(db, run.id, "stopped")
    db.execute(update(runs).filter_by(workflow=workflow).values(workflow=None))
    if db.scalar(select(runs.c.id).filter_by(task=task).limit(1)):
        db.execute(update(tasks).filter_by(id=task).values(workflow=None, status="done"))
    else:
        db.execute(delete(tasks).filter_by(id=task))


async def _saved(
    runtime: Runtime,
    caller: Caller,
    wanted: Callable[[Connection], Columns],
    store: Callable[[Connection, Columns], None],
) -> Workflow:
    """What is `wanted` is tried out first, and then worked out again in the transaction that stores it."""
    await check_can_fire(runtime, await runtime.database.read(wanted))

    def write(db: Connection) -> Columns:
        store(db, row := wanted(db))
        return row

    row = await runtime.database.write(write)
    runtime.hub.changed("workflows", row["project"])
    return await get_workflow(runtime, caller, row["id"])


def _stored(row: Columns) -> Columns:
    return {column.name: row[column.name] for column in workflows.c}
