"""The file tools' way to this machine's disk. It runs outside the sandbox, so it checks the boundary."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import PurePosixPath

from workyard.computer import watching
from workyard.computer.birth import birth_of
from workyard.computer.descriptors import (
    open_file,
    open_folder,
    printable,
    read_start,
    replace_file,
    status_of,
)
from workyard.computer.diffs import compare, is_binary
from workyard.computer.edits import MAX_EDIT_BYTES, apply_edit
from workyard.computer.protocol import (
    MAX_READ_BYTES,
    MAX_READ_LINES,
    Binary,
    Entry,
    EntryKind,
    Found,
    Lines,
    Listing,
    Overwrite,
    Picture,
    Replace,
    Rewrite,
)
from workyard.computer.reading import read_file
from workyard.computer.threads import run_to_end
from workyard.computer.walking import walk
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.policy.boundary import Boundary, is_within

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 4_096
MAX_INSTRUCTION_BYTES = 32_000
MAX_TOTAL_INSTRUCTION_BYTES = 64_000
NEAR_NAME_CANDIDATES = 5_000

_ENTRY_KINDS: dict[int, EntryKind] = {stat.S_IFDIR: "folder", stat.S_IFREG: "file", stat.S_IFLNK: "link"}


class LocalFiles:
    def __init__(self, boundary: Boundary, user_home: str) -> None:
        self._boundary = boundary
        self._user_home = user_home

    async def locate(self, path: str) -> str:
        _check_spelling(path)
        if path == "~" or path.startswith("~/"):
            path = self._user_home + path[1:]
        return await run_to_end(lambda: self._locate(path))

    async def read(self, path: str, offset: int, limit: int) -> Lines | Picture | Binary | Listing:
        if offset < 1 or limit < 1:
            raise InvalidInput("`offset` and `limit` count lines from 1.")
        return await run_to_end(lambda: self._read(path, offset, limit))

    async def preview(self, path: str, edit: Overwrite | Replace) -> Rewrite:
        return await run_to_end(lambda: self._preview(path, edit))

    async def write(self, path: str, edit: Overwrite | Replace, expected: str | None) -> Rewrite:
        return await run_to_end(lambda: self._write(path, edit, expected))

    async def instructions(self, path: str) -> dict[str, str]:
        return await run_to_end(lambda: dict(self._instructions(path)))

    async def entries(self, path: str, limit: int) -> tuple[list[Entry], int]:
        return await run_to_end(lambda: self._entries(path, limit))

    async def paths(self, under: str) -> Found:
        return await run_to_end(lambda: walk(self._boundary, under))

    async def fetch(self, path: str, limit: int) -> tuple[bytes, int]:
        return await run_to_end(lambda: self._fetch(path, limit))

    async def store(self, path: str, content: bytes, *, overwrite: bool, executable: bool = False) -> None:
        await run_to_end(lambda: self._store(path, content, overwrite, executable))

    async def birth(self) -> str | None:
        with suppress(OSError):
            return await run_to_end(lambda: birth_of(self._boundary.root))
        return None

    async def stamps(self, paths: Sequence[str]) -> dict[str, str | None]:
        return await run_to_end(lambda: watching.stamps(self._boundary, paths))

    async def changes(self, known: Mapping[str, str | None], seconds: float) -> set[str]:
        return await watching.changes(self._boundary, known, seconds)

    def _locate(self, path: str) -> str:
        try:
            real = os.path.realpath(os.path.join(self._boundary.root, path))
        except (OSError, RecursionError):
            raise WorkyardError(f"The links in {path} cannot be followed to an end.") from None
        if printable(real) != real:
            raise InvalidInput(f"{path} leads to {printable(real)}, a name that is not UTF-8. Use a command.")
        return real

    def _read(self, path: str, offset: int, limit: int) -> Lines | Picture | Binary | Listing:
        parent, name = os.path.split(path)
        with self._reaching(path, write=False), open_folder(parent) as folder:
            status = os.lstat(name or ".", dir_fd=folder)
            if stat.S_ISDIR(status.st_mode):
                return _page(self._names_in(path), offset, limit)
            self._check_regular(path, status)
            with open_file(folder, name) as file:
                return read_file(self._shown(path), file, offset, limit)

    def _preview(self, path: str, edit: Overwrite | Replace) -> Rewrite:
        with self._reaching(path, write=True):
            before, _ = self._editable(path)
            return self._edited(path, before, edit)[1]

    def _write(self, path: str, edit: Overwrite | Replace, expected: str | None) -> Rewrite:
        parent, name = os.path.split(path)
        with self._reaching(path, write=True):
            before, status = self._editable(path)
            changed = Conflict(f"{self._shown(path)} has changed since it was read. Read it again.")
            if (None if before is None else _digest(before)) != expected:
                raise changed
            after, rewrite = self._edited(path, before, edit)
            if after != before:
                with open_folder(parent, create=True) as folder:
                    if _version(status_of(folder, name)) != _version(status):
                        raise changed
                    replace_file(folder, name, after, stat.S_IMODE(status.st_mode) if status else None)
                    os.fsync(folder)
            return rewrite

    def _entries(self, path: str, limit: int) -> tuple[list[Entry], int]:
        with self._reaching(path, write=False), open_folder(path) as folder:
            found = sorted(
                self._visible(path, folder),
                key=lambda entry: (not entry.is_dir(follow_symlinks=False), entry.name.casefold()),
            )
            statuses = ((entry.name, status_of(folder, entry.name)) for entry in found[:limit])
            return [_entry(name, status) for name, status in statuses if status], len(found)

    def _fetch(self, path: str, limit: int) -> tuple[bytes, int]:
        parent, name = os.path.split(path)
        with self._reaching(path, write=False), open_folder(parent) as folder:
            self._check_regular(path, os.lstat(name or ".", dir_fd=folder))
            with open_file(folder, name) as file:
                size = os.fstat(file.fileno()).st_size
                return file.read(min(limit, size)), size

    def _store(self, path: str, content: bytes, overwrite: bool, executable: bool) -> None:
        parent, name = os.path.split(path)
        with self._reaching(path, write=True), open_folder(parent, create=True) as folder:
            if status := status_of(folder, name or "."):
                self._check_regular(path, status)
                if not overwrite:
                    raise Conflict(f"{self._shown(path)} already exists.")
            kept = stat.S_IMODE(status.st_mode) if status else None
            replace_file(folder, name, content, 0o755 if executable else kept)
            os.fsync(folder)

    def _editable(self, path: str) -> tuple[bytes, os.stat_result] | tuple[None, None]:
        parent, name = os.path.split(path)
        with suppress(FileNotFoundError), open_folder(parent) as folder:
            status = os.lstat(name or ".", dir_fd=folder)
            self._check_regular(path, status)
            if status.st_size > MAX_EDIT_BYTES:
                raise InvalidInput(
                    f"{self._shown(path)} is over the limit of {MAX_EDIT_BYTES // 10**6} MB. Use a command."
                )
            if not os.access(name, os.W_OK, dir_fd=folder, effective_ids=True):  # A rename would not ask.
                raise WorkyardError(f"{self._shown(path)} is read-only.")
            return read_start(folder, name, MAX_EDIT_BYTES), status
        return None, None

    def _edited(self, path: str, before: bytes | None, edit: Overwrite | Replace) -> tuple[bytes, Rewrite]:
        if before is None and isinstance(edit, Replace):
            raise self._missing(path)
        after, matches = apply_edit(self._shown(path), before or b"", edit)
        change = compare(self._shown(path), before, after, whole=True)
        return after, Rewrite(None if before is None else _digest(before), _digest(after), change, matches)

    def _instructions(self, path: str) -> Iterator[tuple[str, str]]:
        root = self._boundary.root
        if "\0" in path or not is_within(path := os.path.normpath(path), root):
            return
        relative = PurePosixPath(path).relative_to(root)
        room = MAX_TOTAL_INSTRUCTION_BYTES
        for folder in (*reversed(relative.parents), relative):
            with suppress(OSError, RecursionError):
                real = os.path.realpath(os.path.join(root, folder, "AGENTS.md"), strict=True)
                if is_within(real, root) and self._boundary.can_read(real):
                    text = _read_instructions(real, min(room, MAX_INSTRUCTION_BYTES))
                    room = max(room - len(text.encode()), 0)
                    yield printable(str(folder / "AGENTS.md")), text

    @contextmanager
    def _reaching(self, path: str, *, write: bool) -> Iterator[None]:
        """Check the boundary first, and put what the system then refuses into words."""
        _check_spelling(path)
        verb = "written" if write else "read"
        located = path == "/" + os.path.normpath(path).lstrip("/")
        if not (located and (self._boundary.can_write if write else self._boundary.can_read)(path)):
            raise WorkyardError(f"{path} cannot be {verb}: it is beyond this conversation's access.")
        try:
            yield
        except FileNotFoundError:
            raise self._missing(path) from None
        except OSError as error:
            in_the_way = error.errno in (errno.ENOTDIR, errno.ELOOP)
            cause = "a part of its path is a file or a link, not a folder" if in_the_way else error.strerror
            raise WorkyardError(f"{self._shown(path)} cannot be {verb}: {cause}.") from error

    def _check_regular(self, path: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            kinds = {
                stat.S_IFDIR: "folder",
                stat.S_IFLNK: "link",
                stat.S_IFIFO: "pipe",
                stat.S_IFSOCK: "socket",
            }
            kind = kinds.get(stat.S_IFMT(status.st_mode), "device")
            raise InvalidInput(f"{self._shown(path)} is a {kind}, not a regular file.")

    def _names_in(self, path: str) -> list[str]:
        with open_folder(path) as folder:
            return sorted(
                printable(entry.name) + "/" * entry.is_dir(follow_symlinks=False)
                for entry in self._visible(path, folder)
            )

    def _visible(self, path: str, folder: int) -> list[os.DirEntry[str]]:
        hidden = {os.path.split(zone.path) for zone in self._boundary.zones if zone.mode == "hidden"}
        with os.scandir(folder) as entries:
            return [entry for entry in entries if (path, entry.name) not in hidden]

    def _missing(self, path: str) -> NotFound:
        """Suggests names like the first one on the path that is not there."""
        near: list[str] = []
        folder, name = os.path.split(path)
        while not os.path.lexists(folder):
            folder, name = os.path.split(folder)
        if self._boundary.can_read(folder):
            with suppress(OSError):
                names = {other.casefold(): other for other in self._names_in(folder)[:NEAR_NAME_CANDIDATES]}
                alike = get_close_matches(name.casefold(), names)
                near = [self._shown(os.path.join(folder, names[other])) for other in alike]
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        return NotFound(f"{self._shown(path)} does not exist.{hint}")

    def _shown(self, path: str) -> str:
        return path.removeprefix(self._boundary.root + "/")


def _check_spelling(path: str) -> None:
    try:
        encoded = path.encode()
    except UnicodeEncodeError:
        raise InvalidInput("The path holds half of a surrogate pair, which is not text.") from None
    if not path:
        raise InvalidInput("The path is empty. The workspace itself is `.`.")
    if "\0" in path:
        raise InvalidInput("The path holds a NUL character, which no file name can.")
    if len(encoded) > MAX_PATH_BYTES or max(map(len, encoded.split(b"/"))) > MAX_NAME_BYTES:
        raise InvalidInput(
            f"The path is over the limit of {MAX_PATH_BYTES:,} bytes, or a name in it over {MAX_NAME_BYTES}."
        )


def _entry(name: str, status: os.stat_result) -> Entry:
    kind = _ENTRY_KINDS.get(stat.S_IFMT(status.st_mode), "other")
    return Entry(printable(name), kind, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _version(status: os.stat_result | None) -> tuple[int, int, int] | None:
    return (status.st_ino, status.st_size, status.st_ctime_ns) if status else None


def _page(names: list[str], offset: int, limit: int) -> Listing:
    page, room = [], MAX_READ_BYTES
    for name in names[offset - 1 :][: min(limit, MAX_READ_LINES)]:
        room -= len(name.encode()) + 1
        if room < 0:
            break
        page.append(name)
    return Listing(tuple(page), len(names))


def _read_instructions(path: str, limit: int) -> str:
    parent, name = os.path.split(path)
    with open_folder(parent) as folder:
        content = read_start(folder, name, limit + 1)
    if is_binary(content):
        return "[This file is not UTF-8 text, so it was not read. Tell the person to save it as UTF-8.]"
    text = content[:limit].decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if len(content) > limit:
        text += f"\n[Cut at {limit:,} bytes. Read the file for the rest.]"
    return text
