"""On SQLite, carries deliveries through DBOS, which makes them again after a restart."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from dbos import DBOS, DBOSConfig
from sqlalchemy import URL
from sqlalchemy.exc import OperationalError

from workyard.queue.deliveries import Advance, Deliveries
from workyard.store.database import BUSY_SECONDS
from workyard.store.sqlite import is_disk_full

VERSION = "1"
"""DBOS strands the pending work of any other version, so this and the workflow's shape never change."""


@asynccontextmanager
async def through_dbos(deliveries: Deliveries, database: Path) -> AsyncIterator[None]:
    advance: Advance = deliveries.carrier
    carried: dict[str, asyncio.Future[asyncio.Task[None]]] = {}
    unfinished: set[asyncio.Task[None]] = set()

    @DBOS.step(name="advance")
    async def step(conversation: str) -> None:
        if (waiting := carried.pop(conversation, None)) is None:  # recovered, with nobody waiting for it
            deliveries.deliver(conversation)
        elif not waiting.cancelled():
            waiting.set_result(task := asyncio.ensure_future(advance(conversation)))
            await asyncio.wait([task])

    @DBOS.workflow(name="deliver")
    async def workflow(conversation: str) -> None:
        await step(conversation)

    async def record(conversation: str) -> None:
        with _unless_disk_full():
            await (await DBOS.start_workflow_async(workflow, conversation)).get_result()

    async def carry(conversation: str) -> None:
        """It waits on the task itself, so that a failure keeps its type and a cancellation reaches it."""
        carried[conversation] = started = asyncio.get_running_loop().create_future()

        def go_on_unrecorded(_: object) -> None:
            """If DBOS failed before its step. A restart finds the work in the log anyway."""
            if not started.done():
                del carried[conversation]
                started.set_result(asyncio.ensure_future(advance(conversation)))

        unfinished.add(recording := asyncio.create_task(record(conversation)))
        recording.add_done_callback(unfinished.remove)
        recording.add_done_callback(go_on_unrecorded)
        await (await started)

    config: DBOSConfig = {
        "name": "workyard",
        "system_database_url": URL.create("sqlite", database=str(database)).render_as_string(),
        "db_engine_kwargs": {"connect_args": {"timeout": BUSY_SECONDS}},
        "application_version": VERSION,
        "log_level": "ERROR",
    }
    DBOS(config=config)
    DBOS.logger.addFilter(_is_news)
    DBOS.launch()
    deliveries.carrier = carry
    try:
        yield
    finally:
        deliveries.carrier = advance
        await deliveries.cancel()
        if unfinished:  # DBOS's own wait for them would take a second, even with none
            await asyncio.wait(unfinished, timeout=2)
        await shut_down()


async def shut_down() -> None:
    """Each of DBOS's calls makes its pool the loop's default, and other tasks still need one."""
    # It may just have recovered a workflow, which now fails. The next start finds that work in the log.
    DBOS.logger.setLevel(logging.CRITICAL)
    loop, pool = asyncio.get_running_loop(), ThreadPoolExecutor()
    loop.set_default_executor(pool)
    await asyncio.to_thread(DBOS.destroy, destroy_registry=True)
    loop.set_default_executor(pool)


async def forget_finished() -> None:
    """DBOS prunes nothing by itself."""
    finished = await DBOS.list_workflows_async(
        status=["SUCCESS", "ERROR"], load_input=False, load_output=False, limit=900
    )
    if finished:
        with _unless_disk_full():
            await DBOS.delete_workflows_async([workflow.workflow_id for workflow in finished])


@contextmanager
def _unless_disk_full() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if not is_disk_full(error):
            raise


def _is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and is_disk_full(record.exc_info[1]))
