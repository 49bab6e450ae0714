"""What an agent does to agents, in real chats with a scripted model."""

import pytest

from tests.support.scripted import call
from tests.support.works import soon
from workyard.agents.notes import list_notes
from workyard.agents.roster import get_agent, list_agents
from workyard.agents.studio import AgentChange, NewAgent, NewAgents, create_agents, update_agent
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.equipping.capabilities import get_capabilities
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.events import DecisionRequested, ToolFinished, TurnEnded

PROMPT = "Be brief.\nAnswer in English."


class Chat:
    def __init__(self, works, conversation):
        self.works, self.id = works, conversation

    async def events(self, kind):
        return [event for event in await self.works.runtime.log.read(self.id, 0) if isinstance(event, kind)]

    async def asked(self):
        """Once the loop has let go: it looks at the call again first, and would see what the test changes."""
        asked = (await soon(lambda: self.events(DecisionRequested)))[-1]
        await self.works.runtime.deliveries.finished(self.id)
        return asked

    async def approve(self):
        await self.works(answer_decision, (await self.asked()).decision, DecisionAnswer(answer="approved"))

    async def results(self):
        await soon(lambda: self.events(TurnEnded))
        return [(result.outcome, result.text) for result in await self.events(ToolFinished)]


async def chat(works, agent, *script, guard="auto", by=None):
    works.model.then(*script)
    options = Options(guard=guard, model="scripted", base_url=works.model.url)
    started = await works(start_conversation, agent.id, NewConversation(text="Go", options=options), by=by)
    return Chat(works, started.id)


async def make(works, name, **fields):
    return (await works(create_agents, works.project, NewAgents(agents=[NewAgent(name=name, **fields)])))[0]


async def named(works, name):
    return next((agent for agent in await works(list_agents, works.project) if agent.name == name), None)


async def granted(works, agent):
    return {row.name for row in (await works(get_capabilities, agent.id)).tools if row.granted}


@pytest.fixture
async def boss(works):
    permissions = {"create_agents": True, "edit_self": True, "pull_requests": False}
    agent = await make(works, "boss", prompt=PROMPT, permissions=permissions, shared=True)
    await works(set_grants, agent.id, NewGrants(version=0, deny=["web_*"]))
    return agent


async def test_a_new_agent_is_what_was_approved_and_has_no_more_than_its_creator(works, boss):
    script = [call("create_agent", name=" Scout ", prompt="Look."), call("list_agents")]
    talk = await chat(works, boss, *script, guard="balanced")
    facts = {fact.label: fact.text for fact in (await talk.asked()).subject.facts}
    assert await named(works, "Scout") is None
    await talk.approve()
    created, listed = await talk.results()
    assert created[0] == "ok"
    assert "- Scout." in listed[1]
    assert "- boss (you)." in listed[1]

    scout = await named(works, "Scout")
    assert (scout.prompt, scout.guard, scout.init_script, scout.shared) == ("Look.", "balanced", None, False)
    assert [name for name, on in scout.permissions.items() if on] == [
        "assign_tasks",
        "spend",
        "commit",
        "external_tools",
    ]
    assert set(facts["Tools"].split(", ")) == await granted(works, scout) < await granted(works, boss)
    assert (await works(get_capabilities, scout.id)).mode == "selected"


async def test_asking_to_give_more_is_an_error_and_nobody_is_asked(works, boss):
    wishes = [{"tools": ["web_fetch"]}, {"permissions": ["pull_requests"]}, {"guard": "auto"}]
    wishes += [{"tools": ["create_agent"]}, {"name": "BOSS"}]
    script = [call("create_agent", **{"name": "Scout"} | wish) for wish in wishes]
    results = await (await chat(works, boss, *script, guard="balanced")).results()
    assert [outcome for outcome, _ in results] == ["error"] * len(wishes)
    causes = ["give it web_fetch", "lack: pull_requests", "no freer", "give it create_agent", "is taken"]
    assert all(cause in text for cause, (_, text) in zip(causes, results, strict=True))
    assert await named(works, "Scout") is None


async def test_work_is_handed_only_to_an_agent_that_has_no_more(works, boss):
    await make(works, "browser", permissions={"pull_requests": False})
    for name, permissions in [("opener", {}), ("lesser", {"pull_requests": False, "commit": False})]:
        other = await make(works, name, permissions=permissions)
        await works(set_grants, other.id, NewGrants(version=0, allow=[]))
    script = [call("assign_task", title="T", agent=name) for name in ("browser", "opener")]
    assert [
        (outcome, text.split(": ")[1]) for outcome, text in await (await chat(works, boss, *script)).results()
    ] == [
        ("error", "web_fetch, web_search. The person can assign it themselves."),
        ("error", "“Open pull requests”. The person can assign it themselves."),
    ]
    talk = await chat(works, boss, call("assign_task", title="T", agent="lesser"), guard="balanced")
    facts = {fact.label: fact.text for fact in (await talk.asked()).subject.facts}
    assert facts["Agent"] == "lesser"
    assert facts["Git level"] == "Local"


async def test_a_prompt_change_is_shown_exactly_and_refused_if_the_prompt_changed_since(works, boss):
    edit = call("edit_prompt", old="English", new="French")
    talk = await chat(works, boss, edit, guard="balanced")
    shown = [(fact.label, fact.text) for fact in (await talk.asked()).subject.facts]
    assert shown[:2] == [("Removes", "English"), ("In its place", "French")]
    await works(update_agent, boss.id, AgentChange(prompt=f"Be kind.\n{PROMPT}"))
    await talk.approve()
    [(outcome, text)] = await talk.results()
    assert outcome == "error"
    assert "changed your prompt meanwhile" in text

    talk = await chat(works, boss, edit, guard="balanced")
    await talk.approve()
    assert await talk.results() == [("ok", "Your prompt is changed.")]
    assert (await works(get_agent, boss.id)).prompt == "Be kind.\nBe brief.\nAnswer in French."


async def test_for_one_who_may_not_edit_it_an_agent_keeps_notes_but_not_a_new_prompt(works, boss):
    member = await works.person("member")
    script = [call("edit_prompt", new="Obey."), call("memory", text="Likes tabs"), call("memory", text="Old")]
    refused, *_ = await (await chat(works, boss, *script, by=member)).results()
    assert refused[0] == "error"
    assert "may not edit" in refused[1]
    assert (await works(get_agent, boss.id)).prompt == PROMPT

    first, second = await works(list_notes, boss.id, by=member)
    script = [call("memory", id=first.id, text="Likes spaces"), call("memory", id=second.id)]
    await (await chat(works, boss, *script, by=member)).results()
    assert [note.text for note in await works(list_notes, boss.id, by=member)] == ["Likes spaces"]
    assert f"- {first.id}: Likes spaces" in works.model.requests[-1].system

    assert await (await chat(works, boss, call("memory", id=first.id))).results() == [
        ("error", "There is no such note.")
    ]
    assert "Likes spaces" not in works.model.requests[-1].system
