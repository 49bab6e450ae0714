"""The machine that Workyard itself runs on, as a `Computer`."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from workyard.computer.environment import command_environment
from workyard.computer.files import LocalFiles
from workyard.computer.gitconfig import configure_git
from workyard.computer.processes import LocalProcesses
from workyard.computer.protocol import Admit
from workyard.computer.sandbox import backends
from workyard.computer.search import LocalSearch
from workyard.computer.snapshots import LocalSnapshots
from workyard.computer.survey import Site, survey
from workyard.computer.toolchains import trusted_path
from workyard.policy.boundary import Boundary
from workyard.values import Access, Enforcement
from workyard.words import Backend


@dataclass(frozen=True)
class LocalComputer:
    boundary: Boundary
    enforcement: Enforcement
    files: LocalFiles
    search: LocalSearch
    processes: LocalProcesses
    snapshots: LocalSnapshots

    async def close(self) -> None:
        try:
            await self.processes.close()
        finally:
            await self.snapshots.close()


async def open_computer(
    root: str,
    access: Access,
    *,
    home: Path,
    folder: Path,
    environ: Mapping[str, str],
    admit: Admit,
    backend: Backend | None = None,
) -> LocalComputer:
    """`home` is the data folder and `folder` the conversation's own. The sandbox starts when first needed."""
    site = Site.at(root, home, folder, environ.get("HOME") or Path.home())
    found = await asyncio.to_thread(survey, site, access, environ)
    unconfined = access.profile == "unconfined"
    chosen = await backends.choose("none" if unconfined else backend, found.path)
    confinement = chosen(found.boundary, access, found.path)

    for private in (site.scratch, site.private_home):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    environment = command_environment(site, confinement, environ)
    if not unconfined:
        environment = configure_git(site, found) | environment
    for repository in found.committable:
        repository.prepare()

    def tidy() -> None:
        for repository in found.committable:
            repository.tidy()

    processes = LocalProcesses(confinement, environment, admit, site.folder / "output", tidy)
    return LocalComputer(
        found.boundary,
        Enforcement(backend=chosen.name, diagnostics=(*confinement.diagnostics(), *found.diagnostics)),
        LocalFiles(found.boundary, str(site.user_home)),
        LocalSearch(found.boundary, processes),
        processes,
        LocalSnapshots(found.boundary, site.data / "state" / "snapshots"),
    )


async def check_backends(environ: Mapping[str, str]) -> list[backends.BackendReport]:
    """Try each sandbox that this operating system has, best first."""
    return await backends.report(trusted_path(environ, open_folders=()))
