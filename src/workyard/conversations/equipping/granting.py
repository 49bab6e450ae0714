"""Reading and writing each scope's lists of grants."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import Connection, select

from workyard.agents.chain import (
    INSTANCE,
    SCOPES,
    chain_of,
    holders_above,
    own_layer,
    store_layer,
    version_of,
)
from workyard.agents.roster import Agent, find_agent
from workyard.conversations.equipping.equipment import visible
from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound
from workyard.instance.machine import backend_for
from workyard.operations import Body, Caller, operation
from workyard.policy.grants import Layer, covers, useless_entries, without_widening
from workyard.projects.audit import record
from workyard.projects.roles import founding_project, member_of, memberships, runs_platform
from workyard.projects.tables import projects
from workyard.tools.tool import clip
from workyard.values import Value
from workyard.words import Backend, Scope

MAX_ENTRIES = 2_000
KEPT_EXPLICIT = (
    "Some tools are hidden from you, so this is saved as a list of selected tools. That list binds everyone "
    "who uses the agent, whatever they can see."
)


def _entry(typed: str) -> str:
    if not re.fullmatch(r"[\w.:-]{1,128}\*?|\*", entry := typed.strip().casefold()):
        raise ValueError(f"{typed[:130]!r} is not a tool's name, a prefix such as fs_*, or *")
    return entry


Entries = Annotated[
    tuple[Annotated[str, AfterValidator(_entry)], ...],
    Field(max_length=MAX_ENTRIES),
    AfterValidator(lambda entries: tuple(dict.fromkeys(entries))),
]


class GrantNote(Value):
    entry: str
    text: str


class Grants(Value):
    id: str
    """That of the organization, the project or the agent, or `instance`."""
    scope: Scope
    allow: tuple[str, ...] | None
    """A null inherits, and an empty list grants nothing."""
    deny: tuple[str, ...]
    version: int
    notes: list[GrantNote]
    """On entries that have no effect."""
    warning: str | None = None
    """After a change: how what was saved differs from what was asked for."""


class NewGrants(Body):
    """Both lists are replaced. With neither, the scope inherits again."""

    version: int
    """That of the grants which were looked at. If they were changed since, it is a conflict."""
    allow: Entries | None = None
    deny: Entries = ()


@operation("GET", "/projects/{project}/grants")
async def list_grants(runtime: Runtime, caller: Caller, project: str) -> list[Grants]:
    """Of the instance, the organization and the project, those that the caller may edit."""

    def read(db: Connection) -> list[Grants]:
        member, holders = member_of(db, caller, project), holders_above(db, project)
        may = [runs_platform(db, caller)] * 2 + [member.has("project_grants")]
        return [grants_of(db, runtime, holders[: depth + 1]) for depth in range(len(holders)) if may[depth]]

    return await runtime.database.read(read)


@operation("PUT", "/grants/{scope}")
async def set_grants(runtime: Runtime, caller: Caller, scope: str, body: NewGrants) -> Grants:
    """`scope` is `instance`, or the id of an organization, a project or an agent."""
    backend = await backend_for(runtime, caller)

    def change(db: Connection) -> Grants:
        holders, warning = _editable(db, caller, scope), None
        new = Layer(SCOPES[len(holders) - 1], body.allow, body.deny)
        if new.scope == "agent":
            agent = find_agent(db, caller, scope, "edit")
            warning = save_for_agent(db, runtime, caller, agent, new, body.version, backend)
        else:
            store_layer(db, scope, new, body.version)
            record(db, caller, scope if new.scope == "project" else None, "grants.changed", _in_words(new))
        return grants_of(db, runtime, holders).model_copy(update={"warning": warning})

    changed = await runtime.database.write(change)
    runtime.hub.changed("agents")
    return changed


def save_for_agent(
    db: Connection, runtime: Runtime, caller: Caller, agent: Agent, new: Layer, version: int, backend: Backend
) -> str | None:
    """It returns a warning if the editor cannot see all that the saved lists bind."""
    offers = visible(runtime.catalog(db, agent.project), member_of(db, caller, agent.project), backend)
    seen = list(dict.fromkeys(offer.tool.name for offer in offers))
    hidden = [name for name in tool_names(db, runtime, agent.project) if name not in seen]
    kept = without_widening(own_layer(db, agent.id), new, seen, hidden)
    store_layer(db, agent.id, kept, version)
    record(db, caller, agent.project, "grants.changed", f"{agent.name}, {_in_words(kept)}")
    return KEPT_EXPLICIT if hidden and kept.allow is not None else None


def grants_of(db: Connection, runtime: Runtime, holders: Sequence[str]) -> Grants:
    *_, own = chain = chain_of(db, holders)
    within = holders[2:3] or db.scalars(select(projects.c.id)).all()
    names = {name.casefold() for project in within for name in tool_names(db, runtime, project)}
    notes = {
        entry: f"It grants nothing, since the {scope} rules it out."
        for entry, scope in useless_entries(chain)
    }
    for entry in (*(own.allow or ()), *own.deny):
        if not any(covers(entry, name) for name in names):
            notes.setdefault(entry, "It matches no tool that is installed now.")
    return Grants(
        id=holders[-1],
        scope=own.scope,
        allow=own.allow,
        deny=own.deny,
        version=version_of(db, holders[-1]),
        notes=[GrantNote(entry=entry, text=text) for entry, text in notes.items()],
    )


def _editable(db: Connection, caller: Caller, scope: str) -> list[str]:
    """The holders from the instance down to this one."""
    if scope.startswith("a_"):
        return [*holders_above(db, find_agent(db, caller, scope, "edit").project), scope]
    member = memberships(db, caller.person).get(scope)
    if member and member.has("project_grants"):
        return holders_above(db, scope)
    upper = holders_above(db, founding_project(db))[:2]
    if scope in upper and runs_platform(db, caller):
        return [INSTANCE] if scope == INSTANCE else upper
    raise NotFound("There is no such scope, or you may not change its grants.")


def tool_names(db: Connection, runtime: Runtime, project: str) -> list[str]:
    return list(
        dict.fromkeys(tool.name for package in runtime.catalog(db, project) for tool in package.tools)
    )


def _in_words(layer: Layer) -> str:
    allowed = "what it inherits" if layer.allow is None else ", ".join(layer.allow) or "nothing"
    return clip(f"{layer.scope}: allows {allowed}; denies {', '.join(layer.deny) or 'nothing'}", 1_000)
