from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.gadget import write_gadget
from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.agents.roster import usable_agent
from workyard.cards import calls, resources
from workyard.cards.apps import AppChoice, open_mcp_app
from workyard.cards.calls import NewAppCall, call_from_app, get_app_call, withdraw_app_call
from workyard.cards.leases import LASTS, end_app_lease, renew_app_lease
from workyard.cards.resources import AppResourceChoice, read_app_resource
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import ConversationChange, update_conversation
from workyard.errors import Conflict, InvalidInput, NotFound, TooLarge, TooOften
from workyard.packages.managing import PackageInstall, install_package

CSP = {
    "connectDomains": ["https://api.example", "https://*.api.example", "http://localhost:3000"],
    "resourceDomains": ["https://pypi.org", "https://*.cdn.example"],
}


class Chat:
    """One in which the model has called the gadget's `show`."""

    def __init__(self, works):
        self.works = works

    async def start(self, **options):
        do = self.works
        do.model.then(call("show", city="Oslo"), say("There."))
        agent = await do.runtime.database.read(lambda db: usable_agent(db, do.operator, do.project))
        body = NewConversation(text="Show it", options=Options(**options))
        self.id = (await do(start_conversation, agent.id, body)).id

        async def ended():
            events = {event.type: event for event in await do.runtime.log.read(self.id)}
            return "turn_ended" in events and events["tool_finished"].seq

        self.seq = await soon(ended)
        return await self.open()

    async def open(self, by=None):
        self.app = await self.works(open_mcp_app, self.id, AppChoice(seq=self.seq), by=by)
        return self.app

    async def ask(self, tool, by=None, **arguments):
        """The call, once it has a result or waits for a person."""
        asked = await self.works(
            call_from_app, self.app.lease, NewAppCall(tool=tool, arguments=arguments), by=by
        )
        return await self.until(asked, lambda now: now.result or now.decision)

    async def until(self, asked, ready):
        async def reached():
            now = await self.works(get_app_call, self.app.lease, asked.id)
            return ready(now) and now

        return await soon(reached)

    async def answer(self, asked, answer, text=None):
        await self.works(answer_decision, asked.decision, DecisionAnswer(answer=answer, text=text))
        return (await self.until(asked, lambda now: now.result)).result

    async def nothing_waits(self):
        async def emptied():
            return await self.works(list_decisions) == []

        await soon(emptied)


@pytest.fixture
async def chat(works, tmp_path):
    folder = write_gadget(tmp_path / "gadget", csp=CSP)
    await works(install_package, works.project, PackageInstall(folder=folder))
    return Chat(works)


async def test_an_app_gets_its_template_its_result_and_the_sites_that_the_network_rule_allows(chat):
    app = await chat.start(hosts=("api.example", "*.cdn.example"))
    assert (app.html, app.result.structured["given"]) == ("<p>Zoë", {"city": "Oslo"})
    assert app.sites == ["https://*.cdn.example", "https://api.example", "https://pypi.org"]
    assert app.refused_sites == ["http://localhost:3000", "https://*.api.example"]
    assert app.lease not in app.url
    assert (await chat.start(network="any")).refused_sites == ["http://localhost:3000"]

    with pytest.raises(NotFound, match="no call with an app"):
        await chat.works(open_mcp_app, chat.id, AppChoice(seq=chat.seq - 1))
    with pytest.raises(NotFound, match="no such conversation"):
        await chat.open(by=await chat.works.person("member"))


