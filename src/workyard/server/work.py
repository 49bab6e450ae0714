"""Runs a worker: a process that takes runs, and serves nobody."""

import asyncio
import signal
from collections.abc import Callable, Mapping

from workyard.app import open_app
from workyard.cluster.folders import enrol_worker
from workyard.cluster.sharing import sharing_work
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.runs.queueing.dispatch import keep_dispatching
from workyard.server.chores import doing
from workyard.settings import Settings


async def work(
    settings: Settings, environ: Mapping[str, str], name: str | None, on_ready: Callable[[Runtime], None]
) -> None:
    """It returns at SIGINT or SIGTERM. Runs in progress are cut off, and another process recovers them."""
    if settings.database_url is None:
        raise InvalidInput("A worker needs PostgreSQL. Set WORKYARD_DATABASE_URL as it is for the server.")
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with open_app(settings, environ, identify=lambda db: enrol_worker(db, settings, name)) as (
        runtime,
        _,
    ):
        runtime.serving = runtime.attended = True
        async with sharing_work(runtime, "worker", takes_runs=True), doing(runtime, keep_dispatching):
            on_ready(runtime)
            runtime.database.waits_for_room = True
            await stopping.wait()
            runtime.database.waits_for_room = False
