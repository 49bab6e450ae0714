"""What a role allows. Every operation in a project starts from `member_of`."""

from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy import Connection, bindparam, select

from workyard.errors import InvalidInput, NotFound
from workyard.operations import Caller
from workyard.projects.tables import members, people, projects
from workyard.words import Feature

Role = Literal["viewer", "member", "manager", "admin", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Lowest first. Each has the features of those before it."""


_LEAST_ROLE: dict[Feature, Role] = {
    "chat": "member",
    "terminal": "member",
    "create_agents": "member",
    "assign": "member",
    "read_workflows": "viewer",
    "write_workflows": "member",
    "activate_workflows": "manager",
    "manage_queue": "manager",
    "all_agents": "manager",
    "all_conversations": "admin",
    "manage_members": "admin",
    "limit_spending": "admin",
    "manage_webhook": "admin",
    "project_grants": "admin",
    "manage_packages": "admin",
    "audit": "admin",
    "rename": "admin",
}


@dataclass(frozen=True)
class Member:
    person: str
    project: str
    role: Role
    operator: bool

    def at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def has(self, feature: Feature) -> bool:
        return self.at_least(_LEAST_ROLE[feature])

    def may_grant(self, role: Role) -> bool:
        return self.has("manage_members") and self.at_least(role)

    @property
    def features(self) -> list[Feature]:
        return [feature for feature in _LEAST_ROLE if self.has(feature)]


_MEMBERSHIPS = (
    select(members.c.project, members.c.role, people.c.operator)
    .select_from(members.join(people).join(projects))
    .where(members.c.person == bindparam("person"))
    .order_by(projects.c.founding.desc(), projects.c.created_at)
)


def memberships(db: Connection, person: str) -> dict[str, Member]:
    """By project, the founding one first and then the oldest."""
    rows = db.execute(_MEMBERSHIPS, {"person": person})
    return {row.project: Member(person, row.project, row.role, row.operator) for row in rows}


def member_of(db: Connection, caller: Caller, project: str, feature: Feature | None = None) -> Member:
    member = memberships(db, caller.person).get(project)
    if member is None or (feature and not member.has(feature)):
        raise NotFound("There is no such project, or your role in it does not allow this.")
    return member


def granter(db: Connection, caller: Caller, project: str, role: Role) -> Member:
    member = member_of(db, caller, project, "manage_members")
    if not member.may_grant(role):
        raise InvalidInput(f"You cannot make anyone {role}: that is above your own role, {member.role}.")
    return member


def founding_project(db: Connection) -> str:
    return str(db.scalars(select(projects.c.id).where(projects.c.founding)).one())


def runs_platform(db: Connection, caller: Caller) -> bool:
    """The owners of the founding project do, and the operator is always one of them."""
    member = memberships(db, caller.person).get(founding_project(db))
    return member is not None and member.role == "owner"
