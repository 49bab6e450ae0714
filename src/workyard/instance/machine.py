"""What this machine's sandbox is, and what follows from that for members."""

from workyard.computer.sandbox import backends
from workyard.computer.toolchains import trusted_path
from workyard.operations import Caller, Services
from workyard.settings import load_settings
from workyard.words import Backend


async def backend_for(services: Services, caller: Caller) -> Backend:
    """What would confine the commands of a conversation that the caller started now."""
    environ = caller.environ or services.environ
    path = trusted_path(environ, open_folders=())
    return (await backends.choose(load_settings(environ).sandbox, path)).name


def isolates_members(backend: str | None) -> bool:
    """Only bubblewrap hides the host's sockets and other people's servers as well as their files."""
    return backend == "bubblewrap"


async def has_shell(services: Services, caller: Caller) -> bool:
    return caller.operator or isolates_members(await backend_for(services, caller))
