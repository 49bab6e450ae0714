"""Choosing where a conversation works: a recent workspace, a new one, a clone or a folder of the host."""

import asyncio
import os
from pathlib import Path

from sqlalchemy import Connection

from workyard.agents.roster import find_agent
from workyard.computer.descriptors import printable
from workyard.computer.folders import remove_folder
from workyard.computer.threads import run_to_end
from workyard.computer.visiting import visit
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.store.schema import new_id
from workyard.values import Value
from workyard.workspaces.cloning import clone, link_in
from workyard.workspaces.records import (
    Workspace,
    add_managed,
    default_workspace,
    find_workspace,
    host_workspace,
    managed_root,
    mark_used,
    real_folder,
    recent_workspaces,
    require_operator,
)

MAX_RECENT = 50
MAX_NAME_CHARS = 100
MAX_SUBFOLDERS = 1_000


class NewWorkspace(Body):
    """With neither `url` nor `folder`, it starts empty."""

    name: str | None = None
    """A clone is named after its repository unless this is given. A host folder keeps its own name."""
    url: str | None = None
    """An http or https Git URL. A `user:token@` in it is used for the clone and is not stored."""
    folder: str | None = None
    """A folder of the server's machine. Only the operator can."""


class HostFolder(Value):
    path: str
    parent: str | None
    folders: list[str]
    """The names of its subfolders, hidden ones last."""
    total: int


@operation("GET", "/agents/{agent}/workspaces")
async def list_workspaces(services: Services, caller: Caller, agent: str) -> list[Workspace]:
    """The caller's own: first their default one, if they may use the agent, and then the last used."""

    def recent(db: Connection) -> list[Workspace]:
        return recent_workspaces(db, caller, find_agent(db, caller, agent, "read"), MAX_RECENT)

    def with_default(db: Connection) -> list[Workspace]:
        default_workspace(db, services.settings, caller, find_agent(db, caller, agent, "use"))
        return recent(db)

    def ready(db: Connection) -> list[Workspace] | None:
        found, usable = recent(db), "use" in find_agent(db, caller, agent, "read").can
        return None if usable and not any(workspace.default for workspace in found) else found

    found = await services.database.read(ready)
    return await services.database.write(with_default) if found is None else found


@operation("GET", "/workspaces/{workspace}")
async def get_workspace(services: Services, caller: Caller, workspace: str) -> Workspace:
    return await services.database.read(lambda db: find_workspace(db, caller, workspace, "read"))


@operation("POST", "/agents/{agent}/workspaces")
async def create_workspace(services: Services, caller: Caller, agent: str, body: NewWorkspace) -> Workspace:
    """For a clone, the answer comes once it has ended, which can take minutes."""
    project = (await services.database.read(lambda db: find_agent(db, caller, agent, "use"))).project
    if body.folder is None:
        created = await _create_managed(services, caller, agent, body)
    elif body.url is None:
        created = await _adopt_folder(services, caller, project, body.folder)
    else:
        raise InvalidInput("Give a URL to clone or a folder, not both.")
    services.hub.changed("workspaces", project)
    return created


@operation("GET", "/host-folders")
async def list_host_folders(services: Services, caller: Caller, path: str = "~") -> HostFolder:
    """For the operator's folder picker."""
    require_operator(caller)
    return await asyncio.to_thread(_subfolders, _absolute(services, path))


async def _create_managed(services: Services, caller: Caller, agent: str, new: NewWorkspace) -> Workspace:
    link = None if new.url is None else link_in(new.url, caller)
    remote = link.remote if link else None
    name = _checked_name(new.name) or (remote.name[:MAX_NAME_CHARS] if remote else "New workspace")
    root = managed_root(services.settings, workspace_id := new_id("w"))

    def add(db: Connection) -> Workspace:
        user = find_agent(db, caller, agent, "use")  # again, since a clone takes time
        record(db, caller, user.project, "workspace.created", f"{name} from {remote.url}" if remote else name)
        return add_managed(db, caller, user, workspace_id, root, name, remote.url if remote else None)

    root.parent.mkdir(parents=True, exist_ok=True)
    try:
        if link:
            await clone(services, caller, link, root)
        else:
            root.mkdir()
        return await services.database.write(add)
    except Exception:
        await run_to_end(lambda: remove_folder(root))
        raise


async def _adopt_folder(services: Services, caller: Caller, project: str, folder: str) -> Workspace:
    require_operator(caller)
    root = real_folder(_absolute(services, folder))
    if Path(root).is_relative_to(services.settings.home):
        raise InvalidInput(f"An agent cannot work in {root}, because it holds Workyard's own data.")
    await visit(root, home=services.settings.home, environ=services.environ)

    def add(db: Connection) -> Workspace:
        mark_used(db, workspace_id := host_workspace(db, caller, project, root).id)
        return find_workspace(db, caller, workspace_id)

    return await services.database.write(add)


def _checked_name(typed: str | None) -> str:
    name = " ".join((typed or "").split())
    if len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise InvalidInput(f"A workspace's name is at most {MAX_NAME_CHARS} printable characters.")
    return name


def _absolute(services: Services, typed: str) -> str:
    """The server's own working folder would mean nothing to the person."""
    if typed == "~" or typed.startswith("~/"):
        return (services.environ.get("HOME") or str(Path.home())) + typed[1:]
    if not typed.startswith("/"):
        raise InvalidInput("Give the folder's whole path, beginning with / or ~/.")
    return typed


def _subfolders(path: str) -> HostFolder:
    real = real_folder(path)
    try:
        with os.scandir(real) as entries:
            names = [
                entry.name
                for entry in entries
                if os.path.isdir(entry) and printable(entry.name) == entry.name
            ]
    except OSError as error:
        raise InvalidInput(f"{real} cannot be listed: {error.strerror}.") from None
    names.sort(key=lambda name: (name.startswith("."), name.casefold()))
    parent = None if real == "/" else os.path.dirname(real)
    return HostFolder(path=real, parent=parent, folders=names[:MAX_SUBFOLDERS], total=len(names))
