import asyncio
from contextlib import aclosing

import pytest

from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.agents.roster import list_agents
from workyard.conversations.deleting import delete_agent
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.conversations.listing import get_conversation
from workyard.conversations.rules import store_rules
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.projects.audit import list_audit
from workyard.projects.members import remove_member
from workyard.terminals.keeping import keeper_of
from workyard.terminals.opening import NewTerminal, close_terminal, list_terminals, open_terminal
from workyard.terminals.windows import MAX_UNDRAWN_BYTES, Warned
from workyard.values.terms import Access, Rule


class Desk:
    def __init__(self, works, agent):
        self.works, self.agent = works, agent

    async def open(self, by=None, **where):
        return await self.works(open_terminal, self.agent, NewTerminal(**where), by=by)

    async def listed(self, by=None):
        return await self.works(list_terminals, self.agent, by=by)

    async def shell(self, terminal, by=None):
        return await keeper_of(self.works.runtime).find(by or self.works.operator, terminal.id)

    async def chat(self, **options):
        self.works.model.then(say("Hello."))
        body = NewConversation(text="Hi", folder=str(self.works.yard.root), options=options)
        chat = await self.works(start_conversation, self.agent, body)

        async def answered():
            return (await self.works(get_conversation, chat.id)).status == "done"

        await soon(answered)
        return chat

    async def run(self, terminal, command, wanted, by=None):
        """Everything that was said to the window, up to the output `wanted`."""
        shell, seen, said = await self.shell(terminal, by), b"", []
        async with asyncio.timeout(60), shell.shown() as window, aclosing(window.messages()) as messages:
            await shell.write(f"{command}\n".encode())
            async for message in messages:
                if isinstance(message, bytes):
                    window.drawn(len(message))
                    if wanted.encode() in (seen := seen + message):
                        return said
                else:
                    said.append(message)
        raise AssertionError(seen)

    async def is_cleared(self):
        return not list(self.works.runtime.settings.conversations.glob("terminals_*"))


@pytest.fixture
async def desk(works):
    return Desk(works, (await works(list_agents, works.project))[0].id)


async def test_a_members_terminal_is_private_audited_and_has_the_default_access(desk):
    member, viewer = await desk.works.person("member"), await desk.works.person("viewer")
    terminal = await desk.open(member)
    assert (terminal.access, terminal.workspace_name) == (Access(), "My workspace")
    await desk.run(terminal, "echo by $GIT_AUTHOR_NAME", "by member", member)
    assert (await desk.listed(member), await desk.listed()) == ([terminal], [])
    for attempt in (desk.works(close_terminal, terminal.id), desk.open(viewer), desk.listed(viewer)):
        with pytest.raises(NotFound):
            await attempt
    entry = (await desk.works(list_audit, desk.works.project)).entries[0]
    assert (entry.action, entry.person.id) == ("terminal.opened", "member")
    await desk.works(close_terminal, terminal.id, by=member)
    assert await desk.listed(member) == []
    assert await desk.is_cleared()


async def test_it_takes_a_conversations_workspace_and_access_but_no_host_folder_for_others(desk, yard):
    chat = await desk.chat(access_profile="read-only")
    terminal = await desk.open(conversation=chat.id)
    assert (terminal.root, terminal.access) == (str(yard.root), chat.access)
    await desk.run(terminal, "touch made", "Read-only file system")
    admin = await desk.works.person("admin")
    for where in ({"conversation": chat.id}, {"workspace": chat.workspace}):
        with pytest.raises(NotFound):
            await desk.open(admin, **where)


async def test_under_a_lesser_sandbox_only_the_operator_has_one(desk):
    for environ in (desk.works.runtime.environ, desk.works.operator.environ):
        environ["WORKYARD_SANDBOX"] = "landlock"
    with pytest.raises(InvalidInput, match="cannot keep members apart"):
        await desk.open(await desk.works.person("member"))
    assert await desk.is_cleared()
    assert (await desk.open()).enforcement.backend == "landlock"


async def test_an_unlisted_host_is_refused_in_words_until_a_rule_always_allows_it(desk, public_site):
    terminal = await desk.open()
    fetch = f"curl -so /dev/null -w 'got %{{http_code}}' {public_site.url}/"
    said = await desk.run(terminal, fetch, "got 403")
    [reason] = [message.reason for message in said if isinstance(message, Warned)]
    assert f"{public_site.host} is not on the network list. A terminal cannot ask" in reason
    rules = [Rule(kind="host", pattern=public_site.host)]
    person = desk.works.operator.person
    await desk.works.runtime.database.write(lambda db: store_rules(db, person, terminal.workspace, rules))
    public_site.pages["/"] = "Hello"
    await desk.run(terminal, fetch, "got 200")


async def test_a_persons_terminals_share_a_sandbox_and_are_bounded(desk, monkeypatch):
    monkeypatch.setattr("workyard.terminals.keeping.MAX_TERMINALS", 2)
    first, second = await desk.open(), await desk.open()
    with pytest.raises(Conflict, match="2 terminals"):
        await desk.open()
    await desk.run(first, "echo shared $((1 + 1)) >/tmp/note; cat /tmp/note", "shared 2")
    await desk.works(close_terminal, first.id)
    await desk.run(second, "cat /tmp/note", "shared 2")
    assert (await desk.open()).number == 1


async def test_in_a_folder_that_a_run_holds_none_that_can_write_opens_and_an_open_one_is_warned(desk, yard):
    reading = await desk.chat(access_profile="read-only")
    shell = await desk.shell(await desk.open(workspace=reading.workspace))
    script = [call("shell", command="touch made")]
    run = await desk.works.assign(script=script, folder=str(yard.root), mode="ask")
    await desk.works.until(run, "waiting")
    with pytest.raises(Conflict, match=run.id):
        await desk.open(workspace=reading.workspace)
    await desk.open(conversation=reading.id)
    async with asyncio.timeout(60), shell.shown() as window, aclosing(window.messages()) as messages:
        warning = await anext(message async for message in messages if isinstance(message, Warned))
    assert "counts among the run's changes" in warning.reason


async def test_output_waits_for_a_window_that_does_not_draw_it(desk):
    shell, other = await desk.shell(await desk.open()), await desk.open()
    async with shell.shown() as window, aclosing(window.messages()) as messages:
        await shell.write(b"yes\n")
        await soon(lambda: asyncio.sleep(0, not window.has_room.is_set()))
        await desk.run(other, "seq 100001", "100000\r\n")
        _, past, output = [await anext(messages) for _ in range(3)]
        assert len(past + output) < MAX_UNDRAWN_BYTES * 2
        await shell.write(b"\x03")
    await desk.run(shell.terminal, "echo status $?", "status 130")


@pytest.mark.parametrize("cause", ["idle", "member removed", "agent deleted", "shell denied"])
async def test_it_ends_by_itself(desk, cause, monkeypatch):
    member, project = await desk.works.person("member"), desk.works.project
    monkeypatch.setattr("workyard.store.waiting.RECHECK_SECONDS", 0.05 if cause == "idle" else 600)
    shell = await desk.shell(await desk.open(member), member)
    if cause == "idle":
        monkeypatch.setattr("workyard.terminals.keeping.IDLE_MINUTES", 0)
    elif cause == "member removed":
        await desk.works(remove_member, project, member.person)
    elif cause == "agent deleted":
        await desk.works(delete_agent, desk.agent)
    else:
        await desk.works(set_grants, project, NewGrants(version=0, deny=["shell"]))
    await soon(desk.is_cleared)
    assert shell.ending.done()