async def test_an_apps_calls_pass_the_gate_and_reach_only_its_servers_tools_for_apps(chat, monkeypatch):
    await chat.start()
    assert not {"count", "save"} & set(chat.works.model.requests[-1].tools)
    before = await chat.works.runtime.log.read(chat.id)
    for tool in ("private", "fs_read"):
        with pytest.raises(InvalidInput, match="that an app may call"):
            await chat.ask(tool, path="a")

    denied, approved = await chat.ask("save", n=1), await chat.ask("save", n=2)
    waiting = await chat.works(list_decisions)
    assert [(each.id, each.requester.chat) for each in waiting] == [
        (denied.decision, chat.id),
        (approved.decision, chat.id),
    ]
    assert (await chat.ask("count")).result.structured["called"] == ["show", "count"]
    refusal = await chat.answer(denied, "denied", "I distrust it")
    assert (refusal.is_error, refusal.content[0]["text"]) == (True, "The person denied the call.")
    saved = await chat.answer(approved, "approved")
    assert (saved.is_error, saved.structured) == (
        False,
        {"called": ["show", "count", "save"], "given": {"n": 2}},
    )
    assert await chat.works.runtime.log.read(chat.id) == before

    off = ConversationChange(options=Options(packages={"gadget": False}))
    await chat.works(update_conversation, chat.id, off)
    assert (await chat.ask("count")).result.content[0]["text"] == "Workyard refused the call."
    with pytest.raises(Conflict, match="switched off"):
        await chat.open()
    monkeypatch.setattr(calls, "MAX_CALLS_A_MINUTE", 4)
    with pytest.raises(TooOften):
        await chat.ask("count")


async def test_an_app_reads_its_servers_resources_but_not_round_a_denied_tool(chat, monkeypatch):
    do, lease = chat.works, (await chat.start()).lease

    async def read(uri):
        [part] = await do(read_app_resource, lease, AppResourceChoice(uri=uri))
        return part.text, part.blob

    assert await read("gadget://films/1") == (None, "/wA=")
    await do(set_grants, do.project, NewGrants(version=0, deny=["private"]))
    with pytest.raises(InvalidInput, match="only what that lists"):
        await read("gadget://films/1")
    assert [await read("gadget://listed"), await read("ui://gadget/app")] == [
        (None, "/wA="),
        ("<p>Zoë", None),
    ]

    monkeypatch.setattr(resources, "MAX_RESOURCE_BYTES", 1)
    with pytest.raises(TooLarge):
        await read("gadget://listed")
    monkeypatch.setattr(calls, "MAX_CALLS_A_MINUTE", 4)
    with pytest.raises(TooOften):
        await read("gadget://listed")
    await do(update_conversation, chat.id, ConversationChange(options=Options(packages={"gadget": False})))
    with pytest.raises(Conflict, match="switched off"):
        await read("gadget://listed")
    await do(end_app_lease, lease)
    with pytest.raises(NotFound, match="lease has ended"):
        await read("gadget://listed")


async def test_a_lease_holds_for_one_session_while_it_is_renewed_and_takes_its_approvals_with_it(
    chat, clock, monkeypatch
):
    monkeypatch.setattr("workyard.conversations.direct.RENEW_EVERY", timedelta(seconds=0.05))
    do, lease = chat.works, (await chat.start()).lease
    for other in (await do.person("admin"), replace(do.operator, credential="another")):
        with pytest.raises(NotFound, match="lease has ended"):
            await chat.ask("count", by=other)
    for _ in range(2):
        clock.advance(LASTS * 0.6)
        await do(renew_app_lease, lease)
    assert (await chat.ask("save")).decision

    clock.advance(LASTS)
    await chat.nothing_waits()
    for attempt in (lambda: chat.ask("count"), lambda: do(renew_app_lease, lease)):
        with pytest.raises(NotFound, match="lease has ended"):
            await attempt()

    lease = (await chat.open()).lease
    given_up, kept = await chat.ask("save"), await chat.ask("save")
    await do(withdraw_app_call, lease, given_up.id)
    assert (await chat.until(given_up, lambda now: now.result)).result.is_error
    assert [each.id for each in await do(list_decisions)] == [kept.decision]
    await do(end_app_lease, lease)
    await chat.nothing_waits()
    with pytest.raises(NotFound, match="lease has ended"):
        await chat.ask("count")
    await chat.open()
    assert "save" not in (await chat.ask("count")).result.structured["called"]
