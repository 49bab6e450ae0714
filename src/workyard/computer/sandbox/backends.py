"""Choosing a backend, by trying them."""

import sys
from dataclasses import dataclass

from workyard.computer.sandbox.bubblewrap import Bubblewrap
from workyard.computer.sandbox.confinement import Confinement, Unavailable
from workyard.computer.sandbox.seatbelt import Seatbelt
from workyard.errors import InvalidInput
from workyard.words import Backend

_proven: set[tuple[type[Confinement], str]] = set()
"""With the PATH on which each was. If one stops working, commands then fail, and get no weaker sandbox."""


@dataclass(frozen=True)
class BackendReport:
    backend: Backend
    problem: str | None = None
    """`None` if it works."""
    fix: str | None = None


async def report(path: str) -> list[BackendReport]:
    return [await _try(candidate, path) for candidate in _best_first()]


async def choose(name: Backend | None, path: str) -> type[Confinement]:
    """The named backend or, with no name, the best that works."""
    candidates: list[type[Confinement]] = [*_best_first(), Confinement]
    for candidate in candidates:
        if name in (None, candidate.name):
            if (candidate, path) in _proven or (tried := await _try(candidate, path)).problem is None:
                _proven.add((candidate, path))
                return candidate
            if name:
                raise InvalidInput(f"{tried.problem} {tried.fix}")
    raise InvalidInput(f"The {name} sandbox does not exist on this operating system.")


def _best_first() -> list[type[Confinement]]:
    if sys.platform == "linux":
        from workyard.computer.sandbox.landlock import Landlock

        return [Bubblewrap, Landlock]
    return [Seatbelt] if sys.platform == "darwin" else []


async def _try(candidate: type[Confinement], path: str) -> BackendReport:
    try:
        await candidate.probe(path)
    except Unavailable as error:
        return BackendReport(candidate.name, error.problem, error.fix)
    return BackendReport(candidate.name)
