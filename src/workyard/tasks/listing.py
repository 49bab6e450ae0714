"""Reading tasks."""

from typing import Annotated, get_args

from pydantic import Field
from sqlalchemy import Connection, func, select

from workyard.operations import Caller, Services, operation
from workyard.projects.roles import member_of
from workyard.store.matching import holds
from workyard.store.paging import PageSize, latest_first
from workyard.tasks.records import SUMMARIES, Task, TaskStatus, TaskSummary, find_task, rights
from workyard.tasks.tables import tasks
from workyard.values import Value


class TaskPage(Value):
    tasks: list[TaskSummary]
    next: str | None
    """The `before` of the following page, if there is one."""
    counts: dict[TaskStatus, int]
    """How many of the project's tasks match the search, in every status."""


@operation("GET", "/projects/{project}/tasks")
async def list_tasks(
    services: Services,
    caller: Caller,
    project: str,
    status: TaskStatus | None = None,
    search: Annotated[str | None, Field(max_length=200)] = None,
    before: str | None = None,
    limit: PageSize = 50,
) -> TaskPage:
    """The newest first. Each word of the search must be in a task's title or in its page."""
    words, text = (search or "").split(), tasks.c.title + " " + tasks.c.page
    matches = [tasks.c.project == project, tasks.c.workflow.is_(None)]
    matches += [holds(text, word) for word in words]

    def read(db: Connection) -> TaskPage:
        member = member_of(db, caller, project)
        query = SUMMARIES.where(*matches)
        if status:
            query = query.where(tasks.c.status == status)
        rows, more = latest_first(db, query, tasks.c.created_at, before, limit)
        counted = db.execute(select(tasks.c.status, func.count()).where(*matches).group_by(tasks.c.status))
        return TaskPage(
            tasks=[TaskSummary(**row._asdict(), can=rights(member, row.created_by)) for row in rows],
            next=more,
            counts=dict.fromkeys(get_args(TaskStatus), 0) | dict(counted.all()),
        )

    return await services.database.read(read)


@operation("GET", "/tasks/{task}")
async def get_task(services: Services, caller: Caller, task: str) -> Task:
    return await services.database.read(lambda db: find_task(db, caller, task))
