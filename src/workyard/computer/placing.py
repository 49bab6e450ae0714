"""Reading and putting one `Version` below an open folder. No link is followed."""

import os
import stat
from contextlib import suppress
from itertools import accumulate

from workyard.computer.descriptors import (
    open_file,
    open_folder,
    printable,
    replace_file,
    replace_link,
    status_of,
)
from workyard.computer.versions import LINK, Version
from workyard.errors import Conflict

MAX_BYTES = 100_000_000


class InTheWay(Conflict):
    """Something stands where a file, or a folder above it, belongs."""

    def __init__(self, path: str, what: str) -> None:
        super().__init__(f"{printable(path)} is {what}.")
        self.path = path


def version_at(root: int, path: str) -> Version | None:
    for step in accumulate(path.split("/"), "{}/{}".format):
        parent, _, name = step.rpartition("/")
        with open_folder(parent, root) as folder:
            if (status := status_of(folder, name)) is None:
                return None
            if step == path:
                return _read(folder, name, path, status)
            if not stat.S_ISDIR(status.st_mode):
                raise InTheWay(step, "a link, not a folder" if stat.S_ISLNK(status.st_mode) else "no folder")
    return None


def _read(folder: int, name: str, path: str, status: os.stat_result) -> Version:
    if stat.S_ISLNK(status.st_mode):
        return Version(LINK, os.fsencode(os.readlink(name, dir_fd=folder)))
    if not stat.S_ISREG(status.st_mode):
        raise InTheWay(path, "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device")
    if status.st_size > MAX_BYTES:
        raise InTheWay(path, f"over {MAX_BYTES // 10**6} MB")
    with open_file(folder, name) as file:
        return Version(stat.S_IMODE(status.st_mode), file.read())


def put(root: int, path: str, version: Version | None, home: str = "") -> None:
    """Folders are made as they are needed, and those below `home` go when they are left empty."""
    parent, _, name = path.rpartition("/")
    with open_folder(parent, root, create=version is not None) as folder:
        if version is None:
            os.unlink(name, dir_fd=folder)
        elif version.mode == LINK:
            replace_link(folder, name, version.content)
        else:
            replace_file(folder, name, version.content, version.mode)
        os.fsync(folder)
    with suppress(OSError):
        while version is None and parent != home:
            parent, _, name = parent.rpartition("/")
            with open_folder(parent, root) as folder:
                os.rmdir(name, dir_fd=folder)


def swap(root: int, path: str, expected: Version | None, wanted: Version | None, home: str) -> None:
    if (found := version_at(root, path)) == wanted:
        return
    if found != expected:
        raise Conflict(f"{printable(path)} has changed since the run ended.")
    put(root, path, wanted, home)
