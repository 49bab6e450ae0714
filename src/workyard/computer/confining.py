"""From an access to the processes that are held to it."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from workyard.computer.environment import command_environment
from workyard.computer.gitconfig import configure_git
from workyard.computer.processes import LocalProcesses
from workyard.computer.protocol import Admit
from workyard.computer.sandbox import backends
from workyard.computer.survey import Site, Survey, survey
from workyard.values.terms import Access, Enforcement
from workyard.words import Backend


@dataclass(frozen=True)
class Confined:
    found: Survey
    enforcement: Enforcement
    processes: LocalProcesses


async def confine(
    site: Site, access: Access, environ: Mapping[str, str], admit: Admit, backend: Backend | None
) -> Confined:
    """The sandbox starts when first needed."""
    found = await asyncio.to_thread(survey, site, access, environ)
    unconfined = access.profile == "unconfined"
    chosen = await backends.choose("none" if unconfined else backend, found.path)
    confinement = chosen(found.boundary, access, found.path)

    for private in (site.scratch, site.private_home):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    environment = command_environment(site, confinement, environ)
    if not unconfined:
        environment = configure_git(site, found, environ) | environment
    for repository in found.committable:
        repository.prepare()

    def tidy() -> None:
        for repository in found.committable:
            repository.tidy()

    return Confined(
        found,
        Enforcement(backend=chosen.name, diagnostics=(*confinement.diagnostics(), *found.diagnostics)),
        LocalProcesses(confinement, environment, admit, site.folder / "output", tidy),
    )
