"""What every key has beside the agent's chosen tools: reading tasks and runs, and assigning work."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from pydantic import Field

from workyard.conversations.rights import author_of
from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound
from workyard.operations import Caller
from workyard.policy.effects import Stays
from workyard.runs.assigning.tool import assign_tools
from workyard.runs.evidence import RunReport, get_run, is_paired, names_and_counts
from workyard.runs.listing import Run, list_runs
from workyard.tasks.listing import get_task, list_tasks
from workyard.tasks.records import Task, TaskStatus
from workyard.tools.tool import Action, Arguments, Result, Scene, Tool, tool
from workyard.values import Value
from workyard.values.subjects import ActSubject

T = TypeVar("T", Task, RunReport)

_RUN_AT_A_GLANCE = {"id", "task", "title", "status", "reason", "agent_name", "created_at", "ended_at"}


class Listing(Arguments):
    search: str | None = Field(default=None, max_length=200)
    before: str | None = Field(default=None, max_length=100, description="The `next` of the page before.")
    limit: int = Field(default=20, gt=0, le=100)


class TaskListing(Listing):
    status: TaskStatus | None = None


class RunListing(Listing):
    task: str | None = Field(default=None, max_length=100, description="Only the runs of this task.")


class One(Arguments):
    id: str = Field(max_length=100)


def project_tools(runtime: Runtime) -> tuple[Tool, ...]:
    def reading(scene: Scene, title: str, read: Callable[[Caller, str], Awaitable[str]]) -> Action:
        async def act() -> Result:
            member = await runtime.database.read(
                lambda db: author_of(db, scene.author, scene.start.conversation)
            )
            return Result(await read(Caller(member.person, member.operator, "mcp"), member.project))

        return Action(Stays(), ActSubject(title=title), act)

    @tool("task_list", TaskListing, "List the project's tasks, newest first, as JSON.", reads_only=True)
    async def task_list(given: TaskListing, scene: Scene) -> Action:
        async def read(caller: Caller, project: str) -> str:
            page = await list_tasks(runtime, caller, project, **given.model_dump())
            return page.model_dump_json(exclude={"tasks": {"__all__": {"can"}}}, exclude_none=True)

        return reading(scene, "List the tasks", read)

    @tool("task_read", One, "Read one task, with its page, as JSON.", reads_only=True)
    async def task_read(given: One, scene: Scene) -> Action:
        async def read(caller: Caller, project: str) -> str:
            return _as_json(await _within(project, "task", get_task(runtime, caller, given.id)))

        return reading(scene, "Read a task", read)

    @tool("run_list", RunListing, "List the project's runs, latest first, as JSON.", reads_only=True)
    async def run_list(given: RunListing, scene: Scene) -> Action:
        async def read(caller: Caller, project: str) -> str:
            page = await list_runs(runtime, caller, project, **given.model_dump())
            page = page.model_copy(update={"runs": [*map(_fit_to_log, page.runs)]})
            shown = {"runs": {"__all__": _RUN_AT_A_GLANCE}, "next": True}
            return page.model_dump_json(include=shown, exclude_none=True)  # type: ignore[arg-type]

        return reading(scene, "List the runs", read)

    @tool(
        "run_read",
        One,
        "Read one run as JSON: its status, its summary, and the files and commands that are its evidence.",
        reads_only=True,
    )
    async def run_read(given: One, scene: Scene) -> Action:
        async def read(caller: Caller, project: str) -> str:
            return _as_json(_fit_to_log(await _within(project, "run", get_run(runtime, caller, given.id))))

        return reading(scene, "Read a run", read)

    [assign] = assign_tools(runtime).tools
    about = (
        "Queue a task as a run that this agent carries out in a folder of its own. Follow it with run_read."
    )
    return task_list, task_read, run_list, run_read, replace(assign, description=about)


async def _within(project: str, what: str, finding: Awaitable[T]) -> T:
    """Its member may be in other projects, but a key is not."""
    try:
        if (found := await finding).project == project:
            return found
    except NotFound:
        pass
    raise NotFound(f"This project has no such {what}.")


def _fit_to_log(run: Run) -> Run:
    """Admins read a key's log, so not even its own member gets what is private to a paired computer."""
    if not is_paired(run):
        return run
    run = run.model_copy(update={"reason": None})
    return names_and_counts(run) if isinstance(run, RunReport) else run


def _as_json(found: Value) -> str:
    return found.model_dump_json(exclude={"can"}, exclude_none=True)
