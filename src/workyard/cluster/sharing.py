"""One process's part in the work on PostgreSQL: joining, passing deliveries on, and taking over."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import select

from workyard.cluster.membership import Membership, Role
from workyard.cluster.placing import AtProcess, Homeless, InQueue, Placer
from workyard.conversations.delegation.delegate_rows import root_of
from workyard.conversations.recovery import recover
from workyard.conversations.runtime import Runtime
from workyard.errors import DatabaseAway, LeaseLost, Offline, WorkyardError
from workyard.queue.shared import SharedQueue
from workyard.queue.tables import processes
from workyard.runs.queueing.line import slots_each
from workyard.store.leases import RENEW_EVERY

YIELD_SECONDS = 0.005
"""For each conversation in hand, a process looks at the queue this much later, so the least busy is first."""

logger = logging.getLogger(__name__)


@asynccontextmanager
async def sharing_work(runtime: Runtime, role: Role, *, takes_runs: bool) -> AsyncIterator[None]:
    assert runtime.database.url
    member = _Member(runtime, role, takes_runs=takes_runs)
    await member.membership.join()  # first, or others would take what it dequeues for a dead one's
    try:
        async with member.queue.connected(runtime.database.url, runtime.bus.process), member.at_work():
            yield
    finally:
        with suppress(WorkyardError):  # its heartbeat has stopped, which says the same
            await member.membership.leave()
        runtime.deliveries.hands.void(runtime.bus.process)
        runtime.bus.send("roster")


class _Member:
    def __init__(self, runtime: Runtime, role: Role, *, takes_runs: bool) -> None:
        self.membership = Membership(runtime, role, takes_runs=takes_runs)
        self.queue = SharedQueue(runtime.computer, self._take, listens=takes_runs)
        self._runtime = runtime
        self._hands = runtime.deliveries.hands
        self._advance = runtime.deliveries.carrier
        self._placer = Placer(runtime.bus.process, runtime.computer)
        self._taking: set[str] = set()
        """Runs off the queue, whose home this becomes before they are in hand."""
        self._in_doubt = asyncio.Event()
        """Work may have been left with nobody to do it."""

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        runtime = self._runtime
        await self.queue.fit(await runtime.database.read(slots_each))
        runtime.deliveries.carrier = self._carry
        runtime.bus.on("deliver", self._on_offer)
        runtime.bus.on("queued", self._on_queued)
        runtime.bus.on("roster", lambda *_: self._in_doubt.set())
        runtime.bus.after_gap.append(self._in_doubt.set)
        self._hands.void(runtime.bus.process)  # it has heard no offer since it joined
        self._in_doubt.set()
        runtime.hub.changed("computers")
        beating = asyncio.create_task(self._keep_beating())
        try:
            yield
        finally:
            beating.cancel()
            await asyncio.wait([beating])
            self.queue.close()
            runtime.deliveries.carrier = _leave_to_the_others
            await runtime.deliveries.cancel()

    async def _carry(self, conversation: str) -> None:
        try:
            await self._route(conversation)
        except DatabaseAway:
            self._in_doubt.set()
            raise

    async def _route(self, conversation: str) -> None:
        database, root = self._runtime.database, root_of(conversation)
        here = AtProcess(self._runtime.bus.process)
        beside_its_root = root != conversation and root in self._hands.own
        place = here if beside_its_root else await database.read(lambda db: self._placer.place(db, root))
        if isinstance(place, Homeless):
            place = AtProcess(await database.write(lambda db: self._placer.settle(db, root)))
        if place == here:
            self._hands.take(conversation)
            try:
                await self._advance(conversation)
            except Offline:  # its computer may come back through another process
                await database.write(lambda db: self._placer.move_out(db, root))
                raise
        elif isinstance(place, AtProcess):
            self._hands.hand_over(conversation, place.process)
        elif isinstance(place, InQueue):
            await self.queue.put(root, place.computer)
            self._runtime.bus.send("queued", news := f"{place.computer} {place.places}".encode())
            self._on_queued(here.process, news)

    async def _take(self, run: str) -> None:
        self._taking.add(run)
        try:
            with suppress(WorkyardError):  # the next sweep puts it back
                if await self._runtime.database.write(lambda db: self._placer.take(db, run)):
                    self._runtime.deliveries.deliver(run)
                    await self._runtime.deliveries.finished(run)
        finally:
            self._taking.discard(run)

    def _on_offer(self, _: str, payload: bytes) -> None:
        self._hands.take(conversation := payload.decode())
        self._runtime.deliveries.deliver(conversation)

    def _on_queued(self, _: str, payload: bytes) -> None:
        computer, places = payload.decode().split()
        if computer == self._runtime.computer:
            self.queue.look_soon(YIELD_SECONDS * len(self._hands.own), int(places))

    async def _keep_beating(self) -> None:
        while True:
            try:
                await self._beat()
            except WorkyardError as error:
                logger.warning("%s", error)
            except Exception:
                logger.exception("A heartbeat failed, and will be tried again")
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._in_doubt.wait(), RENEW_EVERY.total_seconds())
                continue
            self._in_doubt.set()
            await asyncio.sleep(1)

    async def _beat(self) -> None:
        runtime, in_doubt = self._runtime, self._in_doubt.is_set()
        self._in_doubt.clear()
        holders = self._hands.holders()  # before the rows, since a process joins before it holds anything
        try:
            living, dead = await self.membership.beat(
                {*runtime.open_conversations(), *runtime.deliveries.in_hand(), *self._taking}
            )
        except LeaseLost:
            await self._start_afresh()
            return
        for process in dead:
            logger.warning("The process %s has died or frozen. Its work is being taken over.", process)
        if gone := dead | (holders - living):  # whoever buried one may not have lived to say so
            for process in gone:
                self._hands.void(process)
            runtime.bus.send("roster")
        if gone or in_doubt:
            await self._take_over()
        runtime.hosts.share()

    async def _take_over(self) -> None:
        runtime = self._runtime
        taken = await self.queue.taken()  # before the rows, since a process joins before it takes
        live = await runtime.database.read(lambda db: set(db.scalars(select(processes.c.id))))
        await self.queue.drop([workflow for workflow, process in taken.items() if process not in live])
        await recover(runtime)
        runtime.hub.changed("computers")
        runtime.hub.changed("runs")

    async def _start_afresh(self) -> None:
        """It stays fenced out until all that it was doing has ended."""
        logger.warning("This process was silent for too long, and was taken for dead. It starts afresh.")
        runtime = self._runtime
        await runtime.deliveries.cancel()
        for conversation in runtime.open_conversations():
            await runtime.dismiss(conversation)
        await self.membership.join()
        runtime.deliveries.problems.clear()
        self._hands.void(runtime.bus.process)
        self._in_doubt.set()


async def _leave_to_the_others(conversation: str) -> None:
    """They look for what is unfinished once this process has left."""
