"""Opening and replacing files by descriptor.

A sandboxed command can swap any part of a path for a link at any moment, so nothing here follows one.
"""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

_LIST = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# Where the system has it, this passes through folders that may be entered but not listed.
_PASS = _LIST | getattr(os, "O_PATH", 0)


def printable(path: str) -> str:
    """A name from the disk, with the bytes that are not UTF-8 escaped."""
    return os.fsencode(path).decode(errors="backslashreplace")


@contextmanager
def open_folder(path: str, within: int | None = None, *, create: bool = False) -> Iterator[int]:
    """Open a folder one name at a time: from `/`, or from the open folder `within`."""
    names = [name for name in path.split("/") if name] or ["."]
    folder = os.open("/", _PASS) if within is None else within
    try:
        for depth, name in enumerate(names, 1):
            if create and status_of(folder, name) is None:
                _make_folder(folder, name)
            parent, folder = folder, os.open(name, _LIST if depth == len(names) else _PASS, dir_fd=folder)
            if parent != within:
                os.close(parent)
        yield folder
    finally:
        if folder != within:
            os.close(folder)


def _make_folder(parent: int, name: str) -> None:
    with suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)
    with open_folder("", parent) as listable:
        os.fsync(listable)


def status_of(folder: int, name: str) -> os.stat_result | None:
    try:
        return os.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return None


def open_file(folder: int, name: str) -> BinaryIO:
    """Open a regular file to read. Anything else is an error, and a pipe is not waited on."""
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, dir_fd=folder)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not a regular file")
    return open(descriptor, "rb")


def read_start(folder: int, name: str, limit: int) -> bytes:
    """The first `limit` bytes of a regular file."""
    with open_file(folder, name) as file:
        return file.read(min(limit, os.fstat(file.fileno()).st_size))


def replace_file(folder: int, name: str, content: bytes, mode: int | None) -> None:
    """Put a whole file in place, or leave the old one. With no `mode`, the umask decides."""
    old = status_of(folder, name)
    with _staged(folder, name) as temporary:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(temporary, flags, 0o666 if mode is None else 0o600, dir_fd=folder), "wb") as file:
            file.write(content)
            file.flush()
            if old:
                with suppress(OSError):  # Only root may give a file away.
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())


def replace_link(folder: int, name: str, target: bytes) -> None:
    with _staged(folder, name) as temporary:
        os.symlink(target, temporary, dir_fd=folder)


@contextmanager
def _staged(folder: int, name: str) -> Iterator[str]:
    """The temporary name is always the same, so that the next try clears away what a crash left."""
    temporary = f".workyard-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
    with suppress(FileNotFoundError):
        os.unlink(temporary, dir_fd=folder)
    try:
        yield temporary
        os.replace(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary, dir_fd=folder)
        raise
