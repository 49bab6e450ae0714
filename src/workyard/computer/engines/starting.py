"""Starting an engine in a twin of a conversation's sandbox, which alone has its home and its hosts."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from workyard.computer.duplex import LocalDuplex
from workyard.computer.engines.entries import Entry, entry_of
from workyard.computer.engines.finding import LocalEngines, finding_of, program_of
from workyard.computer.engines.homes import EngineHome
from workyard.computer.engines.terms import EngineUser, Manner
from workyard.computer.environment import proxy_variables
from workyard.computer.processes import LocalProcesses
from workyard.computer.protocol import Admission, Admit
from workyard.computer.sandbox.confinement import Confinement
from workyard.computer.survey import Site, Survey
from workyard.errors import WorkyardError
from workyard.policy import hosts
from workyard.policy.boundary import Zone


class RunningEngine:
    def __init__(self, duplex: LocalDuplex, after: AsyncExitStack) -> None:
        self._duplex = duplex
        self._after = after

    async def read(self) -> bytes:
        return await self._duplex.read()

    async def write(self, data: bytes) -> None:
        await self._duplex.write(data)

    async def stderr(self) -> str:
        return await self._duplex.stderr()

    async def close(self) -> int | None:
        async with self._after:
            return await self._duplex.close()


class LocalEngineStarter:
    def __init__(self, engines: LocalEngines, site: Site, processes: LocalProcesses, admit: Admit) -> None:
        self._engines = engines
        self._site = site
        self._processes = processes
        self._admit = admit

    async def manner(self, name: str) -> Manner:
        entry = await asyncio.to_thread(entry_of, self._site.data, name)
        return Manner(
            title=entry.title,
            mode=entry.mode,
            safe_mode=entry.safe_mode,
            differs_if_safe=bool(entry.safe_mode or entry.safe_variables),
            session=entry.session,
        )

    async def start(self, name: str, user: EngineUser, *, safe: bool) -> RunningEngine:
        home, command, variables, confinement = await asyncio.to_thread(self._prepare, name, user, safe)

        async def own_hosts_first(host: str, port: int) -> Admission:
            if hosts.is_on(home.entry.hosts, host, port):
                private = hosts.may_be_private(host, port, confinement.access)
                return Admission(True, f"It is one of {home.entry.title}'s own hosts.", private)
            return await self._admit(host, port)

        async with AsyncExitStack() as after:
            twin = await after.enter_async_context(self._processes.twin(confinement, own_hosts_first))
            duplex = await twin.converse(command, variables)
            return RunningEngine(duplex, after.pop_all())

    def _prepare(
        self, name: str, user: EngineUser, safe: bool
    ) -> tuple[EngineHome, list[str], dict[str, str], Confinement]:
        home, usual = self._engines.home(name, user), self._processes.confinement
        backend = None if usual.access.profile == "unconfined" else usual.name
        if fix := finding_of(home, usual.path, backend).fix:
            raise WorkyardError(f"{home.entry.title} cannot run. {fix}", tip="See `workyard engines`.")
        program = program_of(home.entry, usual.path)
        assert program
        needed = [*_installed(program), *map(os.path.expanduser, home.entry.reads)]
        found = Survey(usual.boundary, usual.path)
        found.fill(Zone(path, "read", "system") for path in self._short_of_home(needed))
        found.add([Zone(str(home.folder), "write", "scratch")])
        network = "any" if usual.access.network == "any" else "listed"
        access = usual.access.model_copy(
            update={"network": network, "hosts": (*usual.access.hosts, *home.entry.hosts)}
        )
        confinement = replace(usual, boundary=found.boundary, access=access)
        root = usual.boundary.root
        command = [program, *(home.spelled_out(word, root) for word in home.entry.command[1:])]
        variables = {"PWD": root} | _past_the_proxy(home.entry, confinement) | home.furnish(root, safe=safe)
        return home, command, variables, confinement

    def _short_of_home(self, paths: list[str]) -> list[str]:
        real = map(os.path.realpath, filter(os.path.isabs, paths))
        return [path for path in real if not self._site.user_home.is_relative_to(path)]


def _past_the_proxy(entry: Entry, confinement: Confinement) -> dict[str, str]:
    """Listing 127.0.0.1, as for a local model, would send an engine's calls to itself out of the sandbox."""
    usual = proxy_variables(confinement, port=0).get("no_proxy")
    if usual is None or not confinement.direct_loopback:
        return {}
    direct = ",".join([usual, *(f"127.0.0.1:{port}" for port in entry.listens)])
    return {"no_proxy": direct, "NO_PROXY": direct}


def _installed(program: str) -> Iterator[str]:
    """What a program needs of its own: its folder or, from npm, all the packages that came with it."""
    real = Path(os.path.realpath(program))
    packages = [folder for folder in real.parents if folder.name == "node_modules"]
    yield from map(str, (os.path.dirname(program), real, packages[-1] if packages else real.parent))
