"""From a path to the artifact that is there."""

import asyncio
import posixpath

from workyard.errors import InvalidInput
from workyard.operations import Caller
from workyard.surfaces.canvas import Bundle
from workyard.surfaces.kinds import ending_of, kind_of
from workyard.surfaces.parts import note_parts
from workyard.surfaces.passes import Pass
from workyard.surfaces.reader import MAX_TEXT_BYTES, Reader, digest
from workyard.surfaces.serving import MAX_SERVED_BYTES, TOO_LARGE
from workyard.surfaces.shapes import Artifact
from workyard.surfaces.table import read_table

MAX_WARNINGS = 10


async def resolve(reader: Reader, caller: Caller, workspace: str, path: str) -> Artifact:
    located = await reader.locate(path)
    allowed = Pass(person=caller.person, credential=caller.credential, workspace=workspace, within=located)
    if not await reader.is_folder(located):
        return await _file(reader, allowed, located)
    if ending_of(located) != "canvas":
        raise InvalidInput(f"{located or '/'} is a plain folder. Open a file, or a folder named NAME.canvas.")
    return await _canvas(reader, allowed, located)


async def _canvas(reader: Reader, allowed: Pass, path: str) -> Artifact:
    warnings: list[str] = []
    canvas = await Bundle(reader, allowed, warnings).read()
    warnings = list(dict.fromkeys(warnings))
    if (more := len(warnings) - MAX_WARNINGS) > 0:
        warnings[MAX_WARNINGS:] = [f"And {more} more."]
    version = digest(reader.stamps)
    return Artifact(
        workspace=allowed.workspace,
        path=path,
        kind="canvas",
        version=version,
        bytes=0,
        canvas=canvas,
        warnings=warnings,
    )


async def _file(reader: Reader, allowed: Pass, path: str) -> Artifact:
    kind, size, warnings = kind_of(path), await reader.size(path), []
    text = None if kind in ("image", "pdf") else await reader.text(path)
    # Fixed-width exports pad their cells with NULs, so a table is judged by its first line.
    judged = (text or "").partition("\n")[0] if kind == "table" else text or ""
    if "\0" in judged and kind in ("code", "markdown", "table"):
        kind, text = "binary", None
    if kind == "html":
        allowed = allowed.model_copy(update={"within": posixpath.dirname(path)})
    elif kind == "markdown":  # it runs no script, and `../images/a.png` is common in it
        allowed = allowed.model_copy(update={"within": "", "pictures_only": True})
    if text and kind in ("html", "markdown"):
        await note_parts(reader, allowed, path, text)

    served = kind in ("image", "svg", "pdf", "html")
    if served and size > MAX_SERVED_BYTES:
        warnings.append(TOO_LARGE)
    elif served and not allowed.admits(path):
        warnings.append("A hidden or secret file is not drawn.")
    elif text and not served and size > MAX_TEXT_BYTES:
        warnings.append(f"Only the first {MAX_TEXT_BYTES // 10**6} MB is shown.")
    version = digest(reader.stamps, text)
    return Artifact(
        workspace=allowed.workspace,
        path=path,
        kind=kind,
        version=version,
        bytes=size,
        url=allowed.url(path, version) if kind == "markdown" or (served and not warnings) else None,
        text=text,
        table=await asyncio.to_thread(read_table, text or "", warnings) if kind == "table" else None,
        warnings=warnings,
    )
