"""From a conversation's access to its boundary, which the gate and the sandbox then both obey."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from workyard.computer.credentials import credentials
from workyard.computer.hostgit import HostGit, Setting
from workyard.computer.repository import Repository, configured_code, find_repository
from workyard.computer.sandbox import running
from workyard.computer.toolchains import installation, toolchains, trusted_path
from workyard.errors import InvalidInput
from workyard.policy.boundary import Boundary, Mode, Zone, is_within
from workyard.values.terms import Access

MAX_HIDDEN_NEIGHBOURS = 500

# They hold the environments of processes, people's terminals and the sockets of daemons.
_LIVE = ("/proc", "/dev", "/run")


@dataclass(frozen=True)
class Site:
    """Where a conversation is. All paths are real."""

    root: Path
    data: Path
    folder: Path
    user_home: Path
    elders: tuple[Path, ...] = ()
    """For a delegate: the folders of the conversations above it, which it may read."""
    reach: tuple[str, ...] = ("/",)
    """The folders, beside the data folder, in which a repository may lie."""

    @classmethod
    def at(cls, *paths: str | Path, reach: tuple[str, ...] = ("/",)) -> Self:
        """The root, the data folder, the conversation's own, the user's home, and then any elders."""
        root, data, folder, user_home, *elders = (Path(os.path.realpath(path)) for path in paths)
        return cls(root, data, folder, user_home, tuple(elders), reach)

    def repository_around(self, folder: Path) -> Repository | None:
        """One around the whole home or data folder is about something else."""
        found = find_repository(folder, self.data if folder.is_relative_to(self.data) else self.user_home)
        return found if found and self.reaches(found.top) and self.reaches(found.common) else None

    def reaches(self, path: Path) -> bool:
        return path.is_relative_to(self.data) or any(map(path.is_relative_to, self.reach))

    @property
    def scratch(self) -> Path:
        return self.folder / "tmp"

    @property
    def private_home(self) -> Path:
        return self.folder / "home"


@dataclass
class Survey:
    boundary: Boundary
    path: str
    """The part of the PATH that commands cannot write."""
    committable: list[Repository] = field(default_factory=list)
    git_settings: list[Setting] = field(default_factory=list)
    neighbours: list[str] = field(default_factory=list)
    """The untracked paths hidden around a subfolder, relative to its repository."""
    diagnostics: list[str] = field(default_factory=list)

    def add(self, zones: Iterable[Zone]) -> None:
        """Each replaces any earlier zone at the same path."""
        by_path = {zone.path: zone for zone in (*self.boundary.zones, *zones)}
        self.boundary = replace(self.boundary, zones=tuple(by_path[path] for path in sorted(by_path)))

    def fill(self, zones: Iterable[Zone]) -> None:
        """Add those about which nothing is decided yet, as far as commands can tell."""
        known = self.boundary
        self.add(z for z in zones if known.zone_of(z.path) is None or known.is_under_private_tmp(z.path))


def survey(site: Site, access: Access, environ: Mapping[str, str]) -> Survey:
    folders = [str(site.root), *map(os.path.realpath, access.folders)]
    _check_request(access, folders)
    plantable = [*folders, str(site.data), *(listed for listed in site.reach if listed != "/")]
    found = Survey(Boundary(str(site.root), str(site.scratch), ()), trusted_path(environ, plantable))
    if access.profile == "unconfined":
        found.add([Zone("/", "write", "outside")])
        return found

    found.add(Zone(path, "hidden", "credentials") for path in credentials(str(site.user_home), environ))
    found.add(Zone(os.path.realpath(path), "hidden", "state") for path in (site.data, site.data / "state"))
    for folder in folders:
        _check_folder(folder, site, found.boundary)
    found.add(Zone(path, "hidden", "system") for path in _LIVE)
    found.add(_working(site, folders, "read" if access.profile == "read-only" else "write"))
    found.fill(Zone(path, "read", "system") for path in toolchains(str(site.user_home), environ, plantable))
    found.add(Zone(path, "read", "system") for path in _runtime(site) if not found.boundary.shows(path))
    if access.outside != "none":
        found.fill([Zone("/", "read" if access.outside == "read" else "write", "outside")])
    _survey_git(found, site, access, folders, HostGit(environ, found.path))
    if found.boundary.can_write(str(site.user_home)):
        found.diagnostics.append(
            "Working here, your home folder is writable. Credentials, shell start-up files and Git settings "
            "are protected only if they exist already, and a command may create the others."
        )
    return found


def _survey_git(found: Survey, site: Site, access: Access, folders: list[str], git: HostGit) -> None:
    writable = access.profile == "workspace" and access.git != "local" and not access.approve_commits
    for folder in map(Path, folders):
        repository = site.repository_around(folder)
        settings = git.settings(repository.top if repository else folder)
        found.git_settings = found.git_settings or settings
        if repository and _is_in_reach(found, repository, folder, git):
            found.add(repository.zones(writable=writable))
            code = repository.code(settings, str(site.user_home))
            if writable:
                found.committable.append(repository)
        else:
            code = configured_code(repository.top if repository else folder, settings, str(site.user_home))
        # These only narrow, since they come from links and settings that an agent may have made.
        found.add(Zone(path, "read", "git") for path in filter(found.boundary.can_write, code))


def _is_in_reach(found: Survey, repository: Repository, folder: Path, git: HostGit) -> bool:
    """Only the workspace's own repository is reached beyond its folder."""
    if _secret_around(str(repository.common), found.boundary):
        return False
    return repository.common.is_relative_to(folder) or (
        str(folder) == found.boundary.root and _show_tree(found, repository, git)
    )


