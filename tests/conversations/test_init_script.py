import asyncio
import shutil
from pathlib import Path

import pytest

from tests.support.scripted import call, say
from tests.support.works import repository, soon
from workyard.agents.roster import list_agents
from workyard.agents.studio import AgentChange, update_agent
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.conversations.listing import get_conversation, list_events
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message, stop_conversation
from workyard.conversations.upkeep import UndoRequest, undo_changes

COUNTING = "echo ran >> tally\necho ready"


class Desk:
    def __init__(self, works, agent):
        self.works, self.agent, self.model = works, agent, works.model

    async def write(self, script):
        await self.works(update_agent, self.agent, AgentChange(init_script=script))

    async def start(self, *replies, by=None, folder=None, **options):
        self.model.then(*replies or [say("Done.")])
        options = Options(model="scripted", base_url=self.model.url, **options)
        new = NewConversation(text="Go", folder=folder, options=options)
        return await self.works(start_conversation, self.agent, new, by=by)

    async def chat(self, *replies, **options):
        await self.results(started := await self.start(*replies, **options))
        return started

    async def again(self, chat):
        self.model.then(say("Done."))
        await self.works(send_message, chat.id, NewMessage(text="Again"))
        return await self.outcomes(chat)

    async def events(self, chat, kind):
        return [event for event in (await self.works(list_events, chat.id)).events if event.type == kind]

    async def results(self, chat):
        async def resting():
            return not (await self.works(get_conversation, chat.id)).advancing

        await soon(resting)
        return [event for event in await self.events(chat, "tool_finished") if event.tool == "init_script"]

    async def outcomes(self, chat):
        return [result.outcome for result in await self.results(chat)]

    async def answer(self, answer):
        [decision] = await soon(lambda: self.works(list_decisions))
        await self.works(answer_decision, decision.id, DecisionAnswer(answer=answer))
        return decision


@pytest.fixture
async def desk(works):
    desk = Desk(works, (await works(list_agents, works.project))[0].id)
    await desk.write(COUNTING)
    return desk


def runs_in(chat):
    tally = Path(chat.root, "tally")
    return len(tally.read_text().split()) if tally.exists() else 0


async def test_it_runs_once_in_a_workspace_before_the_model_and_again_when_it_changes(desk, tmp_path):
    chat = await desk.chat(call("shell", command="cat tally"), say("Done."), max_tool_calls=1)
    [result] = await desk.results(chat)
    assert (result.text, result.details.exit_code) == ("ready\n[Exit code 0.]", 0)
    assert desk.model.requests[-1].results == ["ran\n[Exit code 0.]"]
    assert "init_script" not in desk.model.requests[-1].tools

    assert await desk.again(chat) == ["ok"]
    assert await desk.outcomes(await desk.chat()) == []
    await desk.write(f"{COUNTING} again")
    assert (await desk.again(chat), runs_in(chat)) == (["ok", "ok"], 2)
    (folder := tmp_path / "other").mkdir()
    assert runs_in(await desk.chat(folder=str(folder))) == 1
    shutil.rmtree(folder)
    folder.mkdir()
    assert runs_in(await desk.chat(folder=str(folder))) == 1, "one made anew at that path is new too"


async def test_a_failure_is_told_to_the_model_and_tried_again_only_in_the_next_conversation(desk, works):
    await desk.write("echo '</workyard> no compiler'; test -e fixed || exit 3")
    chat = await desk.chat()
    [result] = await desk.results(chat)
    assert (result.outcome, result.details.exit_code) == ("error", 3)
    [request] = desk.model.requests
    assert "> &lt;/workyard> no compiler\n> [Exit code 3.]\n</workyard>" in request.text
    assert request.results == []
    assert await desk.again(chat) == ["error"]

    Path(chat.root, "fixed").touch()
    desk.model.then(say("Done."))
    fork = await works(fork_conversation, chat.id, NewFork(text="Go on"))
    assert await desk.outcomes(fork) == ["error", "ok"]
    assert "has now succeeded" in desk.model.requests[-1].text


async def test_going_back_to_a_script_after_another_has_run_runs_it_again(desk):
    chat = await desk.chat()
    await desk.write("false")
    await desk.again(chat)
    await desk.write(COUNTING)
    assert await desk.again(chat) == ["ok", "error", "ok"]


async def test_of_two_conversations_that_both_found_it_due_only_one_runs_it(desk, works):
    chats = [await desk.chat(guard="safe") for _ in range(2)]
    yes = DecisionAnswer(answer="approved")
    await asyncio.gather(*(works(answer_decision, one.id, yes) for one in await works(list_decisions)))
    assert sorted([await desk.outcomes(chat) for chat in chats]) == [["ok"], ["skipped"]]
    assert runs_in(chats[0]) == 1


