"""The Git repository around a workspace, and which parts of it commands may touch.

Its files may have been written by an agent, so a pointer in them is believed only if its target points back.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workyard.computer.hostgit import HostGit, Setting
from workyard.policy.boundary import Mode, Zone

_NO_SECRETS = ("__pycache__", "node_modules")


@dataclass(frozen=True)
class Repository:
    top: Path
    """The root of the working tree."""
    own: Path
    """This working tree's Git folder."""
    common: Path
    """The Git folder that all the working trees share. It differs from `own` only in a linked one."""

    def zones(self, *, writable: bool) -> Iterator[Zone]:
        """Of two at one path, the later holds."""
        mode: Mode = "write" if writable else "read"
        yield Zone(str(self.top / ".git"), "read", "git")
        yield Zone(str(self.common), mode, "git")
        if (trees := self.common / "worktrees").is_dir() and not trees.is_symlink():
            yield Zone(str(trees), "read", "git")
        yield Zone(str(self.own), mode, "git")

    def code(self, settings: list[Setting], user_home: str) -> set[str]:
        """The real paths whose content would make the person's own Git run something."""
        own = set(map(os.path.realpath, self._hooks_and_configuration()))
        return (own | configured_code(self.top, settings, user_home)) - {str(self.top), str(self.common)}

    def branch(self) -> str | None:
        """The one that is checked out."""
        return _branch_in(self.own / "HEAD", "refs/heads/")

    def default_branch(self) -> str | None:
        """That of `origin`, as last heard."""
        return _branch_in(self.common / "refs/remotes/origin/HEAD", "refs/remotes/origin/")

    def untracked_around(self, root: Path, git: HostGit) -> list[Path] | None:
        """The untracked and ignored paths outside a subfolder that could hold something private."""
        untracked = git.untracked(self.top, but=root)
        if untracked is None:
            return None
        paths = [self.top / name for name in untracked]
        # Git names an untracked folder only once, even if the workspace is somewhere in it.
        shared = [parent for parent in root.parents if any(map(parent.is_relative_to, paths))]
        paths += [child for parent in shared for child in parent.iterdir()]
        private = (path for path in paths if path.name not in _NO_SECRETS and not path.is_symlink())
        return [path for path in private if not root.is_relative_to(path)]

    def prepare(self) -> None:
        """Only what exists can be made read-only, so create, empty, what Git would obey if it appeared."""
        with suppress(OSError):
            for folder in self._git_folders():
                (folder / "hooks").mkdir(exist_ok=True)
            if "worktreeconfig" in _read(self.common / "config").lower():
                (self.own / "config.worktree").open("x").close()

    def tidy(self) -> None:
        """Remove a planted `commondir`, which would have the person's Git take its hooks from elsewhere.

        Git puts one only in a linked working tree's folder, and an empty one cannot stand in its way.
        """
        for folder in self._git_folders():
            with suppress(OSError):
                (folder / "commondir").unlink()

    def _git_folders(self) -> list[Path]:
        if os.path.realpath(self.common) != str(self.common):  # a command has swapped it for a link
            return []
        return [self.common, *_submodules(self.common / "modules")]

    def _hooks_and_configuration(self) -> Iterator[Path]:
        for folder in self._git_folders():
            yield from (folder / name for name in ("hooks", "config", "config.worktree", "commondir"))
            yield from filter(Path.is_symlink, folder.glob("hooks/*"))
            if (tree := _configured_tree(folder)) and _pointer(tree / ".git"):
                yield tree / ".git"
        if self.own != self.common:
            yield from (self.own / name for name in ("config.worktree", "commondir", "gitdir"))


def configured_code(folder: Path, settings: list[Setting], user_home: str) -> set[str]:
    """The real paths that Git's settings in a folder come from, and of the code that they name."""
    paths = []
    for setting in settings:
        if setting.origin.startswith("file:"):
            paths.append(folder / setting.origin.removeprefix("file:"))
        if setting.key in ("core.hookspath", "core.fsmonitor"):
            named = folder / re.sub("^~(?=/)", lambda _: user_home, setting.value)
            paths += filter(os.path.exists, [named])
    return set(map(os.path.realpath, paths)) - {str(folder)}


def find_repository(root: Path, ceiling: Path) -> Repository | None:
    """Search upwards, stopping short of `ceiling` and the folders above it."""
    for top in (root, *(parent for parent in root.parents if not ceiling.is_relative_to(parent))):
        marker = top / ".git"
        if marker.is_symlink():
            return None
        if marker.is_dir():
            return Repository(top, marker, marker)
        if own := _pointer(marker):
            linked = own.parent.name == "worktrees" and _pointer(own / "gitdir") == marker
            if linked and not own.is_relative_to(root):
                return Repository(top, own, own.parent.parent)
            return Repository(top, own, own) if _configured_tree(own) == top else None
    return None


def _branch_in(file: Path, prefix: str) -> str | None:
    found = re.fullmatch(rf"ref: {prefix}(\S+)\s*", _read(file))
    return found[1] if found and found[1].isprintable() else None


def _pointer(file: Path) -> Path | None:
    text = _read(file).removeprefix("gitdir: ").rstrip("\r\n")
    return Path(os.path.realpath(file.parent / text)) if text else None


def _configured_tree(git_folder: Path) -> Path | None:
    """The working tree that a submodule's Git folder says it has."""
    found = re.search(r'^\s*worktree = "?(.+?)"?\s*$', _read(git_folder / "config"), re.MULTILINE)
    return Path(os.path.realpath(git_folder / found[1])) if found else None


def _submodules(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        if folder.is_symlink():
            return
        if (folder / "config").is_file():
            yield folder
            yield from _submodules(folder / "modules")
        else:
            for child in folder.iterdir():
                yield from _submodules(child)


def _read(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as stream:
                return os.fsdecode(stream.read(65_536)).replace("\0", "")
    return ""
