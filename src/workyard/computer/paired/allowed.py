"""What its owner lets a server do on this computer. It starts empty, and is changed only from here."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self
from urllib.parse import unquote

from pydantic import field_validator

from workyard.computer.folders import real_folder
from workyard.computer.remote.report import AllowedFolder, AllowedList
from workyard.computer.toolchains import trusted_path
from workyard.errors import InvalidInput, NotFound
from workyard.policy.boundary import is_within
from workyard.policy.hosts import exact_entry, parse_entry
from workyard.policy.remotes import Remote

Right = Literal["read", "write", "run"]
RIGHTS: tuple[Right, ...] = ("read", "write", "run")


def place_of(remote: Remote) -> str:
    """The same over HTTPS and SSH, such as `github.com/acme/shop`."""
    return f"{exact_entry(remote.host, None)}/{remote.path.strip('/').removesuffix('.git')}".rstrip("/")


def parse_place(typed: str) -> str:
    """A repository's URL, or as much of it as they have in common."""
    typed = typed.strip().removesuffix("/*")
    remote = Remote.parse(typed if "://" in typed or "@" in typed else f"https://{typed}")
    if remote.kind == "path":
        raise InvalidInput("A repository in a folder needs no sign-in. Allow the folder.")
    return place_of(remote)


def _whole(folder: AllowedFolder) -> AllowedFolder:
    if not os.path.isabs(path := os.path.expanduser(folder.path)):
        raise InvalidInput(f"{folder.path!r} is not a folder's whole path.")
    return folder.model_copy(update={"path": os.path.normpath(path)})


class Allowed(AllowedList):
    """Its folders are real paths. Where one lies in another, it has the rights of both."""

    @field_validator("folders")
    @classmethod
    def _read_folders(cls, folders: tuple[AllowedFolder, ...]) -> tuple[AllowedFolder, ...]:
        return tuple(map(_whole, folders))

    @field_validator("hosts")
    @classmethod
    def _read_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(parse_entry, hosts))

    @field_validator("git")
    @classmethod
    def _read_git(cls, places: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(parse_place, places))

    def folders_to(self, right: Right) -> tuple[str, ...]:
        return tuple(each.path for each in self.folders if right == "read" or getattr(each, right))

    def lets(self, right: Right, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.folders_to(right))

    def signs_in_to(self, remote: Remote) -> bool:
        climbs = ".." in unquote(remote.path)
        return not climbs and any(is_within(place_of(remote), place) for place in self.git)

    def without_its_programs(self, environ: Mapping[str, str]) -> dict[str, str]:
        """With a PATH on which the server can put nothing."""
        return {**environ, "PATH": trusted_path(environ, self.folders_to("write"))}

    def covers(self, other: "Allowed") -> bool:
        """Whether it allows all that the other does."""
        return (
            all(self.lets(right, folder) for right in RIGHTS for folder in other.folders_to(right))
            and self.checkouts >= other.checkouts
            and set(self.hosts) >= set(other.hosts)
            and set(self.git) >= set(other.git)
        )

    def with_folder(self, typed: str, data: Path, *, write: bool, run: bool) -> Self:
        """`data` is Workyard's data folder. An entry for the same folder is replaced."""
        check_harmless(new := AllowedFolder(path=real_folder(typed), write=write, run=run), data)
        others = [each for each in self.folders if each.path != new.path]
        return self.model_copy(update={"folders": tuple(sorted([*others, new], key=lambda one: one.path))})

    def without_folder(self, typed: str) -> Self:
        """The folder need not exist any more, and may have become a link."""
        spelled = os.path.expanduser(typed)
        for path in (os.path.abspath(spelled), os.path.realpath(spelled)):
            if path in self.folders_to("read"):
                return self.model_copy(update={"folders": tuple(f for f in self.folders if f.path != path)})
        around = [
            f" It lies in {folder}, which is."
            for folder in self.folders_to("read")
            if is_within(path, folder)
        ]
        raise NotFound(f"{path} is not on the list.{''.join(around[:1])}")


def check_harmless(folder: AllowedFolder, data: Path) -> None:
    """Each of these would let a server change the list."""

    def overlaps(other: str | Path) -> bool:
        ours, theirs = folder.path.casefold(), os.path.realpath(os.path.expanduser(other)).casefold()
        return is_within(ours, theirs) or is_within(theirs, ours)

    if overlaps(data):
        raise InvalidInput(
            f"{folder.path} overlaps Workyard's data folder, {data}, which holds this list. "
            "Allow the folders that you work in."
        )
    programs = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[2]))
    settings = ("~/.gitconfig", f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git")
    for what, places in (("Workyard's own program", programs), ("your Git's settings", settings)):
        if folder.write and (place := next(filter(overlaps, places), None)):
            raise InvalidInput(f"{folder.path} overlaps {what}, in {place}, so it can only be read.")
