"""What a task is, and who may do what with one."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Select, insert, select, update

from workyard.agents.roster import find_agent
from workyard.agents.tables import agents
from workyard.errors import InvalidInput, NotFound
from workyard.operations import Body, Caller
from workyard.projects.audit import record
from workyard.projects.roles import Member, member_of, memberships
from workyard.store.schema import new_id, now
from workyard.tasks.fields import Page, Skills, Source, Title
from workyard.tasks.tables import attachments, task_links, tasks
from workyard.values import Value
from workyard.values.terms import GitTerms
from workyard.words import Tier
from workyard.workspaces.checkouts import check_terms

TaskStatus = Literal["todo", "in_progress", "review", "done", "cancelled"]
TaskAction = Literal["edit", "assign", "delete"]

SUMMARIES: Select[Any] = select(
    *(column for column in tasks.c if column is not tasks.c.page), agents.c.name.label("owner_name")
).select_from(tasks.outerjoin(agents, agents.c.id == tasks.c.owner))


class TaskLink(Value):
    kind: Literal["depends_on", "needed_by", "related"]
    """What this task is to the other."""
    task: str
    title: str
    status: TaskStatus


class TaskAttachment(Value):
    id: str
    task: str
    name: str
    """Unique within its task."""
    media_type: str
    """By its bytes: a picture's type, `application/pdf`, `text/plain` or `application/octet-stream`."""
    bytes: int
    created_at: datetime


class TaskSummary(Value):
    id: str
    project: str
    title: str
    status: TaskStatus
    tier: Tier
    owner: str | None
    """An agent. Owning a task starts nothing."""
    owner_name: str | None
    repository: str | None
    source: str | None
    skills: list[str]
    workflow: str | None
    """If set, it only holds that workflow's runs. It is not listed, and nobody can write in it."""
    created_by: str
    created_at: datetime
    updated_at: datetime
    can: list[TaskAction]


class Task(TaskSummary):
    page: str
    """Markdown."""
    page_version: int
    """It rises whenever a person or a run changes the page."""
    links: list[TaskLink]
    attachments: list[TaskAttachment]


class NewTask(Body):
    title: Title
    page: Page = ""
    tier: Tier = "medium"
    owner: str | None = None
    repository: str | None = None
    source: Source | None = None
    """Where the work came from, such as an issue's page."""
    skills: Skills = Field(default_factory=list)


def rights(member: Member, created_by: str) -> list[TaskAction]:
    can: list[TaskAction] = ["edit", "assign"] if member.has("assign") else []
    if member.has("manage_queue") or (can and created_by == member.person):
        can.append("delete")
    return can


def find_task(db: Connection, caller: Caller, task: str, action: TaskAction | None = None) -> Task:
    row = db.execute(SUMMARIES.add_columns(tasks.c.page).where(tasks.c.id == task)).first()
    if row and (member := memberships(db, caller.person).get(row.project)):
        can = [] if row.workflow else rights(member, row.created_by)
        if action is None or action in can:
            return Task(**row._asdict(), can=can, links=_links(db, task), attachments=_attachments(db, task))
    raise NotFound("There is no such task, or you may not do this with it.")


def add_task(db: Connection, caller: Caller, project: str, new: NewTask) -> Task:
    member_of(db, caller, project, "assign")
    task, at, written = new_id("t"), now(), checked(db, caller, project, dict(new))
    row = {"id": task, "project": project, "status": "todo", "created_by": caller.person}
    db.execute(insert(tasks).values(**row, **written, created_at=at, updated_at=at))
    record(db, caller, project, "task.created", new.title)
    return find_task(db, caller, task)


def set_status(db: Connection, task: str, status: TaskStatus, *, only_from: TaskStatus | None = None) -> None:
    change = update(tasks).filter_by(id=task).values(status=status, updated_at=now())
    db.execute(change.filter_by(status=only_from) if only_from else change)


def note_change(db: Connection, caller: Caller, task: Task, what: str, **columns: object) -> None:
    db.execute(update(tasks).filter_by(id=task.id).values(**columns, updated_at=now()))
    record(db, caller, task.project, "task.changed", f"{task.title}: {what}")


def checked(db: Connection, caller: Caller, project: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """As they are stored. These are the checks that depend on who writes, and where."""
    stored = dict(fields)
    if (owner := fields.get("owner")) and (agent := find_agent(db, caller, owner, "read")).project != project:
        raise InvalidInput(f"{agent.name} is an agent of another project.")
    if remote := fields.get("repository"):
        stored["repository"] = check_terms(GitTerms(remote=remote), operator=caller.operator).remote
    return stored | {name: None for name in ("owner", "repository", "source") if fields.get(name) == ""}


def _links(db: Connection, task: str) -> list[TaskLink]:
    mine, theirs = task_links.c.task, task_links.c.other
    links = []
    for near, far in ((mine, theirs), (theirs, mine)):
        query = select(task_links.c.kind, tasks.c.id, tasks.c.title, tasks.c.status).where(near == task)
        for row in db.execute(query.join(tasks, tasks.c.id == far).order_by(tasks.c.created_at)):
            kind = "needed_by" if near is theirs and row.kind == "depends_on" else row.kind
            links.append(TaskLink(kind=kind, task=row.id, title=row.title, status=row.status))
    return sorted(links, key=lambda link: link.kind)


def _attachments(db: Connection, task: str) -> list[TaskAttachment]:
    rows = db.execute(select(attachments).filter_by(task=task).order_by(attachments.c.created_at))
    return [TaskAttachment(**row._asdict()) for row in rows]
