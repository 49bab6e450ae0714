"""Choosing where a conversation works: a recent workspace, a new one, a clone or a folder of the host."""

from sqlalchemy import Connection

from workyard.agents.roster import find_agent
from workyard.computers.records import Known
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.policy.boundary import is_within
from workyard.projects.audit import record
from workyard.store.schema import new_id
from workyard.values import Value
from workyard.workspaces.cloning import link_in
from workyard.workspaces.machines import Located, chosen_computer, machine_of, require_owner
from workyard.workspaces.records import (
    Workspace,
    add_managed,
    default_workspace,
    find_workspace,
    host_workspace,
    mark_used,
    recent_workspaces,
)

MAX_RECENT = 50
MAX_NAME_CHARS = 100


class NewWorkspace(Body):
    """With neither `repository` nor `folder`, it starts empty."""

    name: str | None = None
    """A clone is named after its repository unless this is given. A host folder keeps its own name."""
    repository: str | None = None
    """An http or https Git URL. A `user:token@` in it is used for the clone and is not stored."""
    folder: str | None = None
    """One of the computer's own. On the server that is for the operator, and on a paired one its owner."""
    computer: str | None = None
    """An id or a name. With none, the server."""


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
    on = await services.database.read(lambda db: chosen_computer(db, caller, body.computer))
    if body.folder is None:
        created = await _create_managed(services, caller, agent, on, body)
    elif body.repository is None:
        created = await _adopt_folder(services, caller, project, on, body.folder)
    else:
        raise InvalidInput("Give a URL to clone or a folder, not both.")
    services.hub.changed("workspaces", project)
    return created


@operation("GET", "/host-folders")
async def list_host_folders(
    services: Services, caller: Caller, path: str = "~", computer: str | None = None
) -> HostFolder:
    """For the folder picker: the operator's on the server, and its owner's on a paired computer."""
    on = await services.database.read(lambda db: chosen_computer(db, caller, computer))
    require_owner(caller, on.owner)
    found = await (await machine_of(services, on.id)).folders.below(path)
    return HostFolder(path=found.path, parent=found.parent, folders=list(found.names), total=found.total)


async def _create_managed(
    services: Services, caller: Caller, agent: str, on: Known, new: NewWorkspace
) -> Workspace:
    link = None if new.repository is None else link_in(new.repository, caller, on.owner)
    remote = link.remote if link else None
    name = _checked_name(new.name) or (remote.name[:MAX_NAME_CHARS] if remote else "New workspace")
    machine, workspace_id = await machine_of(services, on.id, caller.environ), new_id("w")
    await machine.folders.make(root := f"{machine.facts.workspaces}/{workspace_id}")

    def add(db: Connection) -> Workspace:
        user = find_agent(db, caller, agent, "use")  # again, since a clone takes time
        record(db, caller, user.project, "workspace.created", f"{name} from {remote.url}" if remote else name)
        add_managed(
            db, caller, user, workspace_id, Located(on.id, root), name, remote.url if remote else None
        )
        return find_workspace(db, caller, workspace_id)

    try:
        root = await machine.folders.real(root)
        if link:
            await machine.repositories.clone(link, root)
        return await services.database.write(add)
    except Exception:
        await machine.folders.remove(root)
        raise


async def _adopt_folder(
    services: Services, caller: Caller, project: str, on: Known, folder: str
) -> Workspace:
    require_owner(caller, on.owner)
    machine = await machine_of(services, on.id)
    root = await machine.folders.real(folder)
    if is_within(root, machine.facts.data):
        raise InvalidInput(f"An agent cannot work in {root}, because it holds Workyard's own data.")
    await machine.visit(root)

    def add(db: Connection) -> Workspace:
        mark_used(db, workspace_id := host_workspace(db, caller, project, root, on.id).id)
        return find_workspace(db, caller, workspace_id)

    return await services.database.write(add)


def _checked_name(typed: str | None) -> str:
    name = " ".join((typed or "").split())
    if len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise InvalidInput(f"A workspace's name is at most {MAX_NAME_CHARS} printable characters.")
    return name
