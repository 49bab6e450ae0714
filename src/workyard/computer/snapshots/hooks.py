"""Snapshots hold nothing of a `.git`, but they notice a change to what Git would run from it."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from workyard.computer.descriptors import open_folder, read_start

HOOK = "Git hook or setting"
MAX_HOOKS = 100
MAX_BYTES = 1_000_000

_NAMES_A_PROGRAM = re.compile(
    rb"^.*(?:\b(?:hookspath|fsmonitor|askpass|pager|editor|clean|smudge|process|textconv|external|driver"
    rb'|helper|program|path|uploadpack|receivepack|\w{0,9}command)\s*=|=[ \t"]*!).*$',
    re.IGNORECASE | re.MULTILINE,
)


def hooks_in(folder: int) -> Iterator[tuple[str, str]]:
    """For a folder that has a `.git`: the path of each such part, and a mark that changes when it does."""
    with suppress(OSError):
        if pointer := _mark(folder, ".git"):
            yield ".git", pointer
            return
        with open_folder(".git", folder) as git:
            with suppress(OSError):
                if settings := _NAMES_A_PROGRAM.findall(read_start(git, "config", MAX_BYTES)):
                    yield ".git/config", sha256(b"\n".join(settings)).hexdigest()
            if link := _mark(git, "hooks"):
                yield ".git/hooks", link
                return
            with open_folder("hooks", git) as hooks:
                names = sorted(name for name in os.listdir(hooks) if not name.endswith(".sample"))
                if len(names) > MAX_HOOKS:
                    yield ".git/hooks", str(len(names))
                for name in names[:MAX_HOOKS]:
                    yield f".git/hooks/{name}", _mark(hooks, name)


def _mark(folder: int, name: str) -> str:
    """Empty for a folder."""
    status = os.lstat(name, dir_fd=folder)
    if stat.S_ISDIR(status.st_mode):
        return ""
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(name, dir_fd=folder)
    with suppress(OSError):
        return f"{status.st_mode}:{status.st_size}:{sha256(read_start(folder, name, MAX_BYTES)).hexdigest()}"
    return f"{status.st_mode}:{status.st_ctime_ns}"
