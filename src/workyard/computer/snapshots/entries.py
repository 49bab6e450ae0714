"""What a snapshot is made of. These values are stored: changing one needs a new `store.FORMAT`."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    CACHE = "cache"
    """A folder that its program makes again at need, so that only its presence matters."""
    LARGE = "large"
    SPECIAL = "special"
    UNREADABLE = "unreadable"
    IGNORED = "ignored"
    SEALED = "sealed"
    """A folder that could not be entered."""
    EXCESS = "excess"
    """A new folder that was left out to keep the workspace within its limits."""


class Entry(NamedTuple):
    kind: Kind
    mode: int = 0
    ref: str = ""
    """The id of the content or tree. Where that is not kept, a mark that changes when it does."""


Tree = dict[str, Entry]


class Snapshot(NamedTuple):
    tree: str
    only: list[str] | None
    """The paths that were looked at, if not the whole workspace."""
    skipped: dict[str, Kind]
    """The folders that were not entered, by path."""
    hooks: dict[str, str]
    """A mark for each part of a `.git` that Git would run, by path."""


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER


def join(folder: str, name: str) -> str:
    """Paths are relative to the workspace, which is itself the empty path."""
    return f"{folder}/{name}" if folder else name


def split(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder, name
