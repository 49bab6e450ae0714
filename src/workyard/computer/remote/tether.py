"""The end that uses a machine. It grants the lease, and keeps it from one channel to the next."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from types import SimpleNamespace

from workyard.computer.machine import Machine
from workyard.computer.remote.channel import Channel
from workyard.computer.remote.exports import FIRST
from workyard.computer.remote.greeting import Hello, Listener, OtherProtocol, Welcome, greet, hear
from workyard.computer.remote.line import LEASE_SECONDS
from workyard.computer.remote.peer import Peer
from workyard.computer.remote.report import ComputerReport
from workyard.racing import first_of


async def _unheard(report: ComputerReport) -> None:
    pass


@dataclass(frozen=True)
class _Lease:
    id: str
    peer: Peer
    machine: Machine


class Tether:
    def __init__(
        self,
        name: str,
        reported: Callable[[ComputerReport], Awaitable[None]] = _unheard,
        seconds: float = LEASE_SECONDS,
    ) -> None:
        self.name = name
        """The computer's, for errors."""
        self._reported, self._seconds = reported, seconds
        self._lease: _Lease | None = None
        self._turn = asyncio.Lock()
        self._displaced = asyncio.Event()

    @property
    def machine(self) -> Machine | None:
        """While a lease lasts, with a channel or without. Each has its own, which ends with it."""
        return self._lease.machine if self._lease and self._lease.peer.line.alive else None

    async def attach(
        self, channel: Channel, attached: Callable[[Machine], AbstractContextManager[object]]
    ) -> None:
        """Until the channel breaks, the lease ends or another channel is attached. So long is `attached`."""
        with suppress(ConnectionError, TimeoutError):
            try:
                hello = await hear(channel, Hello)
            except OtherProtocol:
                await greet(channel, None)
                raise
            self._displaced.set()
            displaced = self._displaced = asyncio.Event()
            async with self._turn:
                await first_of(self._carry(channel, hello, attached), displaced.wait())

    def end(self) -> None:
        """Every call fails at once, and the machine ends whatever was started on it."""
        if self._lease:
            self._lease.peer.line.end()

    async def _carry(
        self, channel: Channel, hello: Hello, attached: Callable[[Machine], AbstractContextManager[object]]
    ) -> None:
        if not (self._lease and self.machine and hello.lease == self._lease.id):
            self.end()
            peer = Peer(self.name, self._seconds)
            peer.outgoing(Listener, SimpleNamespace(report=self._reported))
            self._lease = _Lease(secrets.token_hex(16), peer, peer.incoming(Machine, (FIRST, hello.machine)))
        await greet(channel, Welcome(self._lease.id, self._seconds))
        with attached(self._lease.machine):
            await self._lease.peer.line.carry(channel)
