"""A project's agents."""

from sqlalchemy import Connection, insert, select

from workyard.agents.prompt import SHIPPED
from workyard.agents.tables import agents
from workyard.errors import InvalidInput
from workyard.projects.people import Caller
from workyard.store.schema import new_id, now

DEFAULT_AGENT = "assistant"


def create_agent(db: Connection, caller: Caller, name: str) -> None:
    row = {"id": new_id("a"), "project": caller.project, "name": name, "created_by": caller.person}
    db.execute(insert(agents).values(**row, created_at=now()))


def agent_named(db: Connection, project: str, name: str) -> str:
    """Its id."""
    rows = db.execute(select(agents.c.name, agents.c.id).filter_by(project=project))
    ids: dict[str, str] = {row.name: row.id for row in rows}
    if name not in ids:
        raise InvalidInput(f"There is no agent {name!r}. This project has: {', '.join(sorted(ids))}.")
    return ids[name]


def prompt_of(db: Connection, agent: str) -> str:
    return db.scalar(select(agents.c.prompt).filter_by(id=agent)) or SHIPPED
