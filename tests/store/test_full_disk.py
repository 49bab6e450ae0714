import asyncio
from contextlib import closing

import pytest

from tests.support import postgres
from tests.support.works import soon
from workyard.errors import DiskFull
from workyard.store.database import Database, in_request
from workyard.store.postgres import Postgres


async def test_a_servers_writes_wait_for_room_in_order_and_a_requests_are_refused(tmp_path, caplog):
    pages = 1  # SQLite takes it as the size that the file has now

    def add(name, size):
        def work(db):
            db.exec_driver_sql(f"PRAGMA max_page_count = {pages}")
            db.exec_driver_sql("INSERT INTO things VALUES (?, zeroblob(?))", (name, size))

        return asyncio.create_task(database.write(work))

    async def warned():
        return "is full" in caplog.text

    with closing(Database(tmp_path / "workyard.db")) as database:
        await database.write(lambda db: db.exec_driver_sql("CREATE TABLE things (name, content)"))
        with pytest.raises(DiskFull):
            await add("with no server", 10**6)

        database.waits_for_room = True
        waiting = [add("large", 10**6)]
        await soon(warned)
        waiting.append(add("small", 1))
        in_request.set(True)
        with pytest.raises(DiskFull):
            await add("asked for", 10**6)
        assert not any(write.done() for write in waiting)

        pages = 10**6
        await asyncio.gather(*waiting)
        names = await database.read(lambda db: db.exec_driver_sql("SELECT name FROM things").scalars().all())
    assert names == ["large", "small"]
    assert caplog.text.count("is full") == 1


def test_postgres_says_that_its_disk_is_full_in_the_same_way():
    no_room = "DO $$ BEGIN RAISE disk_full; END $$"
    with closing(Postgres(postgres.fresh())) as store, pytest.raises(DiskFull, match="database's disk"):
        store.write(lambda db: db.exec_driver_sql(no_room))
