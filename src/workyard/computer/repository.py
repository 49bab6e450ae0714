"""The Git repository around a workspace, and which parts of it commands may touch.

Its files may have been written by an agent, so a pointer in them is believed only if its target points back.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workyard.policy.boundary import Zone

_GIT_SECONDS = 20
_NO_SECRETS = ("__pycache__", "node_modules")


class Setting(NamedTuple):
    scope: str
    origin: str
    key: str
    value: str


@dataclass(frozen=True)
class HostGit:
    """Asks the person's own Git, in ways that run no hook, filter, monitor or transport."""

    environ: Mapping[str, str]
    path: str

    def settings(self, folder: Path) -> list[Setting]:
        fields = iter(self._ask(folder, "config", "-z", "--list", "--show-scope", "--show-origin") or ())
        return [
            Setting(scope, origin, *entry.partition("\n")[::2])
            for scope, origin, entry in zip(fields, fields, fields, strict=False)
        ]

    def untracked(self, top: Path, but: Path) -> list[str] | None:
        """Ignored paths included. `None` if Git cannot tell."""
        elsewhere = f":(exclude,literal){but.relative_to(top)}"
        return self._ask(top, "ls-files", "-z", "--others", "--directory", "--", elsewhere)

    def _ask(self, folder: Path, *arguments: str) -> list[str] | None:
        names = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
        environment = {name: self.environ[name] for name in names if name in self.environ}
        with suppress(OSError, subprocess.SubprocessError):
            if git := shutil.which("git", path=self.path):
                answer = subprocess.run(
                    [git, "-c", "core.fsmonitor=", f"--work-tree={folder}", *arguments],
                    cwd=folder,
                    env=environment | {"GIT_ALLOW_PROTOCOL": ""},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_GIT_SECONDS,
                    check=True,
                )
                return os.fsdecode(answer.stdout).split("\0")[:-1]
        return None


@dataclass(frozen=True)
class Repository:
    top: Path
    """The root of the working tree."""
    own: Path
    """This working tree's Git folder."""
    common: Path
    """The Git folder that all the working trees share. It differs from `own` only in a linked one."""

    def zones(self, *, writable: bool) -> Iterator[Zone]:
        if self.own != self.top / ".git":
            yield Zone(str(self.top / ".git"), "read", "git")
        yield Zone(str(self.common), "write" if writable else "read", "git")
        if writable:
            yield Zone(str(self.own), "write", "git")
            yield from (Zone(os.path.realpath(path), "read", "git") for path in self._runs_code())

    def code_named_by(self, settings: list[Setting], user_home: str) -> Iterator[str]:
        """The hooks and included configuration that are kept outside the Git folder."""
        for setting in settings:
            if setting.origin.startswith("file:"):
                yield os.path.realpath(self.top / setting.origin.removeprefix("file:"))
            if setting.key in ("core.hookspath", "core.fsmonitor") and setting.value:
                path = self.top / re.sub("^~(?=/)", lambda _: user_home, setting.value)
                if os.path.exists(path):
                    yield os.path.realpath(path)

    def surroundings(self, root: Path, git: HostGit) -> list[Zone] | None:
        """From a subfolder, the rest of the working tree: its tracked files readable, the others hidden.

        Git takes a tracked file that it cannot see for a deleted one, and the history holds them anyway.
        """
        untracked = git.untracked(self.top, but=root)
        if untracked is None:
            return None
        paths = [self.top / name for name in untracked]
        if any(root.is_relative_to(path) and path != root for path in paths):
            paths += (each for parent in root.parents for each in _beside(root, parent, paths))
        hidden = (path for path in paths if path.name not in _NO_SECRETS and not path.is_symlink())
        return [
            Zone(str(self.top), "read", "git"),
            *(Zone(str(path), "hidden", "outside") for path in hidden if not root.is_relative_to(path)),
        ]

    def prepare(self, settings: list[Setting]) -> None:
        """Only what exists can be made read-only, so create, empty, what Git would obey if it appeared."""
        with suppress(OSError):
            for folder in self._git_folders():
                (folder / "hooks").mkdir(exist_ok=True)
            if any(setting.key == "extensions.worktreeconfig" for setting in settings):
                (self.own / "config.worktree").open("x").close()

    def tidy(self) -> None:
        """Remove a planted `commondir`, which would have the person's Git take its hooks from elsewhere.

        Git puts one only in a linked working tree's folder, and an empty one cannot stand in its way.
        """
        for folder in self._git_folders():
            with suppress(OSError):
                (folder / "commondir").unlink()

    def _git_folders(self) -> list[Path]:
        return [self.common, *_submodules(self.common / "modules")]

    def _runs_code(self) -> Iterator[Path]:
        for folder in self._git_folders():
            yield from (folder / name for name in ("hooks", "config", "config.worktree", "commondir"))
            if (
                (tree := _configured_tree(folder))
                and tree.is_relative_to(self.top)
                and _pointer(tree / ".git")
            ):
                yield tree / ".git"
        if (self.common / "worktrees").is_dir():
            yield self.common / "worktrees"
        if self.own != self.common:
            yield from (self.own / name for name in ("config.worktree", "commondir", "gitdir"))


def _beside(root: Path, parent: Path, untracked: list[Path]) -> list[Path]:
    """Git names an untracked folder only once, even if the workspace is somewhere in it."""
    return list(parent.iterdir()) if any(parent.is_relative_to(path) for path in untracked) else []


def find_repository(root: Path, user_home: Path) -> Repository | None:
    """The search stops short of the home folder, where a repository is about something else."""
    for top in (root, *(parent for parent in root.parents if not user_home.is_relative_to(parent))):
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


def _pointer(file: Path) -> Path | None:
    text = _read(file).removeprefix("gitdir: ").rstrip("\r\n")
    return Path(os.path.realpath(file.parent / text)) if text else None


def _configured_tree(git_folder: Path) -> Path | None:
    """The working tree that a submodule's Git folder says it has."""
    found = re.search(r'^\s*worktree = "?(.+?)"?$', _read(git_folder / "config"), re.MULTILINE)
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
