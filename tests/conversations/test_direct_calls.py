import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.scripted import say
from tests.support.works import soon
from workyard.agents.roster import list_agents
from workyard.conversations import cleaning, direct
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.deleting import delete_conversation
from workyard.conversations.listing import get_conversation, list_conversations, list_events
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import ConversationChange, update_conversation
from workyard.display.delegates import request_block
from workyard.errors import InvalidInput, NotFound, TooOften
from workyard.history.browsing import list_history
from workyard.policy.effects import Arranges, Stays
from workyard.store.schema import now
from workyard.tools.tool import Action, Arguments, Package, Result, tool
from workyard.values.subjects import ActSubject


class App:
    """A chat that shows the app of the package `clock`."""

    def __init__(self, works):
        self.works, self.done = works, []
        tools = (
            self._tool("tick", Stays(), "app"),
            self._tool("wind", Arranges("winds the clock"), "app"),
            self._tool("tell", Stays(), "model"),
        )
        works.runtime.packages += [
            Package("clock", tools, trust="installed"),
            Package("other", (self._tool("theirs", Stays(), "app"),), trust="installed"),
        ]

    def _tool(self, name, effect, caller):
        async def act():
            self.done.append(name)
            return Result(f"{name} {len(self.done)}")

        async def plan(given, scene):
            return Action(effect, ActSubject(title=name), act)

        return replace(tool(name, Arguments, name)(plan), callers=(caller,))

    async def call(self, name, by=None):
        runtime, by = self.works.runtime, by or self.works.operator
        return await direct.call_for_app(runtime, by, self.chat, "clock", name, {})

    async def asking(self):
        waiting = asyncio.create_task(self.call("wind"))
        [decision] = await soon(lambda: self.works(list_decisions))
        return waiting, decision

    async def change(self, **options):
        await self.works(update_conversation, self.chat, ConversationChange(options=Options(**options)))


@pytest.fixture
async def app(works):
    app = App(works)
    works.model.then(say("Here it is."))
    [agent] = await works(list_agents, works.project)
    app.chat = (await works(start_conversation, agent.id, NewConversation(text="Show the clock"))).id
    await works.runtime.deliveries.finished(app.chat)
    return app


async def test_calls_are_logged_aside_and_reach_no_model_and_no_list(works, app):
    before = (await works(get_conversation, app.chat)).seq
    first, second = await app.call("tick"), await app.call("tick")
    assert (first.text, second.text) == ("tick 1", "tick 2")
    assert first.conversation == second.conversation != app.chat
    logged = [event.type for event in (await works(list_events, first.conversation)).events]
    assert logged[-4:] == ["call_requested", "tool_started", "tool_finished", "turn_ended"]
    assert (await works(get_conversation, app.chat)).seq == before
    assert len(works.model.requests) == 1
    assert [chat.id for chat in (await works(list_conversations, works.project)).conversations] == [app.chat]
    assert [entry.id for entry in (await works(list_history, works.project)).entries] == [app.chat]

    await works(delete_conversation, app.chat)
    with pytest.raises(NotFound):
        await works(get_conversation, first.conversation)


async def test_an_apps_calls_are_forgotten_after_a_week(works, app, monkeypatch):
    side = (await app.call("tick")).conversation
    await cleaning.clean(works.runtime)
    assert (await works(get_conversation, side)).turns == 1
    monkeypatch.setattr(cleaning, "now", lambda: now() + timedelta(days=8))
    await cleaning.clean(works.runtime)
    with pytest.raises(NotFound):
        await works(get_conversation, side)
    assert (await app.call("tick")).outcome == "ok"


async def test_an_app_reaches_only_its_own_packages_tools_for_apps_while_that_is_on(works, app):
    for name in ("tell", "theirs", "fs_read"):
        assert (await app.call(name)).outcome == "refused"
    with pytest.raises(NotFound):
        await app.call("tick", by=await works.person("member"))
    await app.change(packages={"clock": False})
    assert (await app.call("tick")).outcome == "refused"
    assert app.done == []


async def test_a_call_that_waits_holds_up_no_other_and_follows_the_chats_guard(works, app):
    waiting, decision = await app.asking()
    assert "The app of “clock” asks for this, not the agent." in request_block(decision).plain
    assert (await app.call("tick")).outcome == "ok"
    await works(answer_decision, decision.id, DecisionAnswer(answer="approved"))
    assert (await waiting).text == "wind 2"

    await app.change(guard="auto")
    assert (await app.call("wind")).text == "wind 3"


async def test_a_call_whose_asker_gives_up_never_runs(works, app):
    waiting, decision = await app.asking()
    waiting.cancel()
    await asyncio.wait([waiting])
    await works.runtime.deliveries.finished(decision.conversation)
    assert await works(list_decisions) == []
    assert (await app.call("tick")).conversation == decision.conversation
    assert app.done == ["tick"]


async def test_arguments_that_the_log_could_not_hold_are_refused(works, app):
    with pytest.raises(InvalidInput, match="surrogate pair"):
        await direct.call_for_app(works.runtime, works.operator, app.chat, "clock", "tick", {"a": ["\ud800"]})


async def test_calls_at_once_are_limited_and_a_long_log_is_left_for_a_new_one(works, app, monkeypatch):
    monkeypatch.setattr(direct, "CALLS_PER_LOG", 2)
    results = await asyncio.gather(*(app.call("tick") for _ in range(5)))
    assert sorted(result.text for result in results) == [f"tick {n}" for n in range(1, 6)]
    assert len({result.conversation for result in results}) >= 3

    monkeypatch.setattr(direct, "MAX_AT_ONCE", 1)
    waiting, decision = await app.asking()
    with pytest.raises(TooOften):
        await app.call("tick")
    await works(answer_decision, decision.id, DecisionAnswer(answer="denied", text="Not now"))
    assert (await waiting).outcome == "denied"
