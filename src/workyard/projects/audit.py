"""Who did what, and by which way in. Entries are kept for good: a trail that forgets proves nothing."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection, insert, select

from workyard.errors import NotFound
from workyard.operations import Caller, Services, Via, operation
from workyard.projects.people import Person
from workyard.projects.roles import member_of, runs_platform
from workyard.projects.tables import audit, people
from workyard.store.paging import PageSize
from workyard.store.schema import now
from workyard.values import Value

Cursor = Annotated[str | None, Field(pattern="^[0-9]{1,18}$")]


class AuditEntry(Value):
    id: str
    at: datetime
    person: Person
    via: Via
    """The way that the request came in."""
    action: str
    """A noun and what was done to it, such as `member.removed`."""
    subject: str


class AuditPage(Value):
    entries: list[AuditEntry]
    """Newest first."""
    next: str | None
    """The `before` of the following page, if there is one."""


def record(db: Connection, caller: Caller, project: str | None, action: str, subject: str) -> None:
    """Call it in the action's own transaction. With no project, the entry is in the platform's trail.

    `action` is like `member.removed`. `subject` is words for people, and never a secret.
    """
    who = {"person": caller.person, "via": caller.via}
    db.execute(insert(audit).values(project=project, action=action, subject=subject, at=now(), **who))


@operation("GET", "/projects/{project}/audit")
async def list_audit(
    services: Services, caller: Caller, project: str, before: Cursor = None, limit: PageSize = 50
) -> AuditPage:
    def read(db: Connection) -> AuditPage:
        member_of(db, caller, project, "audit")
        return _page(db, project, before, limit)

    return await services.database.read(read)


@operation("GET", "/audit")
async def list_platform_audit(
    services: Services, caller: Caller, before: Cursor = None, limit: PageSize = 50
) -> AuditPage:
    """What belongs to no project: sign-ins, passwords, tokens, providers and platform settings."""

    def read(db: Connection) -> AuditPage:
        if not runs_platform(db, caller):
            raise NotFound("Only those who run the platform can read its audit trail.")
        return _page(db, None, before, limit)

    return await services.database.read(read)


def _page(db: Connection, project: str | None, before: str | None, limit: int) -> AuditPage:
    query = select(audit, people.c.name, people.c.email).join(people).where(audit.c.project == project)
    if before is not None:
        query = query.where(audit.c.id < int(before))
    rows = db.execute(query.order_by(audit.c.id.desc()).limit(limit + 1)).all()
    entries = [
        AuditEntry(
            id=str(row.id),
            at=row.at,
            person=Person(id=row.person, name=row.name, email=row.email),
            via=row.via,
            action=row.action,
            subject=row.subject,
        )
        for row in rows[:limit]
    ]
    return AuditPage(entries=entries, next=entries[-1].id if len(rows) > limit else None)
