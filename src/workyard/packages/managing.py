"""Adding, reloading, switching and removing packages. Which operation adds one is what decides its trust."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from workyard.agents.secrets import refuse_secrets
from workyard.computer.folders import real_folder
from workyard.conversations.runtime import Runtime
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.mcp.declared import restart
from workyard.operations import Body, Caller, operation
from workyard.packages.building import Built, build
from workyard.packages.copies import PackageOrigin, revision_of, rows_in, store_files
from workyard.packages.gathering import MAX_PACKAGE_BYTES, from_folder, from_zip
from workyard.packages.listing import ProjectPackage, find_package, packages_of
from workyard.packages.manifest import fault
from workyard.packages.servers import remove_outdated_folders, store_servers
from workyard.packages.tables import packages
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.store.schema import new_id, now
from workyard.tools.tool import Package
from workyard.workspaces.machines import visit
from workyard.workspaces.records import find_workspace, require_operator

MAX_PACKAGES = 50
"""In one project, and as many again installed."""


class NewPackage(Body):
    workspace: str
    path: str = Field(default="", max_length=4_000)
    """Of the folder that holds `workyard.toml`, from the workspace's root."""


class PackageInstall(Body):
    folder: str = Field(min_length=1, max_length=4_000)
    """On the server's machine."""


class PackageChange(Body):
    enabled: bool


@operation("POST", "/projects/{project}/packages")
async def add_package(runtime: Runtime, caller: Caller, project: str, body: NewPackage) -> ProjectPackage:
    """Copy a workspace's folder into the project. Its commands run only in the sandbox."""
    await runtime.database.read(lambda db: member_of(db, caller, project, "manage_packages"))
    origin = PackageOrigin(workspace=body.workspace, path=body.path)
    return await _add(runtime, caller, project, await _gather(runtime, caller, project, origin), origin)


@operation("POST", "/projects/{project}/packages/upload", max_body_bytes=MAX_PACKAGE_BYTES)
async def upload_package(
    runtime: Runtime, caller: Caller, project: str, body: bytes, replace: bool = False
) -> ProjectPackage:
    """Add a zip file to the project. With `replace`, it takes the place of the project's one of that name."""
    await runtime.database.read(lambda db: member_of(db, caller, project, "manage_packages"))
    files = await asyncio.to_thread(from_zip, body)
    return await _add(runtime, caller, project, files, None, replace=replace)


@operation("POST", "/projects/{project}/packages/install")
async def install_package(
    runtime: Runtime, caller: Caller, project: str, body: PackageInstall
) -> ProjectPackage:
    """For the operator: copy a folder for every project. Its commands run on this machine, unconfined."""
    require_operator(caller)
    await runtime.database.read(lambda db: member_of(db, caller, project))
    origin = PackageOrigin(path=real_folder(body.folder))
    files = await _gather(runtime, caller, project, origin)
    return await _add(runtime, caller, project, files, origin, installed=True)


@operation("POST", "/projects/{project}/packages/{package}/reload")
async def reload_package(runtime: Runtime, caller: Caller, project: str, package: str) -> ProjectPackage:
    """Copy its folder again. If that fails, the old copy stays in use, and the failure is its problem."""
    row = await runtime.database.read(lambda db: find_package(db, caller, project, package, "reload"))
    try:
        files = await _gather(runtime, caller, project, PackageOrigin.model_validate(row.origin))
        if (new := (await asyncio.to_thread(vetted, files)).package).name != row.name:
            raise fault("name", f"it was {row.name}. To rename a package, remove it and add it again")
    except WorkyardError as error:
        noted = update(packages).filter_by(id=row.id)
        problem = f"It could not be reloaded, so the earlier copy is in use. {error.without_tip}"
        await runtime.database.write(lambda db: db.execute(noted.values(problem=problem)))
        runtime.hub.changed("packages", row.project)
        raise InvalidInput(problem) from None

    def reload(db: Connection) -> Row[Any]:
        if find_package(db, caller, project, package, "reload").id != row.id:
            raise Conflict(f"Another package has just taken the place of {package}.")
        _renew(db, row.id, new, files)
        record(db, caller, row.project, "package.reloaded", row.name)
        return row

    return await _shown(runtime, caller, project, await _commit(runtime, caller, reload))


@operation("PATCH", "/projects/{project}/packages/{package}")
async def update_package(
    runtime: Runtime, caller: Caller, project: str, package: str, body: PackageChange
) -> ProjectPackage:
    """For everyone. One that is installed is switched in every project."""

    def switch(db: Connection) -> Row[Any]:
        row = find_package(db, caller, project, package, "switch")
        db.execute(update(packages).filter_by(id=row.id).values(enabled=body.enabled))
        record(db, caller, row.project, "package.changed", f"{row.name}: {'on' if body.enabled else 'off'}")
        return row

    return await _shown(runtime, caller, project, await _commit(runtime, caller, switch))


