"""A project's agents, and who may do what with each."""

from collections import defaultdict
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from workyard.agents.permissions import AT_FIRST
from workyard.agents.prompt import SHIPPED
from workyard.agents.tables import agents, assignments, pictures
from workyard.errors import InvalidInput, NotFound
from workyard.operations import Caller, Services, operation
from workyard.projects.roles import Member, member_of, memberships
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.values.terms import ModelChoice
from workyard.words import Guard, Permission

DEFAULT_AGENT = "assistant"

AgentAction = Literal["read", "use", "edit", "delete", "assign"]

_PROMPT = select(agents.c.prompt).filter_by(id=bindparam("agent"))
_PERMISSIONS = select(agents.c.permissions).filter_by(id=bindparam("agent"))


class Agent(Value):
    id: str
    project: str
    name: str
    icon: str | None
    colour: str | None
    picture: str | None
    """The version of its picture, if it has one. It changes whenever the picture does."""
    model: ModelChoice | None
    """Null, like a null `guard`, leaves it to the platform."""
    guard: Guard | None
    prompt: str | None
    """Its custom prompt. Null while it inherits `shipped_prompt`."""
    shipped_prompt: str
    permissions: dict[Permission, bool]
    init_script: str | None
    shared: bool
    """Whether every member of the project may use it."""
    created_by: str
    assignees: list[str]
    created_at: datetime
    can: list[AgentAction]


@operation("GET", "/projects/{project}/agents")
async def list_agents(services: Services, caller: Caller, project: str) -> list[Agent]:
    """Those that the caller may see, oldest first."""
    return await services.database.read(lambda db: _readable(db, member_of(db, caller, project)))


@operation("GET", "/agents/{agent}")
async def get_agent(services: Services, caller: Caller, agent: str) -> Agent:
    return await services.database.read(lambda db: find_agent(db, caller, agent, "read"))


def find_agent(db: Connection, caller: Caller, agent_id: str, action: AgentAction) -> Agent:
    project = db.scalar(select(agents.c.project).filter_by(id=agent_id))
    member = project and memberships(db, caller.person).get(project)
    for agent in _readable(db, member, agents.c.id == agent_id) if member else []:
        if action in agent.can:
            return agent
    raise NotFound(f"There is no such agent, or you may not {action} it.")


def agent_named(db: Connection, caller: Caller, project: str, name: str) -> Agent:
    """One that the caller may see. What else they may do with it is in its `can`."""
    by_name = {agent.name: agent for agent in _readable(db, member_of(db, caller, project))}
    if name not in by_name:
        others = ", ".join(sorted(by_name)) or "none"
        raise InvalidInput(f"There is no agent {name!r}. This project has: {others}.")
    return by_name[name]


def usable_agent(db: Connection, caller: Caller, project: str) -> Agent:
    """The oldest that the caller may use."""
    for agent in _readable(db, member_of(db, caller, project)):
        if "use" in agent.can:
            return agent
    raise InvalidInput("This project has no agent that you may use. Create one first.")


def prompt_of(db: Connection, agent_id: str) -> str:
    return db.scalar(_PROMPT, {"agent": agent_id}) or SHIPPED


def permissions_of(db: Connection, agent_id: str) -> dict[Permission, bool]:
    chosen: dict[Permission, bool] = db.scalars(_PERMISSIONS, {"agent": agent_id}).one()
    return AT_FIRST | chosen


def set_default_guard(db: Connection, agent_id: str, guard: Guard) -> None:
    db.execute(update(agents).filter_by(id=agent_id).values(guard=guard))


def add_agent(db: Connection, person: str, project: str, **columns: object) -> str:
    agent_id = new_id("a")
    row = {"id": agent_id, "project": project, "created_by": person, "created_at": now()}
    db.execute(insert(agents).values(row | columns))
    return agent_id


def create_default_agent(db: Connection, person: str, project: str) -> str:
    """For a project that has no agents yet."""
    return add_agent(db, person, project, name=DEFAULT_AGENT, shared=True)


def remove_agent(db: Connection, agent_id: str) -> None:
    """Its picture, layouts and assignments go with it. Its conversations and workspaces must go first."""
    db.execute(delete(agents).filter_by(id=agent_id))


def _readable(db: Connection, member: Member, *narrowing: ColumnElement[bool]) -> list[Agent]:
    here = (agents.c.project == member.project, *narrowing)
    assignees: dict[str, list[str]] = defaultdict(list)
    for row in db.execute(select(assignments).join(agents).where(*here).order_by(assignments.c.person)):
        assignees[row.agent].append(row.person)
    query = select(agents, pictures.c.version.label("picture")).outerjoin(pictures).where(*here)
    return [
        Agent(
            **row._asdict() | {"permissions": AT_FIRST | row.permissions},
            shipped_prompt=SHIPPED,
            assignees=assignees[row.id],
            can=can,
        )
        for row in db.execute(query.order_by(agents.c.created_at, agents.c.name))
        if (can := _allowed(member, row, assignees[row.id]))
    ]


def _allowed(member: Member, agent: Row[Any], assignees: list[str]) -> list[AgentAction]:
    if member.has("all_agents"):
        return ["read", "use", "edit", "delete", "assign"]
    if not member.has("chat"):
        return ["read"]
    if member.person in (agent.created_by, *assignees):
        return ["read", "use", "edit", "delete"]
    return ["read", "use"] if agent.shared else []
