"""What a task is, and who may do what with one."""

from datetime import datetime
from typing import Literal

from pydantic import Field
from sqlalchemy import Connection, insert, select, update

from workyard.errors import NotFound
from workyard.operations import Body, Caller
from workyard.projects.audit import record
from workyard.projects.roles import member_of, memberships
from workyard.store.schema import new_id, now
from workyard.tasks.tables import tasks
from workyard.values import Value
from workyard.words import Tier

TaskStatus = Literal["todo", "in_progress", "review", "done", "cancelled"]
TaskAction = Literal["edit", "assign", "delete"]


class Task(Value):
    id: str
    project: str
    title: str
    page: str
    """Markdown."""
    status: TaskStatus
    tier: Tier
    owner: str | None
    """An agent. Owning a task starts nothing."""
    repository: str | None
    source: str | None
    skills: list[str]
    created_by: str
    created_at: datetime
    updated_at: datetime
    can: list[TaskAction]


class NewTask(Body):
    title: str = Field(min_length=1)
    page: str = ""
    tier: Tier = "medium"
    owner: str | None = None
    repository: str | None = None
    source: str | None = None
    skills: list[str] = Field(default_factory=list)


def find_task(db: Connection, caller: Caller, task: str, action: TaskAction | None = None) -> Task:
    row = db.execute(select(tasks).filter_by(id=task)).first()
    if row and (member := memberships(db, caller.person).get(row.project)):
        can: list[TaskAction] = ["edit", "assign"] if member.has("assign") else []
        if member.has("manage_queue") or (can and row.created_by == member.person):
            can.append("delete")
        if action is None or action in can:
            return Task(**row._asdict(), can=can)
    raise NotFound("There is no such task, or you may not do this with it.")


def add_task(db: Connection, caller: Caller, project: str, new: NewTask) -> Task:
    member_of(db, caller, project, "assign")
    task, at = new_id("t"), now()
    row = {"id": task, "project": project, "status": "todo", "created_by": caller.person}
    db.execute(insert(tasks).values(**row, **dict(new), created_at=at, updated_at=at))
    record(db, caller, project, "task.created", new.title)
    return find_task(db, caller, task)


def set_status(db: Connection, task: str, status: TaskStatus, *, only_from: TaskStatus | None = None) -> None:
    change = update(tasks).filter_by(id=task).values(status=status, updated_at=now())
    db.execute(change.filter_by(status=only_from) if only_from else change)
