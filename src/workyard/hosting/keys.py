"""The keys with which outside MCP clients reach one agent. Each stands for the member who made it."""

from datetime import datetime, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Row, func, insert, select, update

from workyard.agents.roster import Agent, find_agent
from workyard.conversations.cleaning import KEEP_DIRECT_CALLS
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.conversations.side_rows import sides, sides_of
from workyard.conversations.starting import access_for, place
from workyard.conversations.tables import conversations
from workyard.conversations.withdrawing import calls_in_hand, withdraw
from workyard.errors import Conflict, NotFound
from workyard.hosting.tables import hosted_keys
from workyard.operations import PREFIX, Body, Caller, operation
from workyard.projects.audit import record
from workyard.projects.credentials import digest, new_secret
from workyard.projects.fields import Name
from workyard.projects.people import Person, person_of
from workyard.projects.roles import memberships
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.values.terms import Access
from workyard.words import Guard
from workyard.workspaces.tables import workspaces

ENDPOINT = PREFIX + "/agents/{agent}/mcp"
MAX_KEYS = 20
"""Live ones, of one person for one agent."""
LISTED_AFTER_END = KEEP_DIRECT_CALLS["client"]
"""So that what a key did can still be found and undone."""
LOGS_LISTED = 10


class NewHostedKey(Body):
    """With neither a workspace nor a folder, it works in the caller's default workspace with the agent."""

    name: Name
    allow_changes: bool = False
    guard: Guard | None = None
    """With none, the one that a new chat would get."""
    workspace: str | None = None
    folder: str | None = Field(
        default=None, description="For the operator: any folder on the server's machine."
    )
    days: int = Field(default=90, gt=0, le=3650)


class HostedKeyLog(Value):
    conversation: str
    calls: int
    updated_at: datetime


class HostedKey(Value):
    id: str
    name: str
    person: Person
    allow_changes: bool
    guard: Guard
    workspace: str
    workspace_name: str
    live: bool
    """It has neither expired nor been revoked."""
    created_at: datetime
    expires_at: datetime
    """Or when it was revoked."""
    used_at: datetime | None
    """When it was last used, to within a few minutes."""
    logs: list[HostedKeyLog]
    """The side conversations that hold its latest calls, latest first."""


class CreatedHostedKey(HostedKey):
    key: str = Field(repr=False)
    """It is shown only now."""
    url: str | None
    """The endpoint, if the server's address is known. Its path is `/api/v1/agents/{agent}/mcp`."""


@operation("GET", "/agents/{agent}/hosted-keys")
async def list_hosted_keys(runtime: Runtime, caller: Caller, agent: str) -> list[HostedKey]:
    """The caller's own or, for an admin, everyone's. Live ones first, then those that ended lately."""

    def read(db: Connection) -> list[HostedKey]:
        find_agent(db, caller, agent, "read")
        recent = hosted_keys.c.expires_at > now() - LISTED_AFTER_END
        keys = [_described(db, row) for row in _seen_by(db, caller, (hosted_keys.c.agent == agent) & recent)]
        return sorted(keys, key=lambda key: (key.live, key.created_at), reverse=True)

    return await runtime.database.read(read)


@operation("POST", "/agents/{agent}/hosted-keys")
async def create_hosted_key(
    runtime: Runtime, caller: Caller, agent: str, body: NewHostedKey
) -> CreatedHostedKey:
    """Its workspace, access and guard are fixed now."""
    found, workspace, defaults = await place(runtime, caller, agent, body.workspace, body.folder)
    secret, key, at = new_secret(), new_id("k"), now()
    terms = {
        "workspace": workspace.id,
        "access": _access(found, body).model_dump(mode="json"),
        "guard": body.guard or defaults.guard or "balanced",
        "created_at": at,
        "expires_at": at + timedelta(days=body.days),
    }

    def create(db: Connection) -> HostedKey:
        find_agent(db, caller, agent, "use")
        whose = {"project": found.project, "person": caller.person, "agent": agent}
        held = select(func.count()).select_from(hosted_keys).filter_by(**whose).where(is_live())
        if db.scalars(held).one() >= MAX_KEYS:
            raise Conflict(f"A person can hold at most {MAX_KEYS} keys to one agent. Revoke one first.")
        db.execute(
            insert(hosted_keys).values(id=key, name=body.name, digest=digest(secret), **whose, **terms)
        )
        allows = "allows changes" if body.allow_changes else "read-only"
        subject = f"{body.name}, to {found.name} in {workspace.name}: {allows}, {terms['guard']} guard"
        record(db, caller, found.project, "hosted_key.created", subject)
        return _described(db, _seen_by(db, caller, hosted_keys.c.id == key)[0])

    created = await runtime.database.write(create)
    runtime.hub.changed("agents", found.project)
    url = runtime.url and runtime.url + ENDPOINT.format(agent=agent)
    return CreatedHostedKey(**dict(created), key=secret, url=url)


@operation("DELETE", "/hosted-keys/{key}")
async def revoke_hosted_key(runtime: Runtime, caller: Caller, key: str) -> None:
    """`key` is its id, and never the secret. Its calls end at once, with whatever they left running."""

    def revoke(db: Connection) -> tuple[Row[Any], list[str]]:
        for row in _seen_by(db, caller, (hosted_keys.c.id == key) & is_live()):
            db.execute(update(hosted_keys).filter_by(id=key).values(digest=None, expires_at=now()))
            subject = f"{row.name}, of {person_of(db, row.person).label}"
            record(db, caller, row.project, "hosted_key.revoked", subject)
            return row, sides_of(db, key)
        raise NotFound("There is no such key, or you may not revoke it.")

    revoked, theirs = await runtime.database.write(revoke)
    runtime.hub.changed("agents", revoked.project)
    for call in await calls_in_hand(runtime.database, sides.c.owner == key):
        await withdraw(runtime.log, call.id, call.turn, caller.person, "Its key was revoked.")
    for side in theirs:
        await runtime.deliveries.finished(side)
        await runtime.dismiss(side)


def is_live() -> ColumnElement[bool]:
    return hosted_keys.c.digest.is_not(None) & (hosted_keys.c.expires_at > now())


def allows_changes(key: Row[Any]) -> bool:
    return bool(key.access["profile"] != "read-only")


def _access(agent: Agent, new: NewHostedKey) -> Access:
    """A folder's saved defaults are left aside, since they may reach the whole machine."""
    return access_for(
        agent, Options() if new.allow_changes else Options(access_profile="read-only", git="local")
    )


def _seen_by(db: Connection, caller: Caller, where: ColumnElement[bool]) -> list[Row[Any]]:
    members = memberships(db, caller.person)
    query = select(hosted_keys, workspaces.c.name.label("workspace_name"), is_live().label("live"))
    return [
        row
        for row in db.execute(query.join(workspaces, workspaces.c.id == hosted_keys.c.workspace).where(where))
        if (member := members.get(row.project))
        and (row.person == caller.person or member.has("manage_members"))
    ]


def _described(db: Connection, key: Row[Any]) -> HostedKey:
    row = conversations.c
    logs = (
        select(row.id.label("conversation"), row.turn.label("calls"), row.updated_at)
        .join(sides)
        .where(sides.c.owner == key.id, row.turn > 0)
        .order_by(row.updated_at.desc())
        .limit(LOGS_LISTED)
    )
    derived = {
        "person": person_of(db, key.person),
        "allow_changes": allows_changes(key),
        "logs": [log._asdict() for log in db.execute(logs)],
    }
    return HostedKey.model_validate(key._asdict() | derived)
