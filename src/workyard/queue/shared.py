"""The DBOS queues through which processes on PostgreSQL share runs. Each data folder has one."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from typing import Any

from dbos import DBOS, SetEnqueueOptions, error
from psycopg import Connection
from sqlalchemy import create_engine, event

from workyard.queue.durable import VERSION, shut_down
from workyard.store.postgres import FROZEN_SECONDS, connection_options

SETTLE_SECONDS = 0.05
"""From the end of a step until DBOS has stored that, and counts its place as free."""
LAST_STEPS_SECONDS = 3

Take = Callable[[str], Coroutine[Any, Any, None]]


class SharedQueue:
    """One that listens takes from its own computer's queue, and holds a place there until `take` returns."""

    def __init__(self, computer: str, take: Take, *, listens: bool) -> None:
        self._computer = computer
        self._listens = listens
        self._places = 0
        self._open = True
        self._looks: set[asyncio.Task[None]] = set()

        @DBOS.step(name="advance")
        async def step(run: str) -> None:
            if not self._open:
                return
            await asyncio.create_task(take(run), context=Context())
            self.look_soon(SETTLE_SECONDS)

        @DBOS.workflow(name="take")
        async def workflow(run: str) -> None:
            await step(run)

        self._workflow = workflow

    async def put(self, run: str, computer: str) -> None:
        """It is there once, however often it is put there."""
        with SetEnqueueOptions(deduplication_id=run, duplication_policy="return-existing"):
            await DBOS.enqueue_workflow_async(computer, self._workflow, run)

    async def fit(self, places: int) -> None:
        """How many each process takes at once."""
        if self._listens and places != self._places:
            await DBOS.register_queue_async(
                self._computer, worker_concurrency=places, on_conflict="always_update"
            )
            self._places = places

    def look_soon(self, seconds: float = 0, places: int | None = None) -> None:
        """DBOS itself looks only once a second."""

        async def look() -> None:
            await asyncio.sleep(seconds)
            if places:
                await self.fit(places)
            DBOS.wake_queue(self._computer)

        if self._listens and self._open:
            self._looks.add(task := asyncio.create_task(look(), context=Context()))
            task.add_done_callback(self._looks.discard)

    async def taken(self) -> dict[str, str | None]:
        """Each unfinished workflow, with the process that took it."""
        pending = await DBOS.list_workflows_async(status="PENDING", load_input=False, load_output=False)
        return {workflow.workflow_id: workflow.executor_id for workflow in pending}

    async def drop(self, workflows: list[str]) -> None:
        """So that their runs can be put here again.

        Were they recovered instead, a frozen process would wake to wait for each, and have no place free.
        """
        if workflows:
            await DBOS.delete_workflows_async(workflows)

    def close(self) -> None:
        """What it is still handed is dropped, and the next sweep puts that back."""
        self._open = False
        for look in self._looks:
            look.cancel()

    @asynccontextmanager
    async def connected(self, url: str, process: str) -> AsyncIterator[None]:
        options = connection_options(url) | {"application_name": process}
        engine = create_engine(
            "postgresql+psycopg://", connect_args=options, pool_size=3, max_overflow=5, pool_pre_ping=True
        )
        event.listen(engine, "connect", _end_if_frozen)
        DBOS(
            config={
                "name": "workyard",
                "system_database_engine": engine,
                "use_listen_notify": False,  # DBOS has it only for messages to workflows
                "executor_id": process,
                "application_version": VERSION,
                "log_level": "ERROR",
            }
        )
        DBOS.logger.addFilter(_is_news)
        DBOS.listen_queues([self._computer] if self._listens else [])
        DBOS.launch()
        try:
            yield
        finally:
            self.close()
            with suppress(TimeoutError):  # DBOS's own wait for them would take a second, even with none
                async with asyncio.timeout(LAST_STEPS_SECONDS):
                    while process in (await self.taken()).values():  # noqa: ASYNC110  (it has no event)
                        await asyncio.sleep(SETTLE_SECONDS)
                    await asyncio.sleep(SETTLE_SECONDS)
            await shut_down()
            engine.dispose()


def _end_if_frozen(connection: Connection[Any], _: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = {FROZEN_SECONDS * 1000:.0f}".encode())
    connection.commit()


def _is_news(record: logging.LogRecord) -> bool:
    """A process that wakes is bound to find its workflows dropped."""
    return not (record.exc_info and isinstance(record.exc_info[1], error.DBOSNonExistentWorkflowError))
