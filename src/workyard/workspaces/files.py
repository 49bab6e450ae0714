"""Browsing, downloading and uploading a workspace's files. Paths start at its root."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from workyard.computer.reading import image_type
from workyard.computer.visiting import Visit
from workyard.errors import Conflict, InvalidInput, TooLarge
from workyard.operations import Blob, Caller, Services, operation
from workyard.projects.audit import record
from workyard.values import Value
from workyard.workspaces.machines import visit
from workyard.workspaces.records import Workspace, WorkspaceAction, find_workspace

MAX_ENTRIES = 2_000
MAX_DOWNLOAD_BYTES = 100_000_000
MAX_UPLOAD_BYTES = 25_000_000
BUSY_SECONDS = 3


class FileEntry(Value):
    name: str
    path: str
    kind: Literal["folder", "file", "link", "other"]
    bytes: int
    modified_at: datetime


class FileList(Value):
    path: str
    """Empty for the root."""
    entries: list[FileEntry]
    """Folders first, then by name."""
    total: int
    """More than there are `entries` if the list was cut."""


@operation("GET", "/workspaces/{workspace}/files")
async def list_files(services: Services, caller: Caller, workspace: str, path: str = "") -> FileList:
    _, here = await _enter(services, caller, workspace, "read")
    real = await here.locate(path)
    entries, total = await here.files.entries(real, MAX_ENTRIES)
    listed = [
        FileEntry(path=here.relative(f"{real}/{one.name}"), bytes=one.size, **vars(one)) for one in entries
    ]
    return FileList(path=here.relative(real), entries=listed, total=total)


@operation("GET", "/workspaces/{workspace}/files/content")
async def download_file(services: Services, caller: Caller, workspace: str, path: str) -> Blob:
    _, here = await _enter(services, caller, workspace, "read")
    real = await here.locate(path)
    _, size = await here.files.fetch(real, 0)
    if size <= MAX_DOWNLOAD_BYTES:
        content, size = await here.files.fetch(real, MAX_DOWNLOAD_BYTES)
    if size > MAX_DOWNLOAD_BYTES:
        raise TooLarge(f"{path} is over the limit of {MAX_DOWNLOAD_BYTES // 10**6} MB for a download.")
    return Blob(content, image_type(content) or "application/octet-stream", PurePosixPath(path).name)


@operation("PUT", "/workspaces/{workspace}/files/content", max_body_bytes=MAX_UPLOAD_BYTES)
async def upload_file(
    services: Services, caller: Caller, workspace: str, path: str, body: bytes, overwrite: bool = False
) -> None:
    """Missing folders are made. It is a conflict if the file exists, or if an agent is changing files."""
    found, here = await _enter(services, caller, workspace, "upload")
    if path.endswith("/"):
        raise InvalidInput(f"{path} is a folder's path. Add the file's name.")
    if len(body) > MAX_UPLOAD_BYTES:
        raise TooLarge(f"{path} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB for an upload.")
    async with here.snapshots.exclusive(BUSY_SECONDS):
        place = found.computer.id, found.root
        if taken := await services.database.read(lambda db: services.folder_taken(db, *place)):
            raise Conflict(taken)  # it would become part of the run's diff
        real = await here.locate(path, write=True)
        await here.files.store(real, body, overwrite=overwrite)
    subject = f"{here.relative(real)} in {found.name}"
    await services.database.write(lambda db: record(db, caller, found.project, "file.uploaded", subject))
    services.hub.changed("workspaces", found.project)


async def _enter(
    services: Services, caller: Caller, workspace: str, action: WorkspaceAction
) -> tuple[Workspace, Visit]:
    found = await services.database.read(lambda db: find_workspace(db, caller, workspace, action))
    return found, await visit(services, found.computer.id, found.root)
