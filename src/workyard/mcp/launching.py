"""Starting a server's command: the operator's on this machine, and a project package's in a sandbox."""

import asyncio
import io
import os
import tarfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path

from workyard.computer.duplex import on_host
from workyard.computer.environment import host_environment
from workyard.computer.folders import remove_folder
from workyard.computer.local import open_computer
from workyard.computer.protocol import Admission, Computer, Duplex
from workyard.errors import WorkyardError
from workyard.instance.machine import isolates_members
from workyard.mcp.records import Server
from workyard.mcp.spec import McpServerSpec
from workyard.operations import Services
from workyard.policy.hosts import is_built_in
from workyard.store.schema import new_id
from workyard.values.terms import Access

_UNPACK = (
    'mkdir "$1" && tar -xf "$1.tar" -C "$1" && rm "$1.tar" && cd "$1" && cd "$2" && shift 2 && exec "$@"'
)


def shelf_of(services: Services) -> Path:
    """Where packages are unpacked, since a command cannot start in a database."""
    return services.settings.home / "work" / "packages"


@asynccontextmanager
async def launched(
    services: Services, server: Server, spec: McpServerSpec, computer: Computer | None
) -> AsyncIterator[Duplex]:
    assert spec.command
    argv = [spec.command, *spec.args]
    async with AsyncExitStack() as stack:
        if server.place == "host":
            yield await stack.enter_async_context(_on_host(services, server, spec, argv))
            return
        assert server.declaration, "only a package's command runs in a sandbox"
        computer = computer or await stack.enter_async_context(_empty_computer(services))
        if not isolates_members(computer.enforcement.backend):
            raise WorkyardError(
                "A project package's command runs only under bubblewrap, which does not work here. "
                "The operator can install the package instead."
            )
        copy = f"{computer.boundary.scratch}/{new_id('package')}"
        archive = await asyncio.to_thread(_packed, shelf_of(services) / server.declaration.folder)
        await computer.files.store(f"{copy}.tar", archive, overwrite=False)
        variables = spec.env | {"WORKYARD_WORKSPACE": computer.boundary.root}
        duplex = await computer.processes.converse(
            ["bash", "-c", _UNPACK, "bash", copy, spec.cwd or ".", *argv], variables
        )
        stack.push_async_callback(duplex.close)
        yield duplex


def _on_host(
    services: Services, server: Server, spec: McpServerSpec, argv: list[str]
) -> AbstractAsyncContextManager[Duplex]:
    variables = host_environment(services.environ, server.search_path)
    start = shelf_of(services) / server.declaration.folder if server.declaration else variables["HOME"]
    folder = os.path.join(start, os.path.expanduser(spec.cwd or ""))
    return on_host([os.path.expanduser(argv[0]), *argv[1:]], folder, variables | spec.env)


@asynccontextmanager
async def _empty_computer(services: Services) -> AsyncIterator[Computer]:
    """For reading its lists, resources and prompts. It reaches the package registries and nothing else."""

    async def admit(host: str, port: int) -> Admission:
        listed = is_built_in(host, port)
        return Admission(listed, f"{host} can be reached only from a conversation.", private=listed)

    settings, folder = services.settings, services.settings.home / "work" / "mcp" / new_id("m")
    async with AsyncExitStack() as stack:
        stack.push_async_callback(asyncio.to_thread, remove_folder, folder)
        (folder / "empty").mkdir(parents=True)
        computer = await open_computer(
            str(folder / "empty"),
            Access(git="local"),
            home=settings.home,
            folder=folder / "own",
            environ=services.environ,
            admit=admit,
            backend=settings.sandbox,
        )
        stack.push_async_callback(computer.close)
        yield computer


def _packed(folder: Path) -> bytes:
    """No sandbox sees where packages are kept, so it gets a copy."""
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for path in folder.iterdir():
            tar.add(path, path.name)
    return archive.getvalue()