@operation("DELETE", "/projects/{project}/packages/{package}")
async def remove_package(runtime: Runtime, caller: Caller, project: str, package: str) -> None:
    """The folder that it came from is left as it is."""

    def remove(db: Connection) -> Row[Any]:
        row = find_package(db, caller, project, package, "remove")
        db.execute(delete(packages).filter_by(id=row.id))
        record(db, caller, row.project, "package.removed", row.name)
        return row

    await _commit(runtime, caller, remove)


def vetted(files: Mapping[str, bytes]) -> Built:
    """What these files would contribute, if they can be added."""
    built = build(files.get, "project")
    for name, text in {"the package's rules": built.package.rules, **built.package.documents}.items():
        refuse_secrets(text, name)
    return built


async def _gather(runtime: Runtime, caller: Caller, project: str, origin: PackageOrigin) -> dict[str, bytes]:
    computer, root, path = runtime.computer, origin.path, ""
    if workspace := origin.workspace:
        found = await runtime.database.read(lambda db: find_workspace(db, caller, workspace, "read"))
        if found.project != project:
            raise NotFound("That workspace is in another project.")
        computer, root, path = found.computer.id, found.root, origin.path
    return await from_folder(await visit(runtime, computer, root), path)


async def _add(
    runtime: Runtime,
    caller: Caller,
    project: str,
    files: Mapping[str, bytes],
    origin: PackageOrigin | None,
    *,
    installed: bool = False,
    replace: bool = False,
) -> ProjectPackage:
    new, holder = (await asyncio.to_thread(vetted, files)).package, None if installed else project
    await runtime.database.read(lambda db: runtime.catalog(db, project))  # it may import, which is slow

    def add(db: Connection) -> Row[Any]:
        member_of(db, caller, project, None if installed else "manage_packages")
        beside = [row for row in rows_in(db, project) if row.project == holder]
        old = next((row for row in beside if replace and row.name == new.name), None)
        columns = {"id": old.id if old else new_id("pkg"), "origin": origin and origin.model_dump()}
        if old:
            db.execute(update(packages).filter_by(id=old.id).values(columns))
        else:
            _check_name(db, runtime, project, new.name, installed=installed)
            if len(beside) >= MAX_PACKAGES:
                raise Conflict(f"There are {MAX_PACKAGES} packages, which is the limit. Remove one first.")
            fresh = {
                "project": holder,
                "name": new.name,
                "revision": "",
                "enabled": True,
                "created_at": now(),
            }
            db.execute(insert(packages).values(columns | fresh))
        row = db.execute(select(packages).filter_by(id=columns["id"])).one()
        _renew(db, row.id, new, files)
        record(db, caller, holder, "package.replaced" if old else "package.added", new.name)
        return row

    return await _shown(runtime, caller, project, await _commit(runtime, caller, add))


def _check_name(db: Connection, runtime: Runtime, project: str, name: str, *, installed: bool) -> None:
    if other := next((each for each in runtime.catalog(db, project) if each.name == name), None):
        if other.trust == "built_in" or other.kind == "python":
            raise Conflict(f"The name {name} is taken by a package that is part of this Workyard.")
        raise Conflict(f"There is a package {name} already. Reload or replace it, or remove it first.")
    if installed and db.scalar(select(packages.c.id).filter_by(name=name)):
        raise Conflict(f"Another project has a package {name}. Remove that one first.")


def _renew(db: Connection, package: str, new: Package, files: Mapping[str, bytes]) -> None:
    store_files(db, package, files)
    columns = {"revision": revision_of(files), "requires": new.requires, "problem": None}
    db.execute(update(packages).filter_by(id=package).values(columns))


async def _commit(runtime: Runtime, caller: Caller, change: Callable[[Connection], Row[Any]]) -> Row[Any]:
    row, servers = await runtime.database.write(
        lambda db: (row := change(db), store_servers(db, runtime, row))
    )
    runtime.hub.changed("packages", row.project)
    await restart(runtime, servers, caller.person)
    runtime.hub.changed("agents", row.project)
    await remove_outdated_folders(runtime)
    return row


async def _shown(runtime: Runtime, caller: Caller, project: str, row: Row[Any]) -> ProjectPackage:
    found = await runtime.database.read(lambda db: packages_of(db, runtime, member_of(db, caller, project)))
    if shown := next((each for each in found if each.id == row.name and each.can), None):
        return shown
    raise NotFound(f"The package {row.name} has just been removed.")
