"""Links between tasks. They inform a run's brief, and hold no run back."""

from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.tasks.records import Task, find_task, note_change
from workyard.tasks.tables import task_links

MAX_LINKS = 50


class NewTaskLink(Body):
    kind: Literal["depends_on", "related"]


@operation("PUT", "/tasks/{task}/links/{other}")
async def link_tasks(services: Services, caller: Caller, task: str, other: str, body: NewTaskLink) -> Task:
    """It takes the place of any link between the two, and shows on both."""

    def link(db: Connection) -> Task:
        this, that = find_task(db, caller, task, "edit"), find_task(db, caller, other, "edit")
        if task == other:
            raise InvalidInput("A task cannot be linked to itself.")
        if this.project != that.project:
            raise InvalidInput(f"“{that.title}” is in another project.")
        if body.kind == "depends_on" and _depends(db, other, task):
            raise InvalidInput(f"“{that.title}” already depends on this task, so neither could come first.")
        if not _unlink(db, task, other):
            for full in (end for end in (this, that) if len(end.links) >= MAX_LINKS):
                raise InvalidInput(f"“{full.title}” has {MAX_LINKS} linked tasks, which is the limit.")
        db.execute(insert(task_links).values(task=task, other=other, kind=body.kind))
        note_change(db, caller, this, f"linked to {that.title}")
        return find_task(db, caller, task)

    linked = await services.database.write(link)
    services.hub.changed("tasks", linked.project)
    return linked


@operation("DELETE", "/tasks/{task}/links/{other}")
async def unlink_tasks(services: Services, caller: Caller, task: str, other: str) -> Task:
    def unlink(db: Connection) -> Task:
        this = find_task(db, caller, task, "edit")
        if _unlink(db, task, other):
            note_change(db, caller, this, f"unlinked from {find_task(db, caller, other).title}")
        return find_task(db, caller, task)

    unlinked = await services.database.write(unlink)
    services.hub.changed("tasks", unlinked.project)
    return unlinked


def _unlink(db: Connection, task: str, other: str) -> bool:
    pair = (task, other)
    between = delete(task_links).where(task_links.c.task.in_(pair), task_links.c.other.in_(pair))
    return db.execute(between).rowcount > 0


def _depends(db: Connection, task: str, on: str) -> bool:
    """Directly, or through any number of others."""
    steps = select(task_links.c.other).filter_by(kind="depends_on")
    needed = steps.filter_by(task=task).cte(recursive=True)
    needed = needed.union(steps.join(needed, needed.c.other == task_links.c.task))
    return db.scalar(select(needed).where(needed.c.other == on)) is not None
