"""Keeping the MCP servers of projects in step with what their packages declare."""

import asyncio
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from workyard.computer.folders import remove_folder
from workyard.conversations.runtime import Runtime
from workyard.errors import WorkyardError
from workyard.mcp.declared import Declared, declare, restart
from workyard.mcp.launching import shelf_of
from workyard.packages.copies import build_copy, files_of, rows_in
from workyard.packages.tables import packages
from workyard.projects.tables import projects


def store_servers(db: Connection, runtime: Runtime, old: Row[Any]) -> list[str]:
    """Call it in the write that changed this package, so that no crash parts it from its servers."""
    row = db.execute(select(packages).filter_by(id=old.id)).first()
    declared = _declared_by(db, row) if row else []
    among = [old.project] if old.project else db.scalars(select(projects.c.id)).all()
    return [server for project in among for server in declare(db, runtime, project, old.name, declared)]


async def give_installed_servers(runtime: Runtime, project: str, person: str) -> None:
    """To a new project."""

    def give(db: Connection) -> list[str]:
        declared = {row.name: _declared_by(db, row) for row in rows_in(db, project)}
        return [server for each in declared.items() for server in declare(db, runtime, project, *each)]

    await restart(runtime, await runtime.database.write(give), person)


async def unpack(runtime: Runtime, name: str) -> None:
    """When a command is to start, so a worker or a restored data folder needs nothing but the database."""
    folder = shelf_of(runtime) / name

    def put(db: Connection) -> None:
        row = next((row for row in db.execute(select(packages)).all() if _folder_of(row) == name), None)
        if row is None:
            raise WorkyardError("The package of this MCP server has just been changed or removed.")
        if not folder.exists():
            _write(files_of(db, row.id), folder)

    if not await asyncio.to_thread(folder.exists):
        await runtime.database.write(put)


async def remove_outdated_folders(runtime: Runtime) -> None:
    """The rows are read in a write, which waits for any other that has just unpacked a folder."""
    unpacked = await asyncio.to_thread(lambda: list(shelf_of(runtime).glob("pkg_*")))
    rows = await runtime.database.write(lambda db: db.execute(select(packages)).all())
    for outdated in set(unpacked) - {shelf_of(runtime) / _folder_of(row) for row in rows}:
        with suppress(OSError):  # another request may be removing it, and the next one tries again
            await asyncio.to_thread(remove_folder, outdated)


def _declared_by(db: Connection, row: Row[Any]) -> list[Declared]:
    return [
        Declared(
            row.name, name, spec, _folder_of(row), not row.project, row.requires, row.revision, row.enabled
        )
        for name, spec in build_copy(db, row).servers.items()
    ]


def _folder_of(row: Row[Any]) -> str:
    return f"{row.id}-{row.revision}"


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    """Every file may be run, since a zip file made on Windows does not say which are programs."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="pkg_", dir=folder.parent) as staging:
        for path, content in files.items():
            (file := Path(staging, "package", path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(0o555)
        Path(staging, "package").rename(folder)
