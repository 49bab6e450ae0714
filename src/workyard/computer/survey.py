"""From a conversation's access to its boundary, which the gate and the sandbox then both obey."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from workyard.computer.credentials import credentials
from workyard.computer.repository import HostGit, Repository, Setting, find_repository
from workyard.computer.sandbox import running
from workyard.computer.toolchains import installation, toolchains, trusted_path
from workyard.errors import InvalidInput
from workyard.policy.boundary import Boundary, Mode, Zone, is_within
from workyard.values import Access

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

    @classmethod
    def at(cls, *paths: str | Path) -> Self:
        return cls(*(Path(os.path.realpath(path)) for path in paths))

    @property
    def scratch(self) -> Path:
        return self.folder / "tmp"

    @property
    def private_home(self) -> Path:
        return self.folder / "home"


@dataclass(frozen=True)
class Survey:
    boundary: Boundary
    path: str
    """The part of the PATH that commands cannot write."""
    committable: Repository | None = None
    git_settings: list[Setting] = field(default_factory=list)
    diagnostics: tuple[str, ...] = ()


def survey(site: Site, access: Access, environ: Mapping[str, str]) -> Survey:
    _check_combination(access)
    folders = [str(site.root), *map(os.path.realpath, access.folders)]
    for folder in folders:
        if not os.path.isdir(folder):
            raise InvalidInput(
                f"{folder} {'is not a folder' if os.path.exists(folder) else 'does not exist'}."
            )
    path = trusted_path(environ, [*folders, str(site.data)])
    zones = _Zones(site)
    if access.profile == "unconfined":
        zones.add([Zone("/", "write", "outside")])
        return Survey(zones.boundary, path)

    zones.add(Zone(secret, "hidden", "credentials") for secret in credentials(str(site.user_home), environ))
    zones.add(Zone(os.path.realpath(each), "hidden", "state") for each in (site.data, site.data / "state"))
    for folder in folders:
        _check_folder(folder, site, zones.boundary)
    zones.add(_working(site, folders, "read" if access.profile == "read-only" else "write"))
    zones.add(Zone(live, "hidden", "system") for live in _LIVE)
    software = toolchains(str(site.user_home), environ, [*folders, str(site.data)])
    zones.fill(Zone(each, "read", "system") for each in software)
    zones.require(_supervisor_needs(site))
    if access.outside != "none":
        zones.fill([Zone("/", "read" if access.outside == "read" else "write", "outside")])

    git = HostGit(environ, path)
    repository = find_repository(site.root, site.user_home)
    settings = git.settings(repository.top if repository else site.root)
    if repository is None or zones.is_secret(repository.common):
        return Survey(zones.boundary, path, None, settings)
    if not zones.boundary.can_read(str(repository.top)):
        around = repository.surroundings(site.root, git)
        if around is None or len(around) > MAX_HIDDEN_NEIGHBOURS:
            why = f"Git is out of reach from this subfolder. Use {repository.top} as the workspace to commit."
            return Survey(zones.boundary, path, None, settings, (why,))
        zones.fill(around)
    writable = access.profile == "workspace" and access.git != "local"
    zones.add(zone for zone in repository.zones(writable=writable) if _is_narrowing(zone, repository, zones))
    code = set(repository.code_named_by(settings, str(site.user_home))) - {*folders, str(repository.common)}
    zones.add([Zone(each, "read", "git") for each in code if zones.boundary.can_write(each)])
    return Survey(zones.boundary, path, repository if writable else None, settings)


class _Zones:
    """A boundary in the making."""

    def __init__(self, site: Site) -> None:
        self.boundary = Boundary(str(site.root), str(site.scratch), ())

    def add(self, zones: Iterable[Zone]) -> None:
        """Each replaces any earlier zone at the same path."""
        by_path = {zone.path: zone for zone in (*self.boundary.zones, *zones)}
        ordered = tuple(by_path[path] for path in sorted(by_path))
        self.boundary = Boundary(self.boundary.root, self.boundary.scratch, ordered)

    def fill(self, zones: Iterable[Zone]) -> None:
        """Add those that no zone covers yet, so that nothing already decided changes."""
        self.add([zone for zone in zones if self.boundary.zone_of(zone.path) is None])

    def require(self, paths: Iterable[str]) -> None:
        self.add([Zone(path, "read", "system") for path in paths if not self.boundary.can_read(path)])

    def is_secret(self, path: Path) -> bool:
        zone = self.boundary.zone_of(str(path))
        return zone is not None and zone.purpose in ("credentials", "state")


def _is_narrowing(zone: Zone, repository: Repository, zones: _Zones) -> bool:
    """A link in the Git folder, such as `hooks`, must not make its target readable."""
    return is_within(zone.path, str(repository.common)) or zones.boundary.can_read(zone.path)


def _working(site: Site, folders: list[str], mode: Mode) -> list[Zone]:
    return [
        Zone(str(site.folder), "read", "scratch"),
        Zone(str(site.scratch), "write", "scratch"),
        Zone(str(site.private_home), "write", "scratch"),
        *(Zone(folder, mode, "extra") for folder in folders if not is_within(folder, str(site.root))),
        Zone(str(site.root), mode, "workspace"),
    ]


def _supervisor_needs(site: Site) -> list[str]:
    python = [running.PYTHON, *installation(os.path.dirname(running.PYTHON), str(site.user_home))]
    return [os.path.realpath(path) for path in (*python, running.SOURCE) if os.path.exists(path)]


def _check_combination(access: Access) -> None:
    if access.profile == "read-only" and access.outside == "read-write":
        raise InvalidInput("Read-only access cannot write outside the workspace. Choose one of the two.")
    if access.network == "none" and access.hosts:
        raise InvalidInput("Hosts cannot be allowed while the network is `none`. Use the `listed` network.")


def _check_folder(folder: str, site: Site, secrets: Boundary) -> None:
    zone = secrets.zone_of(folder)
    managed = folder == str(site.root) and site.data / "work" in site.root.parents
    if any(is_within(folder, kernel) for kernel in ("/proc", "/sys")) or folder == "/dev":
        raise InvalidInput(f"{folder} belongs to the kernel, so an agent cannot work there.")
    if zone and not (managed and zone.path == str(site.data)):
        holds = "credentials" if zone.purpose == "credentials" else "Workyard's own data"
        raise InvalidInput(f"An agent cannot work in {folder}, because {zone.path} holds {holds}.")
