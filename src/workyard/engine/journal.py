"""One conversation's log as this process follows it and, while it holds the lease, writes it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from workyard.engine.state import State
from workyard.errors import Conflict, LeaseLost, NotFound
from workyard.events import ConversationStarted, Event
from workyard.store.leases import PULSE_EVERY, RENEW_EVERY, Lease, Leases
from workyard.store.log import Also, Log

POLL_SECONDS = 0.5
"""How soon a Stop, a message or an answer from another process is noticed."""


class Journal:
    def __init__(self, log: Log, leases: Leases, events: Sequence[Event]) -> None:
        start = events[0]
        assert isinstance(start, ConversationStarted)
        self.id = start.conversation
        self.state = State(start)
        self.listeners: list[Callable[[Event], None]] = []
        self._log = log
        self._leases = leases
        self._lease: Lease | None = None
        self._failure: Exception | None = None
        self._changed = asyncio.Event()
        self._apply(events)

    @classmethod
    async def open(cls, log: Log, leases: Leases, conversation: str) -> "Journal":
        if events := await log.read(conversation):
            return cls(log, leases, events)
        raise NotFound(f"There is no conversation {conversation}.")

    @property
    def is_leased(self) -> bool:
        return self._lease is not None

    @asynccontextmanager
    async def leased(self, *, wait: bool = True) -> AsyncIterator[Lease]:
        """Hold the lease. While another process has it, follow what that process writes."""
        while (lease := await self._leases.acquire(self.id)) is None:
            if not wait:
                raise Conflict(
                    "The conversation is at work. Wait, or stop it.",
                    tip=f"Use `workyard conversations stop {self.id}`.",
                )
            await self.catch_up()
            await asyncio.sleep(POLL_SECONDS)
        self._lease, self._failure = lease, None
        keeper = asyncio.create_task(self._keep(lease))
        let_go = self._leases.abandon
        try:
            await self.catch_up()
            yield lease
            let_go = self._leases.release
        finally:
            keeper.cancel()
            self._lease = None
            await let_go(lease)

    async def append(self, *drafts: Event, also: Also | None = None, elsewhere: Sequence[Event] = ()) -> None:
        if self._lease is None:
            raise LeaseLost(f"This process does not hold conversation {self.id}.")
        self._leases.pulse()
        lease, began = self._lease, time.monotonic()
        stored = await self._log.append(self.id, *drafts, epoch=lease.epoch, also=also, elsewhere=elsewhere)
        if time.monotonic() - began > RENEW_EVERY.total_seconds():  # it may have frozen, and must not act now
            await self._leases.renew(lease)
        if not self.take(stored):
            await self.catch_up()

    def take(self, stored: Sequence[Event]) -> bool:
        """Apply events that were just appended, unless others must be read first."""
        if follows := stored[0].seq <= self.state.last.seq + 1:
            self._apply(stored)
        return follows

    async def catch_up(self) -> None:
        self._apply(await self._log.read(self.id, after=self.state.last.seq))

    async def until(self, ready: Callable[[], object]) -> None:
        """Wait for something to hold. It is checked after each event and each pulse."""
        while not ready():
            if self._failure:
                raise self._failure
            await self._changed.wait()

    def _apply(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.seq > self.state.last.seq:
                self.state.apply(event)
                for listener in self.listeners:
                    listener(event)
        self._changed.set()
        self._changed = asyncio.Event()

    async def _keep(self, lease: Lease) -> None:
        renewed = time.monotonic()
        try:
            while True:
                self._leases.pulse()
                await asyncio.sleep(PULSE_EVERY.total_seconds())
                if time.monotonic() - renewed > RENEW_EVERY.total_seconds():
                    await self._leases.renew(lease)
                    renewed = time.monotonic()
                if await self._log.length(self.id, every=POLL_SECONDS) > self.state.last.seq:
                    await self.catch_up()
                self._apply([])
        except Exception as error:
            self._failure = error
            self._apply([])