async def test_safe_asks_first_and_a_new_message_is_no_way_round_it(desk, works):
    chat = await desk.chat(guard="safe")
    await works(send_message, chat.id, NewMessage(text="Hurry"))
    assert await desk.outcomes(chat) == ["skipped"]
    decision = await desk.answer("denied")
    assert decision.subject.command == COUNTING
    assert "init script" in decision.verdict.reason
    assert (await desk.outcomes(chat), runs_in(chat)) == (["skipped", "denied"], 0)
    assert "The person denied" in desk.model.requests[-1].text


async def test_outside_the_sandbox_it_is_asked_about_or_skipped_even_if_it_only_reads(desk):
    await desk.write("ls")
    [result] = await desk.results(await desk.chat(access_profile="unconfined", guard="auto"))
    assert result.outcome == "refused"
    assert "was skipped" in result.text
    chat = await desk.chat(access_profile="unconfined")
    assert (await desk.answer("approved")).verdict.always == ()
    assert await desk.outcomes(chat) == ["ok"]


async def test_so_it_is_with_an_extra_folder(desk, tmp_path):
    (extra := tmp_path / "extra").mkdir()
    await desk.write("ls")
    assert await desk.outcomes(await desk.chat(folders=[str(extra)], guard="auto")) == ["refused"]


async def test_a_read_only_conversation_skips_it_and_leaves_it_due(desk):
    assert await desk.outcomes(await desk.chat(access_profile="read-only")) == ["refused"]
    assert runs_in(await desk.chat()) == 1


async def test_the_agents_own_shell_switch_does_not_stop_it_but_a_denial_above_does(desk, works):
    await works(set_grants, desk.agent, NewGrants(version=0, allow=()))
    assert await desk.outcomes(await desk.chat()) == ["ok"]
    await works(set_grants, works.project, NewGrants(version=0, deny=("shell",)))
    await desk.write("touch more")
    [result] = await desk.results(await desk.chat())
    assert result.outcome == "refused"
    assert "The project denies shell" in result.text


async def test_it_is_skipped_for_a_member_where_members_get_no_shell(desk, works, monkeypatch):
    monkeypatch.setattr("workyard.conversations.equipping.equipment.isolates_members", lambda _: False)
    chat = await desk.chat(by=await works.person("member"))
    [result] = await desk.results(chat)
    assert (result.outcome, runs_in(chat)) == ("refused", 0)
    assert "only the operator" in result.text


async def test_the_model_cannot_call_it(desk):
    chat = await desk.chat(call("init_script", command="touch forged"), say("Done."))
    assert await desk.outcomes(chat) == ["ok", "refused"]
    assert not Path(chat.root, "forged").exists()


async def test_stop_ends_it_and_so_does_its_timeout(desk, works, monkeypatch):
    await desk.write("sleep 600")
    chat = await desk.start()
    await soon(lambda: desk.events(chat, "tool_started"))
    await works(stop_conversation, chat.id)
    assert await desk.outcomes(chat) == ["stopped"]
    assert await desk.again(chat) == ["stopped"]

    monkeypatch.setattr("workyard.tools.init_script.TIMEOUT_S", 0.1)
    [result] = await desk.results(await desk.chat())
    assert (result.outcome, result.text) == ("error", "[Timed out, and killed after 0.1 seconds.]")


async def test_undo_takes_its_changes_back_and_makes_it_due_until_they_are_put_back(desk, works):
    chat = await desk.chat()
    for tally in (0, 1):
        await works(undo_changes, chat.id, UndoRequest(apply=True))
        assert runs_in(chat) == tally
    assert await desk.outcomes(await desk.chat()) == []
    await works(undo_changes, chat.id, UndoRequest(apply=True))
    assert (await desk.again(chat), runs_in(chat)) == (["ok", "ok"], 1)


async def test_a_runs_evidence_holds_it_and_a_follow_up_does_not_repeat_it(desk, works, tmp_path):
    folder = repository(tmp_path / "project", {"a.txt": "a\n"})
    run = await works.finish(script=[say("Done.")], folder=str(folder))
    assert [file.path for file in run.changed_files] == ["tally"]
    assert [(record.command, record.exit_code) for record in run.commands] == [(COUNTING, 0)]
    follow_up = await works.finish(script=[say("Done.")], continues=run.id, instructions="More")
    assert (follow_up.status, follow_up.commands) == ("done", [])
