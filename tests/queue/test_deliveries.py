import asyncio
from contextlib import closing
from uuid import uuid4

from dbos import DBOS

from tests.support.postgres import on_both
from tests.support.scripted import call
from tests.support.yard import eventually, is_running
from workyard.agents.roster import list_agents
from workyard.app import open_app
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.errors import WorkyardError
from workyard.projects.directory import list_projects
from workyard.queue.deliveries import Deliveries
from workyard.queue.durable import forget_finished, through_dbos
from workyard.settings import load_settings
from workyard.store.database import Database


async def test_a_delivery_that_is_cancelled_before_it_begins_can_be_made_again():
    advanced = asyncio.Queue()
    deliveries = Deliveries(advanced.put, on_rest=bool)
    deliveries.deliver("c")
    await deliveries.cancel()
    assert not deliveries.is_in_hand("c")
    deliveries.deliver("c")
    await deliveries.finished("c")
    assert advanced.qsize() == 1


async def test_calls_that_come_during_an_advance_are_merged_into_one_more():
    advanced, begun, go_on = [], asyncio.Event(), asyncio.Event()

    async def advance(conversation):
        advanced.append(conversation)
        begun.set()
        await go_on.wait()

    deliveries = Deliveries(advance, on_rest=lambda _: advanced.append("rest"))
    deliveries.deliver("c")
    await begun.wait()
    for _ in range(3):
        deliveries.deliver("c")
    go_on.set()
    await deliveries.finished("c")
    assert (advanced, deliveries.is_delivering("c")) == (["c", "c", "rest"], False)


async def test_dbos_carries_a_delivery_with_its_failure_and_is_pruned_afterwards(tmp_path):
    async def advance(conversation):
        raise WorkyardError(f"{conversation} has no folder.")

    deliveries = Deliveries(advance, on_rest=lambda _: None)
    with closing(Database(tmp_path / "a b?.db")) as database:
        async with through_dbos(deliveries, database.path):
            deliveries.deliver("c")
            await deliveries.finished("c")
            (workflow,) = await DBOS.list_workflows_async()
            await DBOS.get_result_async(workflow.workflow_id)
            await forget_finished()
            assert await DBOS.list_workflows_async() == []
        tables = await database.read(
            lambda db: db.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
        )
    assert deliveries.problems == {"c": "c has no folder."}
    assert {"events", "workflow_status"} <= set(tables)


@on_both
async def test_a_sandbox_outlasts_its_turn_and_ends_once_it_has_been_idle(yard, monkeypatch):
    marker = f"600.{uuid4().int}"
    yard.model.then(call("shell", command=f"sleep {marker}", background=True))
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        runtime.serving = True
        (agent,) = await list_agents(runtime, operator, (await list_projects(runtime, operator))[0].id)
        started = await start_conversation(runtime, operator, agent.id, NewConversation(text="Go"))
        await runtime.deliveries.finished(started.id)
        eventually(lambda: is_running(marker))
        await runtime.dismiss_idle()
        assert is_running(marker)

        monkeypatch.setattr("workyard.conversations.runtime.IDLE_SECONDS", 0)
        await runtime.dismiss_idle()
        assert not is_running(marker)
