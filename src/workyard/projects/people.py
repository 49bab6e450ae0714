"""Who is acting."""

from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from workyard.projects.tables import members, organizations, people, projects
from workyard.store.schema import new_id, now


@dataclass(frozen=True)
class Caller:
    person: str
    project: str


def find_operator(db: Connection) -> Caller | None:
    """The owner of the data folder, in their first project."""
    query = select(members.c.person, members.c.project).join(people).join(projects).where(people.c.operator)
    row = db.execute(query.order_by(projects.c.created_at).limit(1)).first()
    return Caller(row.person, row.project) if row else None


def create_operator(db: Connection, name: str) -> Caller:
    caller, organization, at = Caller(new_id("u"), new_id("p")), new_id("o"), now()
    db.execute(insert(people).values(id=caller.person, name=name, operator=True, created_at=at))
    db.execute(insert(organizations).values(id=organization, name="Default", created_at=at))
    db.execute(
        insert(projects).values(id=caller.project, organization=organization, name="Default", created_at=at)
    )
    db.execute(insert(members).values(project=caller.project, person=caller.person, role="owner"))
    return caller
