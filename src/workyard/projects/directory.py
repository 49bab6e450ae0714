"""The projects that a person belongs to."""

from typing import Literal

from sqlalchemy import Connection, insert, select, update

from workyard.errors import NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.fields import Name
from workyard.projects.people import Person, person_of
from workyard.projects.roles import (
    ROLES,
    Member,
    Role,
    founding_project,
    member_of,
    memberships,
    runs_platform,
)
from workyard.projects.tables import members, people, projects
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.words import Feature


class NewProject(Body):
    name: Name


class ProjectChange(Body):
    name: Name


class MeChange(Body):
    name: Name


class Project(Value):
    id: str
    name: str
    role: Role
    """The caller's."""
    can: list[Feature]
    grantable_roles: list[Role]
    """Those that the caller may give to a member or put in an invitation, lowest first."""


class Me(Value):
    person: Person
    operator: bool
    projects: list[Project]
    can: list[Literal["create_projects", "run_platform"]]


def project_name(db: Connection, project: str) -> str:
    return str(db.scalars(select(projects.c.name).filter_by(id=project)).one())


def project_for(db: Connection, member: Member) -> Project:
    return Project(
        id=member.project,
        name=project_name(db, member.project),
        role=member.role,
        can=member.features,
        grantable_roles=[role for role in ROLES if member.may_grant(role)],
    )


def describe_caller(db: Connection, caller: Caller) -> Me:
    may = {"create_projects": _may_create_projects(db, caller), "run_platform": runs_platform(db, caller)}
    return Me(
        person=person_of(db, caller.person),
        operator=caller.operator,
        projects=_projects_of(db, caller),
        can=[action for action, allowed in may.items() if allowed],
    )


@operation("GET", "/me")
async def get_me(services: Services, caller: Caller) -> Me:
    return await services.database.read(lambda db: describe_caller(db, caller))


@operation("PATCH", "/me")
async def update_me(services: Services, caller: Caller, body: MeChange) -> Me:
    def rename(db: Connection) -> Me:
        record(db, caller, None, "person.renamed", f"{person_of(db, caller.person).name} to {body.name}")
        db.execute(update(people).filter_by(id=caller.person).values(name=body.name))
        return describe_caller(db, caller)

    me = await services.database.write(rename)
    for project in me.projects:
        services.hub.changed("projects", project.id)
    return me


@operation("GET", "/projects")
async def list_projects(services: Services, caller: Caller) -> list[Project]:
    return await services.database.read(lambda db: _projects_of(db, caller))


@operation("POST", "/projects")
async def create_project(services: Services, caller: Caller, body: NewProject) -> Project:
    """It has no agents, and the caller is its owner."""

    def create(db: Connection) -> Project:
        if not _may_create_projects(db, caller):
            raise NotFound("Only an admin or owner of a project can create another.")
        project = new_id("p")
        organization = db.scalar(select(projects.c.organization).filter_by(id=founding_project(db)))
        db.execute(
            insert(projects).values(
                id=project, organization=organization, name=body.name, founding=False, created_at=now()
            )
        )
        db.execute(insert(members).values(project=project, person=caller.person, role="owner"))
        record(db, caller, project, "project.created", body.name)
        return project_for(db, member_of(db, caller, project))

    created = await services.database.write(create)
    for furnish in services.project_furnishers:
        await furnish(created.id, caller.person)
    services.hub.changed("projects", created.id)
    return created


@operation("PATCH", "/projects/{project}")
async def update_project(services: Services, caller: Caller, project: str, body: ProjectChange) -> Project:
    def rename(db: Connection) -> Project:
        member = member_of(db, caller, project, "rename")
        record(db, caller, project, "project.renamed", f"{project_name(db, project)} to {body.name}")
        db.execute(update(projects).filter_by(id=project).values(name=body.name))
        return project_for(db, member)

    renamed = await services.database.write(rename)
    services.hub.changed("projects", project)
    return renamed


def _projects_of(db: Connection, caller: Caller) -> list[Project]:
    return [project_for(db, member) for member in memberships(db, caller.person).values()]


def _may_create_projects(db: Connection, caller: Caller) -> bool:
    """A project's owner can run agents and let strangers in, so it takes someone who already can."""
    return any(member.has("manage_members") for member in memberships(db, caller.person).values())
