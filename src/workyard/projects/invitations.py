"""One-time links that let whoever holds them into a project."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select

from workyard.errors import Conflict, NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.credentials import digest, new_secret
from workyard.projects.directory import Project, project_for, project_name
from workyard.projects.fields import Line, Secret
from workyard.projects.people import Person, person_of
from workyard.projects.roles import ROLES, Member, Role, granter, member_of, memberships
from workyard.projects.tables import invitations, members
from workyard.store.schema import new_id, now
from workyard.values import Value


class NewInvitation(Body):
    role: Role = "member"
    note: Line = ""
    """Whom it is for. Only those who manage members see it."""
    days: int = Field(default=7, gt=0, le=30)


class LinkToken(Body):
    token: Secret
    """What follows the `#` in the link."""


class Invitation(Value):
    id: str
    role: Role
    note: str
    inviter: Person
    created_at: datetime
    expires_at: datetime
    can: list[Literal["revoke"]]


class CreatedInvitation(Invitation):
    link: str = Field(repr=False)
    """`/invite#TOKEN`, to follow the server's address. It is shown only now."""


class InvitationPreview(Value):
    project_name: str
    inviter_name: str
    role: Role
    expires_at: datetime


@operation("GET", "/projects/{project}/invitations")
async def list_invitations(services: Services, caller: Caller, project: str) -> list[Invitation]:
    """Those that can still be used, newest first."""

    def read(db: Connection) -> list[Invitation]:
        member = member_of(db, caller, project, "manage_members")
        return [_invitation(db, member, row) for row in _open(db, project=project)]

    return await services.database.read(read)


@operation("POST", "/projects/{project}/invitations")
async def create_invitation(
    services: Services, caller: Caller, project: str, body: NewInvitation
) -> CreatedInvitation:
    def create(db: Connection) -> CreatedInvitation:
        member, secret, at = granter(db, caller, project, body.role), new_secret(), now()
        db.execute(delete(invitations).where(invitations.c.expires_at <= at))
        new = insert(invitations).values(
            id=new_id("i"),
            project=project,
            inviter=caller.person,
            role=body.role,
            note=body.note,
            digest=digest(secret),
            created_at=at,
            expires_at=at + timedelta(days=body.days),
        )
        row = db.execute(new.returning(invitations)).one()
        record(db, caller, project, "invitation.created", _words(row))
        return CreatedInvitation(**dict(_invitation(db, member, row)), link=f"/invite#{secret}")

    created = await services.database.write(create)
    services.hub.changed("projects", project)
    return created


@operation("DELETE", "/projects/{project}/invitations/{invitation}")
async def revoke_invitation(services: Services, caller: Caller, project: str, invitation: str) -> None:
    def revoke(db: Connection) -> None:
        member = member_of(db, caller, project, "manage_members")
        match _open(db, project=project, id=invitation):
            case [row] if member.may_grant(row.role):
                db.execute(delete(invitations).filter_by(id=invitation))
                record(db, caller, project, "invitation.revoked", _words(row))
            case _:
                raise NotFound("There is no such invitation, or it is for a role above your own.")

    await services.database.write(revoke)
    services.hub.changed("projects", project)


@operation("POST", "/invitations/accept")
async def accept_invitation(services: Services, caller: Caller, body: LinkToken) -> Project:
    """For someone who has an account already."""
    joined = await services.database.write(lambda db: project_for(db, admit(db, caller, body.token)))
    services.hub.changed("projects", joined.id)
    return joined


def preview(db: Connection, token: str) -> InvitationPreview:
    row = _opened_by(db, token)
    return InvitationPreview(
        project_name=project_name(db, row.project),
        inviter_name=person_of(db, row.inviter).name,
        role=row.role,
        expires_at=row.expires_at,
    )


def admit(db: Connection, caller: Caller, token: str) -> Member:
    row = _opened_by(db, token)
    if row.project in memberships(db, caller.person):
        raise Conflict("You are already in this project. The invitation is left for someone else to use.")
    db.execute(delete(invitations).filter_by(id=row.id))
    db.execute(insert(members).values(project=row.project, person=caller.person, role=row.role))
    subject = f"{_words(row)}, invited by {person_of(db, row.inviter).label}"
    record(db, caller, row.project, "invitation.accepted", subject)
    return member_of(db, caller, row.project)


def withdraw_unbacked(db: Connection, project: str, inviter: str) -> None:
    """Call it when someone's role changes: an invitation lasts only while its maker could make it again."""
    member = memberships(db, inviter).get(project)
    backed = [role for role in ROLES if member and member.may_grant(role)]
    theirs = delete(invitations).filter_by(project=project, inviter=inviter)
    db.execute(theirs.where(invitations.c.role.not_in(backed)))


def _open(db: Connection, **matching: str) -> list[Row[Any]]:
    query = select(invitations).filter_by(**matching).where(invitations.c.expires_at > now())
    return list(db.execute(query.order_by(invitations.c.created_at.desc())))


def _opened_by(db: Connection, token: str) -> Row[Any]:
    if found := _open(db, digest=digest(token)):
        return found[0]
    raise NotFound("This invitation has expired, or was used or revoked. Ask for a new one.")


def _words(row: Row[Any]) -> str:
    return f"{row.note}, as {row.role}" if row.note else f"Someone, as {row.role}"


def _invitation(db: Connection, member: Member, row: Row[Any]) -> Invitation:
    return Invitation(
        id=row.id,
        role=row.role,
        note=row.note,
        inviter=person_of(db, row.inviter),
        created_at=row.created_at,
        expires_at=row.expires_at,
        can=["revoke"] if member.may_grant(row.role) else [],
    )
