"""What each method of a `Machine` needs of the list."""

import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from shlex import quote
from typing import Any

from workyard.computer.git.running import Installation
from workyard.computer.machine import MAX_SENT_FILE_BYTES, Machine, Opening, Subfolders, Visited
from workyard.computer.paired.allowed import Allowed, Right
from workyard.computer.paired.fence import Fenced, Rule
from workyard.computer.paired.scope import Scope, real, refusal
from workyard.computer.protocol import Admit, Computer, Link
from workyard.computer.remote.shapes import protocol_shape
from workyard.computer.snapshots import LocalSnapshots
from workyard.computer.snapshotting import Altered, Snapshots
from workyard.errors import Conflict, InvalidInput, TooLarge
from workyard.policy.boundary import Boundary, is_within
from workyard.values.terms import Access

Do = Callable[..., Any]


def fenced(installation: Installation, allowed: Callable[[], Allowed]) -> Machine:
    scope = Scope(installation, allowed)
    machine: Machine = Fenced(scope.machine, protocol_shape(Machine), scope, RULES)
    return machine


def _inside(scope: Scope, protocol: Any, target: object) -> Any:
    return Fenced(lambda: target, protocol_shape(protocol), scope, RULES)


def _always(scope: Scope, do: Do, **given: Any) -> Any:
    return do(**given)


def _reading(scope: Scope, do: Do, **given: Any) -> Any:
    scope.require(scope.boundary.root, "read")
    return do(**given)


def _in_repository(right: Right) -> Rule:
    """Git finds the workspace by its name, where a command may have put a link since it was opened."""

    def rule(scope: Scope, do: Do, **given: Any) -> Any:
        scope.require_real(scope.boundary.root, right)
        return do(**given)

    return rule


def _on_root(right: Right) -> Rule:
    def rule(scope: Scope, do: Do, root: str, **given: Any) -> Any:
        scope.require_real(root, right)
        return do(root=root, **given)

    return rule


def _on_path(right: Right) -> Rule:
    def rule(scope: Scope, do: Do, path: str, **given: Any) -> Any:
        scope.require_file(path, right)
        return do(path=path, **given)

    return rule


def _on_paths(name: str) -> Rule:
    def rule(scope: Scope, do: Do, **given: Any) -> Any:
        for path in filter(scope.boundary.can_read, given[name]):  # the rest count as missing
            scope.require_file(path, "read")
        return do(**given)

    return rule


def _with_remote(*theirs: Right) -> Rule:
    async def rule(scope: Scope, do: Do, link: Link, **given: Any) -> Any:
        scope.require_real(given.get("root", scope.boundary.root), "write")
        return await do(link=await scope.link(link, *theirs), **given)

    return rule


def _running(scope: Scope, do: Do, **given: Any) -> Any:
    for folder in sorted(scope.boundary.folders):
        scope.require(folder, "run")
    return do(**given)


async def _open(scope: Scope, do: Do, opening: Opening, admit: Admit) -> Any:
    access, folders = opening.access, (opening.root, *opening.access.folders)
    _check_access(access)
    if opening != Opening(opening.conversation, opening.root, access, opening.elders, opening.committer):
        raise InvalidInput("A paired computer does not open a workspace in that way.")
    for folder in folders:
        scope.require_real(folder, "read" if access.profile == "read-only" else "write")
    machine = scope.machine("write" if scope.lets("write", opening.root) else "read")
    computer = await machine.open(opening, scope.admitting(admit))
    return _inside(_opened(scope, computer.boundary, folders), Computer, computer)


def _check_access(access: Access) -> None:
    if access.profile == "unconfined" or access.outside != "none":
        raise InvalidInput(
            "A paired computer gives no access beyond its list: neither `unconfined` nor outside the "
            "workspace. Name each folder that is needed."
        )
    if access.env:
        raise InvalidInput("A paired computer passes none of its environment's variables to commands.")
    understood = {"profile", "network", "hosts", "folders", "git", "approve_commits"}
    if access != Access(**{name: getattr(access, name) for name in understood}):
        raise InvalidInput("A paired computer does not give that access.")


def _opened(scope: Scope, boundary: Boundary, folders: tuple[str, ...]) -> Scope:
    """A command may have swapped a folder for a link since it was checked."""
    if not boundary.folders <= set(folders):
        raise Conflict(f"{folders[0]} moved while it was being opened.")
    return replace(scope, boundary=boundary)


async def _visit(scope: Scope, do: Do, root: str) -> Any:
    scope.require_real(root, "read")
    visited = await do(root)
    return _inside(_opened(scope, visited.boundary, (root,)), Visited, visited)


@asynccontextmanager
async def _stored(scope: Scope, do: Do, root: str) -> AsyncIterator[Any]:
    """Whatever touches the folder is held to a visitor's boundary."""
    scope.require(root, "read")
    machine, boundary = scope.machine(), Boundary(root, scratch="", zones=())
    if await machine.folders.in_place(root):
        boundary = (await machine.visit(root)).boundary
    snapshots = LocalSnapshots(boundary, scope.installation.data / "state" / "snapshots")
    try:
        yield _inside(_opened(scope, boundary, (root,)), Snapshots, snapshots)
    finally:
        await snapshots.close()


def _in_folder(scope: Scope, do: Do, **given: Any) -> Any:
    scope.require(scope.boundary.root, "write" if given.get("apply") or "wanted" in given else "read")
    if not scope.boundary.zones:
        raise Conflict(f"The folder {scope.boundary.root} is no longer there.")
    return do(**given)


