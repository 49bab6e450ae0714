"""Bringing changes into a person's folder: all of them, or none."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from workyard.computer.descriptors import open_folder, printable
from workyard.computer.merging import carried_over
from workyard.computer.placing import InTheWay, put, version_at
from workyard.computer.versions import Version
from workyard.errors import Conflict, InvalidInput, WorkyardError

Histories = Mapping[str, Sequence[Version | None]]
"""By path: the versions that a file has had, from the first to the one that is wanted."""


@dataclass
class Application:
    steps: dict[str, tuple[Version | None, Version | None]] = field(default_factory=dict)
    """What is at each path, and what takes its place. Deletions come first, since they may make room."""
    already: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    """The cause, by path. With any, nothing was changed."""


def apply_to(folder: str, histories: Histories, *, write: bool = True) -> Application:
    """`folder` is a real path."""
    if not os.path.isdir(folder):
        raise InvalidInput(f"{folder} {'is not a folder' if os.path.exists(folder) else 'does not exist'}.")
    if any(map(_is_git, folder.split("/"))):
        raise InvalidInput(f"{folder} belongs to Git. Name the folder that you work in.")
    with open_folder(folder) as root:
        plan = _plan(root, histories)
        if write and not plan.conflicts:
            _carry_out(root, plan)
    return plan


def _is_git(name: str) -> bool:
    """Some file systems ignore case, closing dots and spaces, or invisible characters."""
    return "".join(filter(str.isprintable, name)).casefold().rstrip(". ") in (".git", "git~1")


def _plan(root: int, histories: Histories) -> Application:
    plan = Application()
    going: set[str] = set()
    for path in sorted(histories, key=lambda path: (histories[path][-1] is not None, path)):
        try:
            if "\0" in path or any(name in ("", ".", "..") or _is_git(name) for name in path.split("/")):
                raise Conflict("It lies outside the folder, or in `.git`.")
            local = _local(root, path, histories, going)
            if (wanted := carried_over(local, histories[path])) == local:
                plan.already.append(path)
            else:
                plan.steps[path] = local, wanted
            if wanted is None:
                going.add(path)
        except (Conflict, OSError) as error:
            if histories[path][0] != histories[path][-1]:  # one that ends as it began need not be found
                unread = isinstance(error, OSError) and f"It cannot be read: {error.strerror}."
                plan.conflicts[path] = unread or str(error)
    return plan


def _local(root: int, path: str, histories: Histories, going: set[str]) -> Version | None:
    """A file and a folder may be about to trade places, or have done so already."""
    try:
        return version_at(root, path)
    except InTheWay as error:
        if histories[path][-1] is None:
            traded = error.path in histories and any(
                other.startswith(f"{error.path}/") for other in histories
            )
        else:
            traded = error.path in going or (error.path == path and _empties(root, path, going))
        if traded:
            return None
        raise


def _empties(root: int, path: str, going: set[str]) -> bool:
    with suppress(OSError), open_folder(path, root) as folder:
        inner = [f"{path}/{name}" for name in os.listdir(folder)]
        return bool(inner) and all(one in going or _empties(root, one, going) for one in inner)
    return False


def _carry_out(root: int, plan: Application) -> None:
    begun = []
    try:
        for path, (local, wanted) in plan.steps.items():
            if version_at(root, path) != local:
                raise Conflict(f"{printable(path)} changed meanwhile.")
            begun.append(path)
            put(root, path, wanted)
    except BaseException as error:
        stuck = [
            printable(done) for done in reversed(begun) if not _put_back(root, done, plan.steps[done][0])
        ]
        if not isinstance(error, OSError | Conflict):
            raise
        cause = (
            f"{printable(path)} cannot be written: {error.strerror}." if isinstance(error, OSError) else error
        )
        ending = f"These could not be put back: {', '.join(stuck)}" if stuck else "Nothing was applied."
        raise WorkyardError(f"{cause} {ending}") from error


def _put_back(root: int, path: str, local: Version | None) -> bool:
    with suppress(OSError, Conflict):
        if version_at(root, path) != local:
            put(root, path, local)
        return True
    return False
