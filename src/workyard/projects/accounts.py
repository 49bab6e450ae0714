"""The ways to a browser session: the owner's link, an invitation, a password, or a link that resets one."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from workyard.errors import Conflict, InvalidInput, NotFound, NotSignedIn
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.credentials import find_credential, issue, revoke_all
from workyard.projects.directory import Me, describe_caller
from workyard.projects.fields import Email, Name, NewPassword, Secret
from workyard.projects.invitations import LinkToken, admit, preview
from workyard.projects.passwords import hash_password, is_password
from workyard.projects.people import person_of
from workyard.projects.tables import credentials, people
from workyard.store.schema import new_id, now
from workyard.values import Value

SESSION_LASTS = timedelta(days=30)
LINK_LASTS = timedelta(hours=24)

Link = Literal["welcome", "reset"]
_SPENT: dict[Link, str] = {
    "welcome": "This link has expired or was used. With no owner yet, `workyard serve` prints a new one.",
    "reset": "This link has expired or was used. Ask the operator for a new one.",
}


class NewAccount(LinkToken):
    name: Name
    email: Email
    password: NewPassword


class SignIn(Body):
    email: Email
    password: Secret


class PasswordChange(Body):
    current_password: Secret
    password: NewPassword


class PasswordReset(LinkToken):
    password: NewPassword


class ResetRequest(Body):
    email: Email


class ResetLink(Value):
    link: str = Field(repr=False)
    """`/reset#TOKEN`, to follow the server's address."""
    expires_at: datetime


@dataclass(frozen=True)
class Session:
    me: Me
    secret: str = field(repr=False)


def unclaimed_operator(db: Connection) -> str | None:
    """The operator, for as long as they have no account to sign in with."""
    operator: str | None = db.scalar(select(people.c.id).filter_by(operator=True, email=None))
    return operator


async def owner_link_token(services: Services) -> str | None:
    """For `/welcome#TOKEN`. There is none once the operator has an account."""

    def create(db: Connection) -> str | None:
        operator = unclaimed_operator(db)
        return operator and issue(db, operator, "welcome", LINK_LASTS)

    return await services.database.write(create)


async def create_owner(services: Services, body: NewAccount) -> Session:
    await services.database.read(lambda db: _holder(db, "welcome", body.token))
    hashed = await hash_password(body.password)

    def claim(db: Connection) -> Session:
        caller = _holder(db, "welcome", body.token)
        _require_unused(db, body.email)
        db.execute(update(people).filter_by(id=caller.person).values(name=body.name, email=body.email))
        return _set_password(db, caller, hashed, "account.created")

    session = await services.database.write(claim)
    services.hub.changed("projects")
    return session


async def join(services: Services, body: NewAccount) -> Session:
    await services.database.read(lambda db: preview(db, body.token))
    hashed = await hash_password(body.password)

    def create(db: Connection) -> Session:
        _require_unused(db, body.email)
        caller = Caller(new_id("u"), operator=False, via="web")
        db.execute(
            insert(people).values(
                id=caller.person, name=body.name, email=body.email, operator=False, created_at=now()
            )
        )
        admit(db, caller, body.token)
        return _set_password(db, caller, hashed, "account.created")

    session = await services.database.write(create)
    services.hub.changed("projects", session.me.projects[0].id)
    return session


async def sign_in(services: Services, body: SignIn) -> Session:
    wrong = NotSignedIn("That email and password do not match an account.")
    account = await _proven(services, body.password, email=body.email)
    if account is None:
        raise wrong

    def start(db: Connection) -> Session:
        if _password_changed_since(db, account):
            raise wrong
        return _start_session(db, Caller(account.id, account.operator, "web"), "session.started")

    return await services.database.write(start)


async def sign_out(services: Services, secret: str) -> None:
    def end(db: Connection) -> None:
        if found := find_credential(db, "session", secret):
            db.execute(delete(credentials).filter_by(id=found.id))
            caller = Caller(found.person, found.operator, "web")
            record(db, caller, None, "session.ended", person_of(db, found.person).label)

    await services.database.write(end)
    services.hub.changed("sessions")


async def change_password(services: Services, caller: Caller, body: PasswordChange) -> Session:
    wrong = InvalidInput("That is not your current password.")
    account = await _proven(services, body.current_password, id=caller.person)
    if account is None:
        raise wrong
    hashed = await hash_password(body.password)

    def change(db: Connection) -> Session:
        if _password_changed_since(db, account):
            raise wrong
        return _set_password(db, caller, hashed, "password.changed")

    session = await services.database.write(change)
    services.hub.changed("sessions")
    return session


@operation("POST", "/password-resets")
async def create_password_reset(services: Services, caller: Caller, body: ResetRequest) -> ResetLink:
    """Only for the operator. The old password works until the link is used."""
    if not caller.operator:
        raise NotFound("Only the operator can reset a password.")

    def create(db: Connection) -> ResetLink:
        person = db.scalar(select(people.c.id).filter_by(email=body.email))
        if person is None:
            raise NotFound(f"No account has the email {body.email}.")
        revoke_all(db, person, "reset")
        record(db, caller, None, "password.reset_offered", person_of(db, person).label)
        secret = issue(db, person, "reset", LINK_LASTS)
        return ResetLink(link=f"/reset#{secret}", expires_at=now() + LINK_LASTS)

    return await services.database.write(create)


async def reset_password(services: Services, body: PasswordReset) -> Session:
    await services.database.read(lambda db: _holder(db, "reset", body.token))
    hashed = await hash_password(body.password)
    session = await services.database.write(
        lambda db: _set_password(db, _holder(db, "reset", body.token), hashed, "password.reset")
    )
    services.hub.changed("sessions")
    return session


def _holder(db: Connection, link: Link, token: str) -> Caller:
    """Asked before hashing, so that a stranger costs nothing, and again after, so that a link works once."""
    found = find_credential(db, link, token)
    if found is None:
        raise NotFound(_SPENT[link])
    return Caller(found.person, found.operator, "web")


def _require_unused(db: Connection, email: str) -> None:
    if db.scalar(select(people.c.id).filter_by(email=email)):
        raise Conflict(f"There is already an account for {email}. Sign in to it, or use another email.")


async def _proven(services: Services, password: str, **matching: str) -> Row[Any] | None:
    account = await services.database.read(
        lambda db: db.execute(select(people).filter_by(**matching)).first()
    )
    return account if await is_password(password, account.password_hash if account else None) else None


def _password_changed_since(db: Connection, account: Row[Any]) -> bool:
    return bool(db.scalar(select(people.c.password_hash).filter_by(id=account.id)) != account.password_hash)


def _set_password(db: Connection, caller: Caller, hashed: str, action: str) -> Session:
    db.execute(update(people).filter_by(id=caller.person).values(password_hash=hashed))
    revoke_all(db, caller.person, "session", "welcome", "reset")
    return _start_session(db, caller, action)


def _start_session(db: Connection, caller: Caller, action: str) -> Session:
    me = describe_caller(db, caller)
    record(db, caller, None, action, me.person.label)
    return Session(me, issue(db, caller.person, "session", SESSION_LASTS))