def _swap(scope: Scope, do: Do, file: Altered, **given: Any) -> Any:
    if not scope.boundary.zones or scope.boundary.can_write(f"{scope.boundary.root}/{_below(file.path)}"):
        return _in_folder(scope, do, file=file, **given)
    raise InvalidInput(f"{file.path} is protected: it holds credentials, or belongs to Git.")


def _has_changed(scope: Scope, do: Do, root: str, commit: str, path: str, **given: Any) -> Any:
    scope.require_real(root, "read")
    if not re.fullmatch(r"[0-9a-f]+", commit):
        raise InvalidInput("That is not the id of a commit.")
    return do(root, commit, _below(path), **given)


def _below(path: str) -> str:
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise InvalidInput(f"{path!r} is not a path in the workspace.")
    return path


async def _locate(scope: Scope, do: Do, path: str) -> str:
    """Even where a link leads is not told, beyond the list and what commands can see anyway."""
    found: str = await do(path)
    if not (scope.boundary.can_read(found) or scope.lets("read", found)):
        raise refusal(f"reading where {path} leads", "FOLDER")
    return found


def _search(scope: Scope, do: Do, path: str, **given: Any) -> Any:
    if real(path) != path:
        raise InvalidInput(f"{path} leads somewhere else.")
    return _on_path("read")(scope, do, path, **given)


def _in_place(scope: Scope, do: Do, root: str) -> Any:
    scope.require(root, "read")
    return do(root)


def _real(scope: Scope, do: Do, typed: str) -> Any:
    if not scope.lets("read", path := _meant(scope, typed)):
        raise refusal(f"reading {typed}", f"{quote(typed) if typed[0] == '/' else 'FOLDER'} --write --run")
    return do(path)


async def _subfolders(scope: Scope, do: Do, typed: str) -> Any:
    """Above the list, only the ways down to it are shown."""
    path = _meant(scope, typed)
    listed = [folder for folder in scope.allowed().folders_to("read") if is_within(folder, path)]
    if scope.lets("read", path) or not listed:
        return await _real(scope, do, typed)
    names = sorted({folder.removeprefix(path).lstrip("/").partition("/")[0] for folder in listed})
    return Subfolders(path, None if path == "/" else os.path.dirname(path), tuple(names), len(names))


def _meant(scope: Scope, typed: str) -> str:
    if typed == "~" or typed.startswith("~/"):
        return real(scope.machine().folders.user_home + typed[1:])
    if not typed.startswith("/"):
        raise InvalidInput("Give the folder's whole path, beginning with / or ~/.")
    return real(typed)


def _put(scope: Scope, do: Do, content: bytes, **given: Any) -> Any:
    if not ((allowed := scope.allowed()).folders or allowed.checkouts):
        raise refusal("anything yet", "FOLDER --write --run")
    if len(content) > MAX_SENT_FILE_BYTES:
        raise TooLarge(f"A file for a paired computer is at most {MAX_SENT_FILE_BYTES // 10**6} MB.")
    return do(content=content, **given)


def _fetch(scope: Scope, do: Do, limit: int, **given: Any) -> Any:
    """It is read into memory whole."""
    if not 0 <= limit <= MAX_SENT_FILE_BYTES:
        raise TooLarge(f"A file from a paired computer is at most {MAX_SENT_FILE_BYTES // 10**6} MB.")
    return _on_path("read")(scope, do, limit=limit, **given)


async def _nothing(scope: Scope, do: Do, **given: Any) -> None:
    return None


def _each(protocol: str, names: str, rule: Rule) -> dict[str, Rule]:
    return {f"{protocol}.{name}": rule for name in names.split()}


RULES: dict[str, Rule] = {
    "Machine.ping": _always,
    "Machine.open": _open,
    "Machine.visit": _visit,
    "Machine.stored": _stored,
    "Folders.real": _real,
    "Folders.below": _subfolders,
    "Folders.in_place": _in_place,
    **_each("Folders", "make empty remove", _on_root("write")),
    "ConversationFolders.put": _put,
    "ConversationFolders.keep": _on_root("write"),
    **_each("ConversationFolders", "fetch keepsakes tidy remove", _always),
    **_each("Repositories", "around has_unpushed", _on_root("read")),
    **_each("Repositories", "clone check_out", _with_remote("read")),
    "Repositories.has_changed": _has_changed,
    **_each("Engines", "find sign_in sign_out", _always),
    "Computer.close": _always,
    "Files.locate": _locate,
    **_each("Files", "read entries", _on_path("read")),
    "Files.fetch": _fetch,
    **_each("Files", "preview write store", _on_path("write")),
    **_each("Files", "instructions paths birth", _reading),
    "Files.stamps": _on_paths("paths"),
    "Files.changes": _on_paths("known"),
    **_each("Search", "glob grep", _search),
    **_each("Processes", "start converse", _running),
    **_each("Processes", "wait look kill close", _always),
    "EngineStarter.start": _running,
    "EngineStarter.manner": _always,
    **_each("Terminals", "open write", _running),
    **_each("Terminals", "read drain resize close", _always),
    **_each("Ports", "listening connect", _reading),
    **_each("Snapshots", "exclusive changes compare versions collect discard", _reading),
    **_each("Snapshots", "take retake revert", _in_folder),
    "Snapshots.swap": _swap,
    **_each("Git", "branch outgoing", _in_repository("read")),
    **_each("Git", "draft commit", _in_repository("write")),
    **_each("Git", "branches fetch", _with_remote("read")),
    "Git.push": _with_remote("write", "run"),  # a repository runs its hooks
    "Git.own_login": _nothing,  # the secret never leaves this computer
}
