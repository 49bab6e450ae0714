"""A `NAME.canvas` folder. Its manifest gives order and placement, and the disk gives existence."""

import glob
import posixpath
from fnmatch import fnmatchcase

from workyard.errors import NotFound, WorkyardError
from workyard.policy.boundary import is_within
from workyard.surfaces.kinds import kind_of
from workyard.surfaces.manifest import MANIFEST, MAX_DOCUMENTS, TOO_MANY, Entry, Manifest, read_manifest
from workyard.surfaces.parts import note_parts
from workyard.surfaces.passes import Pass
from workyard.surfaces.reader import Reader, digest
from workyard.surfaces.shapes import Canvas, CanvasDocument, CanvasPlacement

MAX_NAMES = 2_000
_THUMBNAILS = ("thumbnail.png", "thumbnail.svg", "thumbnail.jpg", "thumbnail.jpeg")


class Bundle:
    def __init__(self, reader: Reader, allowed: Pass, warnings: list[str]) -> None:
        self._reader = reader
        self._allowed = allowed
        self._folder = allowed.within
        self._warnings = warnings

    async def read(self) -> Canvas:
        manifest = await self._manifest()
        found, total = await self._reader.here.files.entries(self._reader.absolute(self._folder), MAX_NAMES)
        if total > MAX_NAMES:
            self._warnings.append(f"Only the first {MAX_NAMES:,} names in the folder were looked at.")
        names = sorted(each.name for each in found if each.kind != "folder" and not each.name.startswith("."))
        cover = manifest.thumbnail or next((name for name in _THUMBNAILS if name in names), None)
        listed = manifest.entries(self._warnings)
        taken = {*_THUMBNAILS, *map(posixpath.normpath, [cover or "", *(entry.src for entry in listed)])}
        unlisted = [Entry(src=name) for name in names if name not in taken and _matches(name, manifest.files)]
        thumbnail = await self._document(Entry(src=cover)) if cover else None
        return Canvas(
            editor=manifest.editor,
            documents=await self._documents([*listed, *unlisted]),
            thumbnail=thumbnail.url if thumbnail and thumbnail.kind in ("image", "svg") else None,
        )

    async def _manifest(self) -> Manifest:
        try:
            text = await self._reader.text(await self._locate(self._reader, MANIFEST))
        except NotFound:
            return Manifest()
        except WorkyardError as error:
            self._warnings.append(str(error))
            return Manifest()
        return read_manifest(text, self._warnings)

    async def _documents(self, entries: list[Entry]) -> list[CanvasDocument]:
        if len(entries) > MAX_DOCUMENTS:
            self._warnings.append(TOO_MANY)
        kept: list[CanvasDocument] = []
        for entry in entries[:MAX_DOCUMENTS]:
            if not (document := await self._document(entry)):
                continue
            if any(document.id == other.id or document.path == other.path for other in kept):
                self._warnings.append(f"{entry.src} is left out: an earlier document has its id or its file.")
            else:
                kept.append(document)
        return kept

    async def _document(self, entry: Entry) -> CanvasDocument | None:
        own = Reader(self._reader.here)
        try:
            path = await self._locate(own, entry.src)
            await own.size(path)
            if kind_of(path) == "html":
                await note_parts(own, self._allowed, path, await own.text(path))
        except WorkyardError as error:
            missing = isinstance(error, NotFound)
            self._warnings.append(f"{entry.src} is listed but missing." if missing else str(error))
            return None
        finally:
            self._reader.stamps = own.stamps | self._reader.stamps
        version = digest(own.stamps)
        return CanvasDocument(
            id=entry.id or entry.src,
            path=path,
            kind=kind_of(path),
            version=version,
            url=self._allowed.url(path, version) if self._allowed.admits(path) else None,
            layout=entry.layout and CanvasPlacement(**entry.layout.model_dump()),
            skip=entry.skip,
        )

    async def _locate(self, reader: Reader, name: str) -> str:
        path = None if name.startswith("/") else await reader.locate(f"{self._folder}/{name}")
        if path is None or not is_within(path, self._folder):
            raise WorkyardError(f"{name} leads out of the canvas.")
        return path


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    """The format's only wildcard is `*`."""
    return any(fnmatchcase(name, "*".join(map(glob.escape, each.split("*")))) for each in patterns)
