"""From a host's name to the addresses that a conversation may connect to."""

import asyncio
import socket

from workyard.computer.protocol import Admit
from workyard.errors import InvalidInput, WorkyardError
from workyard.policy import hosts


class Refused(WorkyardError):
    """The conversation may not connect there."""


class Unreachable(WorkyardError):
    """The conversation may connect there, but could not."""


async def resolve(host: str, port: int, admit: Admit) -> list[str]:
    """Connect to these very addresses, since a second lookup could give others.

    A lookup carries its name off the machine, so none is made until `admit` has allowed the host.
    """
    try:
        name = hosts.canonical(host)
    except InvalidInput as error:
        raise Refused(str(error)) from None
    admission = await admit(name, port)
    if not admission.allowed:
        raise Refused(admission.reason)
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
    except OSError as error:
        raise Unreachable(f"Could not look up {name}: {error.strerror}.") from None
    addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
    allowed = [address for address in addresses if admission.private or hosts.is_public(address)]
    if not allowed:
        raise Refused(
            f"{name} leads to a private address ({addresses[0]}), so it must be listed by name: "
            f"--allow-host {hosts.exact_entry(name, port)}"
        )
    return allowed
