"""Assigning a task. Every run comes to be through `enqueue`."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from sqlalchemy import Connection, func, insert, select

from workyard.agents.roster import Agent, find_agent
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict
from workyard.instance.machine import isolates_members
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.runs.assigning.places import Unchecked
from workyard.runs.assigning.planning import NewRun, RunPlan, plan, task_of
from workyard.runs.evidence import RunReport, get_run
from workyard.runs.records import find_run
from workyard.runs.reviewing.review import send_notes
from workyard.runs.tables import runs
from workyard.store.schema import new_id, now
from workyard.tasks.records import NewTask, add_task, set_status
from workyard.values import Value
from workyard.words import AccessProfile, Backend
from workyard.workspaces.machines import backend_on, chosen_computer
from workyard.workspaces.records import host_workspace

MAX_QUEUED = 1_000
"""For one person."""
MAX_BODY_BYTES = 1_000_000


class RunChoices(Value):
    """What is really on offer to the caller, on one computer."""

    backend: Backend
    access_profiles: list[AccessProfile]
    shell: bool
    """Whether their runs can run commands at all."""
    own_computer: bool
    """Whether they may use its folders, repositories, Git sign-in and, unless paired, outside access."""
    checkouts: bool
    """Whether a run can have a checkout or a scratch workspace there."""


@operation("GET", "/projects/{project}/run-choices")
async def get_run_choices(
    runtime: Runtime, caller: Caller, project: str, computer: str | None = None
) -> RunChoices:
    await runtime.database.read(lambda db: member_of(db, caller, project, "assign"))
    on = await runtime.database.read(lambda db: chosen_computer(db, caller, computer))
    backend, own = await backend_on(runtime, caller, on.id), caller.operator or bool(on.owner)
    confined: list[AccessProfile] = ["read-only", "workspace"]
    return RunChoices(
        backend=backend,
        access_profiles=[*confined, "unconfined"] if caller.operator and not on.owner else confined,
        shell=own or isolates_members(backend),
        own_computer=own,
        checkouts=not on.owner or bool(on.report and on.report.checkouts),
    )


@operation("POST", "/projects/{project}/run-plans", max_body_bytes=MAX_BODY_BYTES)
async def plan_run(runtime: Runtime, caller: Caller, project: str, body: NewRun) -> RunPlan:
    """What assigning this would set up, or the same refusal. Nothing is stored, and no host is asked."""
    return await plan(runtime, caller, project, body)


@operation("POST", "/projects/{project}/runs", max_body_bytes=MAX_BODY_BYTES)
async def assign_run(runtime: Runtime, caller: Caller, project: str, body: NewRun) -> RunReport:
    """It joins the queue."""
    planned, run = await plan(runtime, caller, project, body), new_id("r")

    def store(db: Connection) -> None:
        member_of(db, caller, project, "assign")
        earlier = find_run(db, caller, body.continues, "continue") if body.continues else None
        task = task_of(db, caller, project, body.task, earlier)
        task = add_task(db, caller, project, task) if isinstance(task, NewTask) else task
        inherited = {"continues": earlier.id, "workspace": earlier.workspace} if earlier else {}
        agent = enqueue(
            db,
            caller,
            planned,
            run,
            task.id,
            asked=body.chosen(),
            instructions=body.instructions.strip(),
            **inherited,
        )
        if earlier and body.send_review and (notes := send_notes(db, earlier.id, run)):
            words = f"{body.instructions.strip()}\n\n{notes}".strip()
            db.execute(runs.update().filter_by(id=run).values(instructions=words))
        record(db, caller, project, "run.assigned", f"{task.title}, to {agent.name}")

    async with queueing(runtime, caller, project, run):
        await runtime.database.write(store)
    return await get_run(runtime, caller, run)


@asynccontextmanager
async def queueing(runtime: Runtime, author: Caller, project: str, run: str) -> AsyncIterator[None]:
    """Goes around the transaction that enqueues a run which somebody asked for just now."""
    station = runtime.visit(run, project, author)
    station.kept = author.environ is not None  # the command line's keys must last until the run starts
    try:
        yield
    except Exception:
        await runtime.dismiss(run)
        raise
    runtime.hub.changed("runs", project)
    runtime.hub.changed("tasks", project)


def enqueue(
    db: Connection,
    author: Caller,
    planned: RunPlan,
    run: str,
    task: str,
    *,
    asked: Collection[str] = (),
    **columns: object,
) -> Agent:
    """In the caller's transaction. It refuses before it writes anything."""
    waiting = select(func.count()).select_from(runs).filter_by(author=author.person, phase="queued")
    if db.scalars(waiting).one() >= MAX_QUEUED:
        raise Conflict(f"You have {MAX_QUEUED:,} runs in the queue, which is the limit.")
    agent = find_agent(db, author, planned.agent, "use")
    computer = planned.computer.id if planned.computer else None
    if planned.folder and planned.unchecked:
        columns["unchecked"] = Unchecked(folder=planned.folder, asked=tuple(asked)).model_dump(mode="json")
    elif computer and planned.folder and "workspace" not in columns:
        columns["workspace"] = host_workspace(db, author, agent.project, planned.folder, computer).id
    db.execute(
        insert(runs).values(
            id=run,
            project=agent.project,
            task=task,
            agent=agent.id,
            author=author.person,
            computer=computer,
            kind=planned.kind,
            new_folder=planned.folder is None,
            private=planned.private,
            settings=planned.settings.model_dump(mode="json"),
            repository=planned.repository,
            phase="queued",
            created_at=now(),
            **columns,
        )
    )
    set_status(db, task, "in_progress")
    return agent
