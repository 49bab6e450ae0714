"""Reading and changing one file."""

from typing import assert_never

from pydantic import Field

from workyard.computer.protocol import (
    MAX_READ_BYTES,
    MAX_READ_LINES,
    Binary,
    Lines,
    Listing,
    Overwrite,
    Picture,
    Replace,
)
from workyard.errors import Conflict, InvalidInput
from workyard.policy.effects import Reads, Writes
from workyard.tools.tool import Action, Arguments, Result, Scene, tool
from workyard.values.details import FileDetails
from workyard.values.subjects import FileSubject
from workyard.words import counted


class ReadArguments(Arguments):
    path: str
    offset: int = Field(default=1, ge=0, description="The first line to return.")
    limit: int = Field(default=MAX_READ_LINES, ge=1)


@tool(
    "fs_read",
    ReadArguments,
    f"Read a file as numbered lines, up to {MAX_READ_LINES} lines or {MAX_READ_BYTES // 1000} KB at a time. "
    "Also shows images and lists folders.",
    reads_only=True,
)
async def fs_read(given: ReadArguments, scene: Scene) -> Action:
    path = await scene.computer.files.locate(given.path)

    async def act() -> Result:
        found = await scene.computer.files.read(path, max(given.offset, 1), min(given.limit, MAX_READ_LINES))
        match found:
            case Lines():
                return Result(_numbered(found), details=FileDetails(path=path, digest=found.digest))
            case Picture(image, size):
                return Result(
                    f"{given.path} is an image ({image.media_type}, {counted(size, 'byte')}).",
                    images=(image,),
                )
            case Binary(size):
                return Result(
                    f"{given.path} is a binary file of {counted(size, 'byte')}. Inspect it with a command."
                )
            case Listing(names, total):
                more = total - len(names) - max(given.offset - 1, 0)
                rest = [f"[{more:,} more. Use fs_glob.]"] if more > 0 else []
                return Result("\n".join([f"{given.path} is a folder with {total:,} entries.", *names, *rest]))
            case _:
                assert_never(found)

    return Action(Reads(path), FileSubject(path=path), act)


def _numbered(found: Lines) -> str:
    if not found.lines:
        return f"[The file has {counted(found.total, 'line')}.]" if found.total else "[The file is empty.]"
    text = "\n".join(f"{number}\t{line}" for number, line in enumerate(found.lines, found.first))
    last = found.first + len(found.lines) - 1
    if last < found.total:
        text += f"\n[Lines {found.first}-{last} of {found.total}. Go on with offset={last + 1}.]"
    return text


class WriteArguments(Arguments):
    path: str
    content: str


@tool(
    "fs_write",
    WriteArguments,
    "Create a file, with any missing folders, or replace all its content. To change a part, use fs_edit.",
)
async def fs_write(given: WriteArguments, scene: Scene) -> Action:
    return await _change(given.path, Overwrite(given.content), scene)


class EditArguments(Arguments):
    path: str
    old: str = Field(min_length=1, description="The text as it is in the file, without line numbers.")
    new: str
    all: bool = Field(default=False, description="Replace every match.")


@tool(
    "fs_edit",
    EditArguments,
    "Replace text in a file. `old` must match exactly one place, so include enough lines around the change.",
)
async def fs_edit(given: EditArguments, scene: Scene) -> Action:
    return await _change(given.path, Replace(given.old, given.new, given.all), scene)


async def _change(name: str, edit: Overwrite | Replace, scene: Scene) -> Action:
    if name.endswith("/"):
        raise InvalidInput(f"{name} names a folder. Give a file's path; its folders are made for it.")
    files = scene.computer.files
    path = await files.locate(name)
    approved = scene.approved if isinstance(scene.approved, FileSubject) else None

    async def preview() -> FileSubject:
        rewrite = await files.preview(path, edit)
        stale = rewrite.before is not None and await scene.last_seen(path) not in (None, rewrite.before)
        # Once a person has approved it, a change to the file asks them again, with the new diff.
        if stale and approved is None:
            raise Conflict(f"{name} has changed since you read it. Read it again, then redo the change.")
        return FileSubject(path=path, change=rewrite.change, digest=rewrite.before)

    async def act() -> Result:
        rewrite = await files.write(path, edit, (approved or await preview()).digest)
        if isinstance(edit, Replace):
            text = f"Edited {name}" + (f" in {rewrite.matches} places" if rewrite.matches > 1 else "")
        else:
            text = f"Created {name}" if rewrite.before is None else f"Replaced {name}"
        if (change := rewrite.change).lines_added is not None:
            text += f" (+{change.lines_added} -{change.lines_removed} lines)"
        return Result(f"{text}.", details=FileDetails(path=path, digest=rewrite.after))

    return Action(Writes(path), FileSubject(path=path), act, preview)
