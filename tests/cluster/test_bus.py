"""Messages between processes, each of which is here a bus on its own connections."""

import asyncio
from contextlib import AsyncExitStack, closing
from random import Random

import pytest

from tests.support import postgres
from workyard.errors import LeaseLost
from workyard.store.bus import Bus
from workyard.store.database import Database
from workyard.store.notifying import PIECE_CHARS, notifying
from workyard.store.relay import SharedHub


async def connected(stack, url):
    bus = Bus()
    bus.heard = asyncio.Queue()
    bus.on("note", lambda sender, payload: bus.heard.put_nowait((sender, payload)))
    await stack.enter_async_context(notifying(bus, url))
    return bus


async def test_messages_of_any_size_arrive_whole_and_in_order_where_they_were_sent():
    url, sizes = postgres.fresh(), [0, 1, 1, *range(PIECE_CHARS * 3 // 4 - 8, PIECE_CHARS * 3 // 4), 300_000]
    payloads = [Random(size).randbytes(size) for size in sizes]
    async with AsyncExitStack() as stack:
        one, two, three = [await connected(stack, url) for _ in range(3)]
        for payload in payloads:
            one.send("note", payload, to=three.process)
            two.send("note", payload, to=three.process)
        await two.flushed()
        postgres.sql(url, "NOTIFY workyard, 'hello'; NOTIFY workyard, 'process_x 1 note:not base64;'")
        one.send("unheard of")
        one.send("note", b"to all")
        heard = [await three.heard.get() for _ in range(2 * len(payloads) + 1)]
        assert [payload for sender, payload in heard if sender == one.process] == [*payloads, b"to all"]
        assert [payload for sender, payload in heard if sender == two.process] == payloads
        assert await two.heard.get() == (one.process, b"to all")
        assert one.heard.empty()


async def test_after_a_cut_a_process_doubts_what_it_knew_and_what_it_sends_is_not_lost():
    url = postgres.fresh()
    async with AsyncExitStack() as stack:
        cut, other = [await connected(stack, url) for _ in range(2)]
        cut.send("note", b"before")
        assert await other.heard.get() == (cut.process, b"before")
        with SharedHub(cut).watch(["c"]) as watcher:
            ending = (
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = %s"
            )
            postgres.sql(url, ending, cut.process)
            cut.send("note", b"after")
            assert await other.heard.get() == (cut.process, b"after")
            await watcher.wake.wait()
        assert watcher.behind == {"c"}
        assert ("sessions", None) in watcher.changed


async def test_a_fence_refuses_every_write(tmp_path):
    def fence(db):
        raise LeaseLost("Buried.")

    with closing(Database(tmp_path / "workyard.db")) as database:
        database.fence = fence
        with pytest.raises(LeaseLost):
            await database.write(lambda db: db.exec_driver_sql("INSERT INTO slots VALUES (5)"))
        assert await database.read(lambda db: db.exec_driver_sql("SELECT * FROM slots").all()) == []
