import asyncio
import logging
from logging.handlers import BufferingHandler
from types import SimpleNamespace

from dbos import DBOS

from workyard.queue.durable import through_dbos


async def nothing(*_):
    pass


async def test_a_workflow_that_dbos_begins_as_the_server_stops_fails_quietly(tmp_path, monkeypatch):
    monkeypatch.setattr(DBOS.logger, "handlers", [logged := BufferingHandler(100)])
    stopped, begun = asyncio.Event(), asyncio.Future()

    @DBOS.workflow(name="late")
    async def late():
        begun.set_result(asyncio.current_task())
        await stopped.wait()
        await DBOS.run_step_async(None, nothing)

    async with through_dbos(SimpleNamespace(carrier=nothing, cancel=nothing), tmp_path / "queue.db"):
        assert DBOS.logger.isEnabledFor(logging.ERROR)
        await DBOS.start_workflow_async(late)
        task = await begun
    stopped.set()
    await asyncio.wait([task])
    assert (task.exception() is not None, logged.buffer) == (True, [])
