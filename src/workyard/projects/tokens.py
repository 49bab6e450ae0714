"""Bearer tokens, with which a program acts as the person who made them."""

from datetime import datetime, timedelta

from pydantic import Field
from sqlalchemy import Connection, delete, select

from workyard.errors import Conflict, NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.credentials import issue
from workyard.projects.fields import Name
from workyard.projects.tables import credentials
from workyard.store.schema import now
from workyard.values import Value

MAX_TOKENS = 100


class NewToken(Body):
    name: Name
    days: int = Field(default=90, gt=0, le=3650)


class Token(Value):
    id: str
    name: str
    created_at: datetime
    expires_at: datetime
    used_at: datetime | None
    """When it was last used, to within a few minutes."""


class CreatedToken(Token):
    token: str = Field(repr=False)
    """It is shown only now."""


@operation("GET", "/tokens")
async def list_tokens(services: Services, caller: Caller) -> list[Token]:
    """The caller's own, newest first."""
    return await services.database.read(lambda db: _tokens_of(db, caller.person))


@operation("POST", "/tokens")
async def create_token(services: Services, caller: Caller, body: NewToken) -> CreatedToken:
    def create(db: Connection) -> CreatedToken:
        held = {token.id for token in _tokens_of(db, caller.person)}
        if len(held) >= MAX_TOKENS:
            raise Conflict(f"A person can hold at most {MAX_TOKENS} tokens. Revoke one first.")
        secret = issue(db, caller.person, "token", timedelta(days=body.days), body.name)
        record(db, caller, None, "token.created", body.name)
        [created] = (token for token in _tokens_of(db, caller.person) if token.id not in held)
        return CreatedToken(**dict(created), token=secret)

    created = await services.database.write(create)
    services.hub.changed("sessions")
    return created


@operation("DELETE", "/tokens/{token}")
async def revoke_token(services: Services, caller: Caller, token: str) -> None:
    """`token` is its id, and never the secret."""

    def revoke(db: Connection) -> None:
        own = delete(credentials).filter_by(id=token, person=caller.person, kind="token")
        name = db.scalar(own.returning(credentials.c.name))
        if name is None:
            raise NotFound("You have no token with that id.")
        record(db, caller, None, "token.revoked", name)

    await services.database.write(revoke)
    services.hub.changed("sessions")


def _tokens_of(db: Connection, person: str) -> list[Token]:
    live = select(credentials).filter_by(person=person, kind="token").where(credentials.c.expires_at > now())
    rows = db.execute(live.order_by(credentials.c.created_at.desc()))
    return [Token.model_validate(row, from_attributes=True) for row in rows]
