"""Which folders are workspaces, and who may do what in each."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue
from sqlalchemy import Connection, Row, delete, insert, select, update

from workyard.agents.roster import Agent
from workyard.computers.naming import ComputerBrief, briefs
from workyard.computers.tables import computers
from workyard.errors import InvalidInput, NotFound
from workyard.operations import Caller
from workyard.projects.audit import record
from workyard.projects.roles import Member, member_of, memberships
from workyard.settings import Settings
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.words import SERVER
from workyard.workspaces.machines import Located, owns, paired_owner, require_owner
from workyard.workspaces.tables import workspaces

DEFAULT_NAME = "My workspace"

WorkspaceAction = Literal["read", "upload", "use"]

_ROWS = select(workspaces, computers.c.owner.label("computer_owner")).join(
    computers, computers.c.id == workspaces.c.computer
)


class Workspace(Value):
    id: str
    project: str
    name: str
    computer: ComputerBrief
    root: str
    managed: bool
    """Whether it lies in Workyard's data folder. If not, it is one of its computer's own folders."""
    owner: str
    agent: str | None
    """The one agent that works in a managed workspace."""
    remote: str | None
    """What a managed workspace was cloned from."""
    default: bool
    """Whether it is the one that its owner gets with that agent by choosing none."""
    used_at: datetime
    can: list[WorkspaceAction]


def find_workspace(
    db: Connection,
    caller: Caller,
    workspace_id: str,
    action: WorkspaceAction = "use",
    *,
    agent: str | None = None,
) -> Workspace:
    """With `agent`, it must also be one that this agent can work in."""
    row = db.execute(_ROWS.where(workspaces.c.id == workspace_id)).first()
    member = row and memberships(db, caller.person).get(row.project)
    if not (row and member) or action not in (found := _workspace(member, row, briefs(db))).can:
        raise NotFound("There is no such workspace, or you may not do this in it.")
    if agent and found.agent not in (None, agent):
        raise InvalidInput(f"The workspace {found.name!r} belongs to another agent.")
    return found


def recent_workspaces(db: Connection, caller: Caller, agent: Agent, limit: int) -> list[Workspace]:
    """The caller's own that `agent` can work in: their default one, if it exists, and then the last used."""
    member, brief = member_of(db, caller, agent.project), briefs(db)
    query = (
        _ROWS.where(workspaces.c.project == agent.project, workspaces.c.owner == caller.person)
        .where(computers.c.revoked_at.is_(None))
        .where((workspaces.c.agent == agent.id) | ~workspaces.c.managed)
        .order_by(workspaces.c.id != _default_id(caller.person, agent.id), workspaces.c.used_at.desc())
    )
    found = (_workspace(member, row, brief) for row in db.execute(query.limit(limit)))
    return [workspace for workspace in found if workspace.can]


def default_workspace(db: Connection, settings: Settings, caller: Caller, agent: Agent) -> Workspace:
    """It is made on first use, so call this in a write."""
    if "use" not in agent.can:
        raise NotFound("There is no such agent, or you may not use it.")
    workspace_id = _default_id(caller.person, agent.id)
    (root := default_root(settings, caller.person, agent.id)).mkdir(parents=True, exist_ok=True)
    if db.scalar(select(workspaces.c.id).filter_by(id=workspace_id)) is None:
        add_managed(db, caller, agent, workspace_id, Located(SERVER, str(root.resolve())), DEFAULT_NAME)
    return find_workspace(db, caller, workspace_id)


def default_root(settings: Settings, person: str, agent: str) -> Path:
    return settings.home / "work" / "workspaces" / _default_id(person, agent)


def add_managed(
    db: Connection,
    caller: Caller,
    agent: Agent,
    workspace_id: str,
    place: Located,
    name: str,
    remote: str | None = None,
) -> None:
    where = {"id": workspace_id, "project": agent.project, "remote": remote, **place._asdict()}
    _add(db, caller, **where, name=name, managed=True, agent=agent.id)


def host_workspace(
    db: Connection, caller: Caller, project: str, root: str, computer: str = SERVER
) -> Workspace:
    """`root` is a real path there. It is recorded now if it is new."""
    require_owner(caller, paired_owner(db, computer))
    member_of(db, caller, project, "chat")
    workspace_id = db.scalar(select(workspaces.c.id).filter_by(project=project, computer=computer, root=root))
    if workspace_id is None:
        workspace_id = new_id("w")
        _add(
            db,
            caller,
            id=workspace_id,
            project=project,
            computer=computer,
            root=root,
            name=Path(root).name or root,
            managed=False,
        )
        record(db, caller, project, "workspace.added", root)
    if (found := find_workspace(db, caller, workspace_id)).managed:
        raise InvalidInput(f"{root} is the managed workspace {found.name!r}. Pick it among its agent's.")
    return found


def require_operator(caller: Caller) -> None:
    require_owner(caller, None)


def mark_used(db: Connection, workspace_id: str) -> None:
    db.execute(update(workspaces).filter_by(id=workspace_id).values(used_at=now()))


def defaults_at(db: Connection, project: str, root: str, computer: str = SERVER) -> dict[str, JsonValue]:
    """They are kept here and never in the folder, where an agent could edit them."""
    return (
        db.scalar(select(workspaces.c.defaults).filter_by(project=project, computer=computer, root=root))
        or {}
    )


def save_defaults(
    db: Connection, caller: Caller, project: str, root: str, defaults: dict[str, JsonValue]
) -> None:
    workspace = host_workspace(db, caller, project, root)
    db.execute(update(workspaces).filter_by(id=workspace.id).values(defaults=defaults))
    record(db, caller, project, "workspace.changed", f"{root}: defaults")


def remove_managed(db: Connection, agent_id: str) -> list[Located]:
    """Forget an agent's managed workspaces, and return their folders for removal after the commit."""
    theirs = delete(workspaces).filter_by(agent=agent_id, managed=True)
    return [Located(*row) for row in db.execute(theirs.returning(workspaces.c.computer, workspaces.c.root))]


def _add(db: Connection, caller: Caller, **columns: object) -> None:
    db.execute(insert(workspaces).values(owner=caller.person, defaults={}, used_at=now(), **columns))


def _default_id(person: str, agent: str) -> str:
    """It is derived, so a transaction that is run again makes no second folder."""
    return "w_" + hashlib.sha256(f"{person} {agent}".encode()).hexdigest()[:12]


def _workspace(member: Member, row: Row[Any], brief: Callable[[str], ComputerBrief]) -> Workspace:
    default = row.managed and row.id == _default_id(row.owner, row.agent)
    return Workspace(
        **row._asdict() | {"computer": brief(row.computer)}, default=default, can=_allowed(member, row)
    )


def _allowed(member: Member, row: Row[Any]) -> list[WorkspaceAction]:
    theirs = row.owner == member.person or member.has("all_conversations")
    own_computer = owns(member.person, operator=member.operator, owner=row.computer_owner)
    if not (theirs if row.managed and not row.computer_owner else own_computer):
        return []
    return ["read", "upload", "use"] if member.has("chat") else ["read"]
