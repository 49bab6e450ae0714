"""Real folders for the tests of files and snapshots."""

import ctypes
import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from workyard.computer.snapshots import LocalSnapshots
from workyard.policy.boundary import Boundary, Zone
from workyard.values.changes import Span

CAPABILITY_VERSION_3 = 0x20080522


def boundary_of(root, *zones):
    return Boundary(str(root), str(root.parent / "scratch"), (Zone(str(root), "write", "workspace"), *zones))


def fill(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents_of(root):
    """Every path with its type, its mode and its bytes or target."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            mode = path.lstat().st_mode
            content = path.read_bytes() if stat.S_ISREG(mode) else stat.S_ISLNK(mode) and os.readlink(path)
            found[str(path.relative_to(root))] = (stat.filemode(mode), content)
    return found


def bytes_under(folder):
    """Of a data folder in use, whose files may go. Closing a database's file here would drop its locks."""
    read = subprocess.run(["find", folder, "-type", "f", "-exec", "cat", "{}", "+"], capture_output=True)
    assert read.stdout, read.stderr
    return read.stdout


@contextmanager
def bound_by_permissions():
    """Root's powers are set aside, in this thread and in those that it starts, so that modes count."""
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    header, held = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, held) == 0
    assert libc.capset(header, (ctypes.c_uint32 * 6)(0, held[1], held[2], 0, held[4], held[5])) == 0
    try:
        yield
    finally:
        libc.capset(header, held)


class Workspace:
    """A folder and its snapshots, driven as the loop drives them."""

    def __init__(self, parent, *zones):
        self.root, self.store = parent / "work", parent / "store"
        self.root.mkdir(exist_ok=True)
        self.snapshots = LocalSnapshots(boundary_of(self.root, *zones), self.store)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.snapshots.close()

    def run(self, command):
        """Change the folder outside any span, as a person would."""
        subprocess.run(["bash", "-ec", command], cwd=self.root, check=True, capture_output=True)

    async def call(self, action, only=None):
        """A command or a function, bracketed by snapshots."""
        async with self.snapshots.exclusive():
            before = await self.snapshots.take(only and str(self.root / only))
            self.run(action) if isinstance(action, str) else action()
            return Span(before=before, after=await self.snapshots.retake(before))

    async def undo(self, *spans, apply=True, **options):
        async with self.snapshots.exclusive():
            return await self.snapshots.revert(spans, apply=apply, **options)

    async def changed(self, *spans):
        changes = await self.snapshots.changes(spans, diffs=False)
        return [f"{file.change} {file.path}" for file in changes.files] + list(changes.uncovered)

    def contents(self):
        return contents_of(self.root)
