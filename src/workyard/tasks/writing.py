"""Writing a task down, and changing it."""

from typing import Any

from sqlalchemy import Connection

from workyard.errors import Conflict, InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.tasks.fields import Page, Skills, Source, Title
from workyard.tasks.records import NewTask, Task, TaskStatus, add_task, checked, find_task, note_change
from workyard.words import Tier

MAX_BODY_BYTES = 1_500_000
"""Room for the longest page, however JSON spells it."""

_MAY_BE_EMPTY = ("owner", "repository", "source")


class TaskChange(Body):
    """What is left out stays as it is. A null clears the owner, the repository or the source."""

    title: Title | None = None
    page: Page | None = None
    page_version: int | None = None
    """Needed with `page`: that of the page that was edited. If another was saved since, it is a conflict."""
    status: TaskStatus | None = None
    tier: Tier | None = None
    owner: str | None = None
    repository: str | None = None
    source: Source | None = None
    skills: Skills | None = None

    def against(self, task: Task) -> dict[str, Any]:
        given = self.model_dump(exclude_unset=True, exclude={"page_version"})
        return {
            name: value
            for name, value in given.items()
            if value != getattr(task, name) and (value is not None or name in _MAY_BE_EMPTY)
        }


@operation("POST", "/projects/{project}/tasks", max_body_bytes=MAX_BODY_BYTES)
async def create_task(services: Services, caller: Caller, project: str, body: NewTask) -> Task:
    """Nothing starts until it is assigned."""
    task = await services.database.write(lambda db: add_task(db, caller, project, body))
    services.hub.changed("tasks", project)
    return task


@operation("PATCH", "/tasks/{task}", max_body_bytes=MAX_BODY_BYTES)
async def update_task(services: Services, caller: Caller, task: str, body: TaskChange) -> Task:
    """A run that has begun keeps the brief that it was given."""
    if body.page is not None and body.page_version is None:
        raise InvalidInput("With `page`, send the `page_version` of the page that you edited.")

    def change(db: Connection) -> Task:
        found = find_task(db, caller, task, "edit")
        columns = checked(db, caller, found.project, body.against(found))
        what = ", ".join(columns)
        if "page" in columns:
            if body.page_version != found.page_version:
                raise Conflict(
                    "A person or a run has saved this page since you opened it. Nothing was saved."
                )
            columns["page_version"] = found.page_version + 1
        if columns:
            note_change(db, caller, found, what, **columns)
        return find_task(db, caller, task)

    changed = await services.database.write(change)
    services.hub.changed("tasks", changed.project)
    if body.title:
        services.hub.changed("runs", changed.project)
    return changed
