"""What snapshots leave out, and their limits."""

import os
import stat
from collections import deque
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import islice

from workyard.computer.descriptors import open_folder, read_start
from workyard.computer.globs import patterns_in, read_ignore_file
from workyard.computer.snapshots.entries import Kind, join, split

MAX_FILE_BYTES = 20_000_000
MAX_FILES = 200_000
MAX_TOTAL_BYTES = 2_000_000_000
MAX_DEPTH = 100
GLANCED_ENTRIES = 100

REASONS = {
    Kind.LARGE: f"over {MAX_FILE_BYTES // 10**6} MB",
    Kind.SPECIAL: "pipe, socket or device",
    Kind.UNREADABLE: "unreadable",
    Kind.IGNORED: "ignored folder",
    Kind.SEALED: f"folder that is unreadable or over {MAX_DEPTH} deep",
    Kind.EXCESS: "too much to record",
}

MARKERS = (".gitignore", "pyvenv.cfg", "CACHEDIR.TAG")
"""The files that can take a folder out of coverage."""

_CACHE_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"  # https://bford.info/cachedir/


class Gitignore:
    """One `.gitignore`, as it applies to folders."""

    def __init__(self, content: bytes) -> None:
        # Only folders are asked about, so a closing slash says nothing.
        patterns = patterns_in(content, lambda line: line.rstrip().removesuffix("/"))
        self._patterns = [(each.regex, each.include) for each in patterns if each.regex][::-1]
        self.ignores = lru_cache(maxsize=20_000)(self._ignores)

    def _ignores(self, path: str) -> bool | None:
        return next((ignored for regex, ignored in self._patterns if regex.search(path)), None)


_parse = lru_cache(maxsize=256)(Gitignore)

Rules = tuple[tuple[str, Gitignore], ...]
"""The `.gitignore` files that apply, the nearest first, each with the path of its folder."""


def with_gitignore(rules: Rules, folder: int, path: str) -> Rules:
    return ((path, _parse(read_ignore_file(folder, ".gitignore"))), *rules)


def classify(folder: int, path: str, names: list[str], rules: Rules) -> Kind:
    """Whether a folder that holds `names` is one to record, a cache, or ignored."""
    name = split(path)[1]
    if name == "node_modules" or "pyvenv.cfg" in names or "conda-meta" in names:
        return Kind.IGNORED
    if name == "__pycache__" or ("CACHEDIR.TAG" in names and _is_tagged(folder)):
        return Kind.CACHE
    for base, gitignore in rules:
        if (ignored := gitignore.ignores(path.removeprefix(base).lstrip("/"))) is not None:
            return Kind.IGNORED if ignored else Kind.FOLDER
    return Kind.FOLDER


def _is_tagged(folder: int) -> bool:
    with suppress(OSError):
        return read_start(folder, "CACHEDIR.TAG", len(_CACHE_SIGNATURE)) == _CACHE_SIGNATURE
    return False


def mark_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def glance(folder: int, path: str, hidden: frozenset[str]) -> str:
    """A mark for a folder that is not recorded, from its topmost entries. It misses deeper changes."""
    marks = [mark_of(os.fstat(folder))]
    queue = deque([""])
    while queue and len(marks) < GLANCED_ENTRIES:
        inner = queue.popleft()
        with suppress(OSError), open_folder(inner, folder) as current, os.scandir(current) as entries:
            for entry in islice(entries, GLANCED_ENTRIES - len(marks)):
                if entry.name in (".git", "__pycache__") or join(path, join(inner, entry.name)) in hidden:
                    continue
                status = entry.stat(follow_symlinks=False)
                marks.append(mark_of(status))
                if stat.S_ISDIR(status.st_mode):
                    queue.append(join(inner, entry.name))
    return sha256(" ".join(marks).encode()).hexdigest()[:16]
