"""Adding a data folder's files to a backup while commands change them. No link of theirs is followed."""

import errno
import io
import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path
from tarfile import DIRTYPE, REGTYPE, SYMTYPE, TarFile, TarInfo
from typing import BinaryIO

from workyard.backups.layout import MAX_DEPTH, PARTS, may_be_link
from workyard.computer.descriptors import open_file, open_folder, printable
from workyard.computer.snapshots.recording import GONE
from workyard.store.copying import copy_file

SCRATCH = "state/backing-up"
WHOLE_BYTES = 32_000_000
"""A file up to this size is read at once."""

_NOT_KEPT = re.compile(
    rf"{SCRATCH}|state/(workyard\.(db.*|postgres)|processes|(snapshots/)?[^/]+(\.lock|-wal|-shm))"
    "|work/(git|mcp|packages)"
)
_SNAPSHOTS = re.compile(r"state/snapshots/\w+\.sqlite")


def linked_folders(home: Path) -> dict[str, str]:
    """The operator may have put these on another disk. No sandbox can have."""
    own = [home / "state", home / "work", *home.glob("state/*"), *home.glob("work/*")]
    return {str(path.relative_to(home)): os.path.realpath(path) for path in own if path.is_symlink()}


@dataclass
class Packer:
    archive: TarFile
    home: Path
    files: int = 0
    left_out: list[str] = field(default_factory=list)
    """Each with why."""

    def add_parts(self) -> None:
        with open_folder(str(self.home)) as home:
            for part in PARTS:
                self._add(home, part, part)

    def add_bytes(self, name: str, content: bytes) -> None:
        entry = TarInfo(name)
        entry.size, entry.mode = len(content), 0o600
        self.archive.addfile(entry, io.BytesIO(content))

    def add_own(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            self._add_file(name, file)

    def _add(self, folder: int, base: str, name: str) -> None:
        if _NOT_KEPT.fullmatch(name):
            return
        try:
            status = os.lstat(base, dir_fd=folder)
            if stat.S_ISLNK(status.st_mode):
                self._add_link(folder, base, name, status)
            elif stat.S_ISDIR(status.st_mode):
                self._add_folder(folder, base, name, status)
            elif _SNAPSHOTS.fullmatch(name):
                self._add_snapshots(name)
            elif stat.S_ISREG(status.st_mode):
                with open_file(folder, base) as file:
                    self._add_file(name, file)
        except PermissionError as error:
            if not name.startswith("work/"):
                raise PermissionError(error.errno, error.strerror, str(self.home / name)) from None
            self._leave_out(name, "it cannot be read")
        except OSError as error:
            if error.errno not in (*GONE, errno.EINVAL):  # it has just been removed or replaced
                raise

    def _add_link(self, folder: int, base: str, name: str, status: os.stat_result) -> None:
        if may_be_link(name):
            link = _entry(name, SYMTYPE, status)
            link.linkname = os.readlink(base, dir_fd=folder)
            self.archive.addfile(link)
        elif name.count("/") < 2 and (real := (self.home / name).resolve()).exists():
            with open_folder(str(real.parent)) as elsewhere:
                self._add(elsewhere, real.name, name)
        else:
            self._leave_out(name, "it is a link")

    def _add_folder(self, parent: int, base: str, name: str, status: os.stat_result) -> None:
        if name.count("/") >= MAX_DEPTH:
            self._leave_out(name, f"it lies over {MAX_DEPTH} folders deep")
            return
        with open_folder(base, parent) as folder:
            self.archive.addfile(_entry(name, DIRTYPE, status))
            # Git writes an object before whatever names it, so objects are read after.
            for each in sorted(os.listdir(folder), key=lambda each: (each == "objects", each)):
                self._add(folder, each, f"{name}/{each}")

    def _add_snapshots(self, name: str) -> None:
        if copy_file(self.home / name, copy := self.home / SCRATCH / "snapshots"):
            self.add_own(name, copy)
            copy.unlink()

    def _add_file(self, name: str, file: BinaryIO) -> None:
        """A tar file states each size before the content."""
        entry = _entry(name, REGTYPE, status := os.fstat(file.fileno()))
        if status.st_size <= WHOLE_BYTES:
            entry.size = len(content := file.read(status.st_size))
            self.archive.addfile(entry, io.BytesIO(content))
        else:
            entry.size = status.st_size
            self.archive.addfile(entry, padded := _Padded(file))
            if padded.shrank:
                self._leave_out(name, "it shrank while it was read, so zeros stand for its end")
        self.files += 1

    def _leave_out(self, name: str, why: str) -> None:
        self.left_out.append(f"{printable(name)} ({why})")


@dataclass
class _Padded:
    file: BinaryIO
    shrank: bool = False

    def read(self, size: int = 0) -> bytes:
        content = self.file.read(size)
        self.shrank |= len(content) < size
        return content.ljust(size, b"\0")


def _entry(name: str, kind: bytes, status: os.stat_result) -> TarInfo:
    entry = TarInfo(name)
    entry.type, entry.mode, entry.mtime = kind, status.st_mode & 0o777, int(status.st_mtime)
    return entry
