"""The loops that keep a process in touch, each at the moment when something goes wrong."""

import asyncio
from contextlib import AsyncExitStack, closing
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from tests.support.postgres import on_postgres
from tests.support.works import soon, works  # noqa: F401
from workyard.agents.roster import list_agents
from workyard.cluster import sharing
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.errors import DatabaseAway
from workyard.queue.hands import Hands
from workyard.queue.tables import homes
from workyard.runs.control import RunQueueChange, update_run_queue
from workyard.runs.tables import runs
from workyard.store.bus import Bus
from workyard.store.database import Database
from workyard.store.leases import Leases
from workyard.store.log import open_log
from workyard.store.notifying import notifying


class NoQueue:
    """DBOS's part, which the tests of whole processes have."""

    def __init__(self, *_, **__):
        self.close = lambda: None

    async def taken(self, *_):
        return {}

    fit = drop = taken


@pytest.fixture
async def member(works, monkeypatch):  # noqa: F811
    monkeypatch.setattr(sharing, "SharedQueue", NoQueue)
    await (joined := sharing._Member(works.runtime, "server", takes_runs=True)).membership.join()
    return joined


@on_postgres
async def test_nothing_stays_in_the_hands_of_a_process_that_cannot_have_it(works, member):  # noqa: F811
    runtime, other = works.runtime, Bus()
    theirs = Hands(other, {})
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(notifying(other, runtime.database.url))
        heard = asyncio.Event()
        runtime.bus.on("deliver", lambda *_: heard.set())
        theirs.hand_over("offered too early", runtime.bus.process)
        await heard.wait()
        runtime.deliveries.hands.hand_over("offered to the dead", "process_buried_by_another")

        await stack.enter_async_context(member.at_work())
        await theirs.until_free("offered too early")
        await runtime.deliveries.finished("offered to the dead")

        # A delivery that the database failed is made again, though nobody asks.
        place, failures = member._placer.place, [DatabaseAway("Away.")]

        def fail_once(db, root):
            if failures:
                raise failures.pop()
            return place(db, root)

        member._placer.place = fail_once
        [agent] = await works(list_agents, works.project)
        chat = (await works(start_conversation, agent.id, NewConversation(text="Do it"))).id

        async def ended():
            return (await runtime.log.read(chat))[-1].type == "turn_ended"

        await soon(ended)


@on_postgres
async def test_a_run_that_is_being_taken_keeps_its_home_through_a_heartbeat(works, member):  # noqa: F811
    runtime, go_on = works.runtime, asyncio.Event()
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    run = (await works.assign()).id

    def give_a_slot(db):
        open_log(db, run)
        db.execute(update(runs).values(phase="live"))

    await runtime.database.write(give_a_slot)
    runtime.deliveries.carrier = lambda _: go_on.wait()
    taking = asyncio.create_task(member._take(run))
    await asyncio.sleep(0)  # its write is then first in line, and it is not yet in hand
    await member._beat()
    assert await runtime.database.read(lambda db: db.scalar(select(homes.c.conversation))) == run
    go_on.set()
    await taking


async def test_a_lease_is_renewed_again_after_the_database_was_away(tmp_path, monkeypatch):
    monkeypatch.setattr("workyard.store.leases.RENEW_EVERY", timedelta(0))
    writes, again = [], asyncio.Event()
    loop = asyncio.get_running_loop()

    def away_once(db):
        writes.append(db)
        if len(writes) == 1:
            raise DatabaseAway("Away.")
        loop.call_soon_threadsafe(again.set)

    with closing(Database(tmp_path / "workyard.db")) as database:
        await database.write(lambda db: open_log(db, "c"))
        with closing(Leases(database, tmp_path / "processes")) as leases:
            async with leases.holding("c"):
                database.fence = away_once
                await asyncio.wait_for(again.wait(), 60)
