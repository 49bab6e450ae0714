"""A task's files. Each is stored under its id, so a name that a person chose is never part of a path."""

import asyncio
import os
from collections.abc import Collection
from itertools import count
from pathlib import Path, PurePosixPath

from sqlalchemy import Connection, delete, insert, select

from workyard.computer.reading import image_type
from workyard.errors import InvalidInput, NotFound, TooLarge, WorkyardError
from workyard.operations import Blob, Caller, Services, operation
from workyard.settings import Settings
from workyard.store.schema import new_id, now
from workyard.tasks.fields import FileName
from workyard.tasks.records import Task, TaskAction, TaskAttachment, find_task, note_change
from workyard.tasks.tables import attachments

MAX_ATTACHMENT_BYTES = 25_000_000
MAX_ATTACHMENTS = 20

TEXT, PDF, OTHER = "text/plain", "application/pdf", "application/octet-stream"


@operation("POST", "/tasks/{task}/attachments", max_body_bytes=MAX_ATTACHMENT_BYTES)
async def add_attachment(
    services: Services, caller: Caller, task: str, name: FileName, body: bytes
) -> TaskAttachment:
    """A name that the task already has gets a number, as in `notes-2.txt`."""
    if len(body) > MAX_ATTACHMENT_BYTES:
        raise TooLarge(f"{name} is over the limit of {MAX_ATTACHMENT_BYTES // 10**6} MB for an attachment.")
    found = await services.database.read(lambda db: _with_room(db, caller, task))
    new = TaskAttachment(
        id=new_id("at"), task=task, name=name, media_type=_media_type(body), bytes=len(body), created_at=now()
    )

    def add(db: Connection) -> TaskAttachment:
        taken = {each.name for each in _with_room(db, caller, task).attachments}
        added = new.model_copy(update={"name": _unused(name, taken)})
        db.execute(insert(attachments).values(dict(added)))
        note_change(db, caller, found, f"attached {added.name}")
        return added

    path = path_of(services.settings, new)
    try:
        await asyncio.to_thread(_store, path, body, name)
        added = await services.database.write(add)
    except WorkyardError:
        path.unlink(missing_ok=True)
        raise
    services.hub.changed("tasks", found.project)
    return added


@operation("GET", "/attachments/{attachment}")
async def download_attachment(services: Services, caller: Caller, attachment: str) -> Blob:
    _, found = await services.database.read(lambda db: _find(db, caller, attachment))
    return Blob(await asyncio.to_thread(content_of, services.settings, found), found.media_type, found.name)


@operation("DELETE", "/attachments/{attachment}")
async def remove_attachment(services: Services, caller: Caller, attachment: str) -> None:
    """What a run was already sent of it stays in that run's log."""

    def remove(db: Connection) -> tuple[Task, TaskAttachment]:
        task, found = _find(db, caller, attachment, "edit")
        db.execute(delete(attachments).filter_by(id=attachment))
        note_change(db, caller, task, f"removed {found.name}")
        return task, found

    task, removed = await services.database.write(remove)
    path_of(services.settings, removed).unlink(missing_ok=True)
    services.hub.changed("tasks", task.project)


def path_of(settings: Settings, attachment: TaskAttachment) -> Path:
    return settings.attachments / attachment.task / attachment.id


def content_of(settings: Settings, attachment: TaskAttachment) -> bytes:
    try:
        return path_of(settings, attachment).read_bytes()
    except FileNotFoundError:
        raise NotFound(f"{attachment.name} is missing from the data folder. Attach it again.") from None


def text_of(settings: Settings, attachment: TaskAttachment) -> str:
    return content_of(settings, attachment).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _find(
    db: Connection, caller: Caller, attachment: str, action: TaskAction | None = None
) -> tuple[Task, TaskAttachment]:
    """One that is missing is refused in the same words as a task that is forbidden."""
    task = find_task(db, caller, db.scalar(select(attachments.c.task).filter_by(id=attachment)) or "", action)
    return task, next(each for each in task.attachments if each.id == attachment)


def _with_room(db: Connection, caller: Caller, task: str) -> Task:
    if len((found := find_task(db, caller, task, "edit")).attachments) >= MAX_ATTACHMENTS:
        raise InvalidInput(f"This task has {MAX_ATTACHMENTS} attachments, which is the limit.")
    return found


def _media_type(content: bytes) -> str:
    if content.startswith(b"%PDF-"):
        return PDF
    return image_type(content) or (OTHER if b"\0" in content else TEXT)


def _unused(name: str, taken: Collection[str]) -> str:
    path = PurePosixPath(name)
    names = (f"{path.stem}-{number}{path.suffix}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def _store(path: Path, content: bytes, name: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise WorkyardError(f"{name} could not be stored: {error.strerror}.") from error
