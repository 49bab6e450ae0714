"""Each person's tokens for Git hosts. One is never returned, and goes to no host but its own."""

import re
from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection, delete, insert, select

from workyard.computer.git.signin import TOKEN_USER
from workyard.computer.protocol import Login
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.instance.vault import seal, unseal
from workyard.operations import Body, Caller, Services, operation
from workyard.policy.remotes import Remote
from workyard.projects.audit import record
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.workspaces.git.tables import git_tokens

MAX_GIT_TOKENS = 50
MAX_TOKEN_CHARS = 4_000


class NewGitToken(Body):
    host: str
    """Such as `github.com`, which means HTTPS, or any URL on it."""
    token: str = Field(repr=False)
    username: str | None = None
    """For a host that wants one beside the token, as Bitbucket does."""


class GitToken(Value):
    id: str
    origin: str
    """The one place that it is sent to, such as `https://github.com`."""
    username: str | None
    created_at: datetime


@operation("GET", "/git-tokens")
async def list_git_tokens(services: Services, caller: Caller) -> list[GitToken]:
    """The caller's own."""
    return await services.database.read(lambda db: _tokens_of(db, caller.person))


@operation("POST", "/git-tokens")
async def store_git_token(services: Services, caller: Caller, body: NewGitToken) -> GitToken:
    """It takes the place of any that the caller has for that host."""
    origin, secret, username = _origin(body.host), body.token.strip(), (body.username or "").strip() or None
    if len(secret) > MAX_TOKEN_CHARS or not re.fullmatch("[!-~]+", secret):
        raise InvalidInput(f"A token is 1 to {MAX_TOKEN_CHARS:,} ASCII characters, with no spaces.")
    if username and not re.fullmatch(r"[\w.@+-]{1,200}", username):
        raise InvalidInput("A user name holds only letters, digits and . @ + - _")
    token = GitToken(id=new_id("g"), origin=origin, username=username, created_at=now())
    sealed = seal(services.settings.state, secret)

    def store(db: Connection) -> None:
        db.execute(delete(git_tokens).filter_by(person=caller.person, origin=origin))
        if len(_tokens_of(db, caller.person)) >= MAX_GIT_TOKENS:
            raise Conflict(f"A person can store at most {MAX_GIT_TOKENS} Git tokens. Remove one first.")
        db.execute(insert(git_tokens).values(**dict(token), person=caller.person, sealed_token=sealed))
        record(db, caller, None, "git_token.stored", origin)

    await services.database.write(store)
    services.hub.changed("sessions")
    return token


@operation("DELETE", "/git-tokens/{token}")
async def remove_git_token(services: Services, caller: Caller, token: str) -> None:
    """`token` is its id, and never the secret."""

    def remove(db: Connection) -> None:
        own = delete(git_tokens).filter_by(id=token, person=caller.person)
        if (origin := db.scalar(own.returning(git_tokens.c.origin))) is None:
            raise NotFound("You have no Git token with that id.")
        record(db, caller, None, "git_token.removed", origin)

    await services.database.write(remove)
    services.hub.changed("sessions")


async def stored_login(services: Services, person: str, origin: str) -> Login | None:
    query = select(git_tokens).filter_by(person=person, origin=origin)
    row = await services.database.read(lambda db: db.execute(query).first())
    return (
        Login(row.username or TOKEN_USER, unseal(services.settings.state, row.sealed_token)) if row else None
    )


def _origin(typed: str) -> str:
    typed = typed.strip()
    whole = "://" in typed or typed.startswith("git@")
    try:
        origin = Remote.parse(typed if whole else f"https://{typed}").origin
    except InvalidInput:
        origin = ""
    if not origin:
        raise InvalidInput("Give the host's name, such as github.com.")
    return origin


def _tokens_of(db: Connection, person: str) -> list[GitToken]:
    rows = db.execute(select(git_tokens).filter_by(person=person).order_by(git_tokens.c.origin))
    return [GitToken.model_validate(row, from_attributes=True) for row in rows]
