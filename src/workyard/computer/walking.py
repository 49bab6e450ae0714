"""Listing a workspace's paths for a person to pick from. It runs nothing, and follows no link."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from pathspec import GitIgnoreSpec

from workyard.computer.descriptors import open_folder, printable
from workyard.computer.globs import patterns_in, read_ignore_file
from workyard.computer.protocol import Found
from workyard.policy.boundary import Boundary

MAX_PATHS = 50_000
SECONDS = 2
IGNORE_FILES = (".gitignore", ".ignore")

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]
"""Each with the folder that it is for. The one with the last word comes first."""


def walk(boundary: Boundary, under: str) -> Found:
    """The shallowest first, so that what a limit cuts off is the deepest."""
    paths: list[str] = []
    deadline = time.monotonic() + SECONDS
    hidden = {zone.path for zone in boundary.zones if zone.mode == "hidden"}
    pending: deque[tuple[str, _Rules]] = deque([("", ())])
    while pending:
        parent, rules = pending.popleft()
        real = os.path.join(boundary.root, parent)
        with suppress(OSError), open_folder(real) as folder, os.scandir(folder) as entries:
            rules = (*((parent, spec) for spec in _ignore_files(folder)), *rules)
            for entry in entries:
                if len(paths) == MAX_PATHS or time.monotonic() > deadline:
                    return Found(tuple(paths), complete=False)
                path = parent + entry.name + "/" * entry.is_dir(follow_symlinks=False)
                wanted = path.startswith(under) or (path.endswith("/") and under.startswith(path))
                offered = entry.name != ".git" and real + entry.name not in hidden and printable(path) == path
                if wanted and offered and not _is_ignored(path, rules):
                    paths.append(path)
                    if path.endswith("/"):
                        pending.append((path, rules))
    return Found(tuple(paths), complete=True)


def _ignore_files(folder: int) -> Iterator[GitIgnoreSpec]:
    for name in reversed(IGNORE_FILES):
        if content := read_ignore_file(folder, name):
            yield GitIgnoreSpec([*patterns_in(content)], backend="simple")


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
