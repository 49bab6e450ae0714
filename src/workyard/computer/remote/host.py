"""The end that serves a machine, be that this one or a proxy. What is started there ends with the lease."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from workyard.computer.machine import Machine
from workyard.computer.remote.channel import Channel
from workyard.computer.remote.exports import FIRST, described
from workyard.computer.remote.greeting import Hello, Listener, Welcome, greet, hear
from workyard.computer.remote.peer import Peer
from workyard.computer.remote.report import ComputerReport
from workyard.computer.remote.shapes import protocol_shape


@dataclass(frozen=True)
class _Lease:
    id: str
    peer: Peer
    listener: Listener


class Host:
    def __init__(self, machine: Machine, report: ComputerReport | None = None) -> None:
        self._machine, self._report = machine, report
        self._lease: _Lease | None = None

    async def attach(self, channel: Channel, attached: Callable[[bool], object] = bool) -> None:
        """One channel at a time, until it breaks or the lease ends. `attached` hears if the lease is new."""
        with suppress(ConnectionError, TimeoutError):
            held = self._lease if self._lease and self._lease.peer.line.alive else None
            await greet(
                channel, Hello(held.id if held else None, described(self._machine, protocol_shape(Machine)))
            )
            welcome = await hear(channel, Welcome)
            lease = held if held and held.id == welcome.lease else await self._begin(welcome)
            attached(lease is not held)
            if self._report:
                lease.listener.report(self._report)
            await lease.peer.line.carry(channel)

    def tell(self, report: ComputerReport) -> None:
        self._report = report
        if self._lease:
            self._lease.listener.report(report)

    async def close(self) -> None:
        """End the lease, and return once all that was started under it has ended."""
        if self._lease:
            await self._lease.peer.close()

    async def _begin(self, welcome: Welcome) -> _Lease:
        await self.close()
        peer = Peer("at the other end", welcome.seconds)
        peer.outgoing(Machine, self._machine)
        self._lease = _Lease(welcome.lease, peer, peer.incoming(Listener, (FIRST, {})))
        return self._lease
