"""Requests that arrive together, in-process, where their order can be chosen."""

import asyncio

import pytest

from workyard.agents.roster import list_agents
from workyard.app import open_app
from workyard.conversations.deleting import DeletedConversation, delete_agent, delete_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.errors import NotFound
from workyard.projects.directory import list_projects
from workyard.settings import load_settings


@pytest.fixture
async def app(yard):
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        [project] = await list_projects(runtime, operator)
        [agent] = await list_agents(runtime, operator, project.id)
        yield runtime, operator, agent.id


async def test_of_two_deletes_at_once_one_finds_nothing(app):
    runtime, operator, agent = app
    started = await start_conversation(runtime, operator, agent, NewConversation(text="Go"))
    deletes = (delete_conversation(runtime, operator, started.id) for _ in range(2))
    assert set(map(type, await asyncio.gather(*deletes, return_exceptions=True))) == {
        DeletedConversation,
        NotFound,
    }


async def test_a_conversation_whose_agent_is_deleted_as_it_starts_leaves_nothing(app, monkeypatch):
    runtime, operator, agent = app
    create = runtime.log.create

    async def create_too_late(*arguments):
        await delete_agent(runtime, operator, agent)
        await create(*arguments)

    monkeypatch.setattr(runtime.log, "create", create_too_late)
    with pytest.raises(NotFound, match="no such agent"):
        await start_conversation(runtime, operator, agent, NewConversation(text="Go"))
    assert not list(runtime.settings.home.glob("work/*/*"))
