"""The first frame from each end, which settles whether a channel carries on the last lease or begins one.

The two ends are upgraded apart. So that frame is for ever a list that begins with the sender's protocol and
its version of Workyard.
"""

import asyncio
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any, Protocol, TypeVar

from pydantic import Field

from workyard.computer.machine import Machine
from workyard.computer.remote.channel import Channel
from workyard.computer.remote.codec import checked, pack, unpack
from workyard.computer.remote.fingerprint import fingerprint
from workyard.computer.remote.line import LEASE_SECONDS, Garbled
from workyard.computer.remote.report import ComputerReport
from workyard.errors import WorkyardError

T = TypeVar("T")

VERSION = version("workyard")
REVISION = 1
"""It goes up when frames or meanings change. A change of methods or fields shows in `protocol` by itself."""
GREETING_SECONDS = 15


class OtherProtocol(WorkyardError):
    def __init__(self, theirs: str, *, of_server: bool) -> None:
        theirs = theirs if re.fullmatch(r"[\w.+!-]{1,40}", theirs) else "(unknown)"
        server, computer = (theirs, VERSION) if of_server else (VERSION, theirs)
        super().__init__(
            f"The server's Workyard {server} cannot work with the computer's Workyard {computer}"
            f"{', which is another build' * (theirs == VERSION)}. Install the same on both."
        )


class Listener(Protocol):
    def report(self, report: ComputerReport) -> None: ...


@dataclass(frozen=True)
class Hello:
    """From the host."""

    lease: str | None
    """The one that it still holds."""
    machine: dict[str, Any]
    """Its plain properties."""


@dataclass(frozen=True)
class Welcome:
    lease: str
    seconds: Annotated[float, Field(gt=0, le=10 * LEASE_SECONDS)]


@cache
def protocol() -> str:
    return f"{REVISION}.{fingerprint(Machine, Listener, Hello, Welcome)}"


async def greet(channel: Channel, greeting: object) -> None:
    await channel.send(pack([protocol(), VERSION, greeting]))


async def hear(channel: Channel, kind: type[T]) -> T:
    async with asyncio.timeout(GREETING_SECONDS):
        frame = await channel.receive()
    match unpack(frame):
        case [str(spoken), str(theirs), *_] if spoken != protocol():
            raise OtherProtocol(theirs, of_server=kind is Welcome)
        case [str(), str(), greeting]:
            heard: T = checked(kind, greeting)
            return heard
    raise Garbled("no greeting")
