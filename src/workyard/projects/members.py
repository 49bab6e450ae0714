"""Who is in a project, and in what role."""

from typing import Literal

from sqlalchemy import Connection, delete, func, select, update

from workyard.errors import Conflict, NotFound, WorkyardError
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.invitations import withdraw_unbacked
from workyard.projects.people import Person, person_of
from workyard.projects.roles import Member, Role, founding_project, granter, member_of, memberships
from workyard.projects.tables import members, people
from workyard.values import Value
from workyard.words import Feature

Action = Literal["change_role", "remove"]
_ACTIONS: tuple[Action, ...] = ("change_role", "remove")


class Membership(Value):
    person: Person
    role: Role
    operator: bool
    can: list[Action]
    """On the caller's own row, `remove` is leaving."""


class MemberChange(Body):
    role: Role


@operation("GET", "/projects/{project}/members")
async def list_members(services: Services, caller: Caller, project: str) -> list[Membership]:
    def read(db: Connection) -> list[Membership]:
        actor = member_of(db, caller, project)
        query = select(members, people.c.operator).filter_by(project=project).join(people)
        rows = db.execute(query.order_by(func.lower(people.c.name), people.c.id)).all()
        return [_membership(db, actor, Member(row.person, project, row.role, row.operator)) for row in rows]

    return await services.database.read(read)


@operation("PATCH", "/projects/{project}/members/{person}")
async def update_member(
    services: Services, caller: Caller, project: str, person: str, body: MemberChange
) -> Membership:
    def change(db: Connection) -> Membership:
        target = _target(db, granter(db, caller, project, body.role), person, "change_role")
        db.execute(update(members).filter_by(project=project, person=person).values(role=body.role))
        subject = f"{person_of(db, person).label} from {target.role} to {body.role}"
        record(db, caller, project, "member.role_changed", subject)
        withdraw_unbacked(db, project, person)
        return _membership(db, member_of(db, caller, project), memberships(db, person)[project])

    changed = await services.database.write(change)
    services.hub.changed("projects", project)
    return changed


@operation("DELETE", "/projects/{project}/members/{person}")
async def remove_member(services: Services, caller: Caller, project: str, person: str) -> None:
    """Anyone may remove themselves. The person keeps their account and their other projects."""

    def remove(db: Connection) -> None:
        needed: Feature | None = None if person == caller.person else "manage_members"
        _target(db, member_of(db, caller, project, needed), person, "remove")
        db.execute(delete(members).filter_by(project=project, person=person))
        record(db, caller, project, "member.removed", person_of(db, person).label)
        withdraw_unbacked(db, project, person)

    await services.database.write(remove)
    services.hub.changed("projects")  # to everyone, since the one who most needs to hear is no member now


def _target(db: Connection, actor: Member, person: str, action: Action) -> Member:
    target = memberships(db, person).get(actor.project)
    if target is None:
        raise _out_of_reach()
    if objection := _objection(db, actor, target, action):
        raise objection
    return target


def _objection(db: Connection, actor: Member, target: Member, action: Action) -> WorkyardError | None:
    leaving = action == "remove" and actor.person == target.person
    if not (leaving or actor.may_grant(target.role)):
        return _out_of_reach()
    if target.operator and target.project == founding_project(db):
        return Conflict("The operator owns the data folder, and so stays an owner of its first project.")
    owners = select(func.count()).select_from(members).filter_by(project=target.project, role="owner")
    if target.role == "owner" and db.scalar(owners) == 1:
        return Conflict("A project needs an owner. Make someone else one first.")
    return None


def _out_of_reach() -> NotFound:
    return NotFound("There is no such member, or your role does not let you manage them.")


def _membership(db: Connection, actor: Member, target: Member) -> Membership:
    return Membership(
        person=person_of(db, target.person),
        role=target.role,
        operator=target.operator,
        can=[action for action in _ACTIONS if _objection(db, actor, target, action) is None],
    )