def _show_tree(found: Survey, repository: Repository, git: HostGit) -> bool:
    """Git takes a tracked file that it cannot see for a deleted one, and the history holds it anyway."""
    top = str(repository.top)
    if (zone := found.boundary.zone_of(top)) and found.boundary.is_under_private_tmp(top):
        found.add([Zone(top, zone.mode, "outside")])
    if found.boundary.can_read(top):
        return True
    untracked = repository.untracked_around(Path(found.boundary.root), git)
    if untracked is None or len(untracked) > MAX_HIDDEN_NEIGHBOURS:
        found.diagnostics.append(f"Git is out of reach from this subfolder. Work in {top} to use it.")
        return False
    hidden = (Zone(str(path), "hidden", "outside") for path in untracked)
    found.fill([Zone(top, "read", "git"), *hidden])
    found.neighbours = [str(path.relative_to(repository.top)) for path in untracked]
    return True


def _working(site: Site, folders: list[str], mode: Mode) -> list[Zone]:
    return [
        *(Zone(str(folder), "read", "scratch") for folder in (*site.elders, site.folder)),
        Zone(str(site.scratch), "write", "scratch"),
        Zone(str(site.private_home), "write", "scratch"),
        *(Zone(folder, mode, "extra") for folder in folders if not is_within(folder, str(site.root))),
        Zone(str(site.root), mode, "workspace"),
    ]


def _runtime(site: Site) -> list[str]:
    """What the supervisor runs on."""
    python = [running.PYTHON, *installation(os.path.dirname(running.PYTHON), str(site.user_home))]
    return [os.path.realpath(path) for path in (*python, running.SOURCE) if os.path.exists(path)]


def _check_request(access: Access, folders: list[str]) -> None:
    for folder in folders:
        if not os.path.isdir(folder):
            raise InvalidInput(
                f"{folder} {'is not a folder' if os.path.exists(folder) else 'does not exist'}."
            )
    if access.profile == "read-only" and access.outside == "read-write":
        raise InvalidInput("Read-only access cannot write outside the workspace. Choose one of the two.")
    if "WORKYARD_DATABASE_URL" in access.env and access.profile != "unconfined":
        raise InvalidInput("WORKYARD_DATABASE_URL opens all of Workyard's state, so no sandbox is given it.")
    if access.network == "none" and access.hosts:
        raise InvalidInput("Hosts cannot be allowed while the network is `none`. Use the `listed` network.")


def _secret_around(path: str, boundary: Boundary) -> Zone | None:
    zone = boundary.zone_of(path)
    return zone if zone and zone.purpose in ("credentials", "state") else None


def _check_folder(folder: str, site: Site, secrets: Boundary) -> None:
    zone = _secret_around(folder, secrets)
    managed = folder == str(site.root) and site.data / "work" in site.root.parents
    if any(is_within(folder, kernel) for kernel in ("/proc", "/sys")) or folder == "/dev":
        raise InvalidInput(f"{folder} belongs to the kernel, so an agent cannot work there.")
    if zone and not (managed and zone.path == str(site.data)):
        holds = "credentials" if zone.purpose == "credentials" else "Workyard's own data"
        raise InvalidInput(f"An agent cannot work in {folder}, because {zone.path} holds {holds}.")
