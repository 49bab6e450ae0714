from pathlib import Path

import pytest

from tests.support.scripted import call, say
from workyard.agents.studio import AgentChange, update_agent
from workyard.conversations.composing.inbox import (
    QueuedMessageChange,
    get_message_queue,
    remove_queued_message,
    update_queued_message,
)
from workyard.conversations.decisions import list_decisions
from workyard.conversations.equipping.init_runs import script_due
from workyard.conversations.forks.rewinding import RewindRequest, rewind_files
from workyard.conversations.upkeep import SummaryRequest, UndoRequest, summarize_conversation, undo_changes
from workyard.display.blocks import undo_title
from workyard.errors import Conflict, InvalidInput


def write(path, content):
    return call("fs_write", path=path, content=content)


async def heard(desk, fork):
    """What the model is sent in the fork's next turn. The scripted one refuses a broken history."""
    assert (await desk.send(fork, "Next", say("Ok"))).status == "done"
    return [message["content"] for message in desk.model.requests[-1].body["messages"][1:]]


async def test_a_fork_ends_after_a_reply_or_before_a_message_which_becomes_its_draft(desk):
    chat = await desk.start("One", say("Looking") + call("fs_glob", pattern="*"), say("First"))
    await desk.send(chat, "Two", say("Second"))
    one, two = await desk.events(chat, "message_sent")
    looking, first, _ = await desk.events(chat, "model_replied")

    before, after = await desk.fork(chat, two.seq), await desk.fork(chat, first.seq)
    assert (before.draft, after.draft, before.title, before.status) == ("Two", None, "Fork 1: One", "done")
    assert [after.title, (await desk.fork(after)).title] == ["Fork 2: One", "Fork 3: One"]
    assert (await heard(desk, before))[-2:] == (await heard(desk, after))[-2:] == ["First", "Next"]
    skipped = "Not run. The conversation was forked here."
    assert await heard(desk, await desk.fork(chat, looking.seq)) == ["One", "Looking", skipped, "Next"]

    blank = await desk.fork(chat, one.seq)
    assert (blank.draft, await heard(desk, blank)) == ("One", ["Next"])
    assert (await desk.at_rest(blank)).title == "Next"
    for seq in (1, 9_999):
        with pytest.raises(InvalidInput, match="neither a message nor a reply"):
            await desk.fork(chat, seq)


async def test_a_fork_of_an_open_turn_inherits_nothing_pending_and_leaves_its_source_waiting(desk, works):
    chat = await desk.start("Go", write("a", "a"), guard="safe")
    await desk.send(chat, "Later", delivery="queue")
    later = (await desk.events(chat, "message_sent"))[-1].seq
    await works(update_queued_message, chat.id, later, QueuedMessageChange(text="Edited"))

    assert (await desk.fork(chat, later)).draft == "Edited"
    fork = await desk.fork(chat)
    assert (fork.status, (await works(get_message_queue, fork.id)).messages) == ("stopped", [])
    assert [decision.conversation for decision in await works(list_decisions)] == [chat.id]
    assert (await heard(desk, fork))[-2:] == ["Not run. The conversation was forked here.", "Next"]
    assert (await desk.at_rest(chat)).status == "waiting"


async def test_a_rewind_takes_back_later_turns_spares_a_conflict_and_can_be_undone(desk, works):
    chat = await desk.start("One", write("a", "1"), say("Ok"))
    await desk.send(chat, "Two", write("a", "2"), write("b", "2"), say("Ok"))
    await desk.send(chat, "Three", write("a", "3"), write("c", "3"), say("Ok"))
    to, root = (await desk.events(chat, "message_sent"))[1].seq, Path(chat.root)
    (root / "b").write_text("by hand")

    def files():
        return {path.name: path.read_text() for path in root.iterdir()}

    as_left, preview = files(), await works(rewind_files, chat.id, RewindRequest(to=to))
    assert ([file.path for file in preview.changes.files], preview.conflicts) == (["a", "c"], ("b",))
    assert not (await works(rewind_files, chat.id, RewindRequest(to=to, apply=True))).applied
    assert files() == as_left

    request = RewindRequest(to=to, apply=True, change=preview.change, skip_conflicts=True)
    await works(rewind_files, chat.id, request)
    assert files() == {"a": "1", "b": "by hand"}
    with pytest.raises(Conflict, match="since that preview"):
        await works(rewind_files, chat.id, request)
    assert (await works(undo_changes, chat.id, UndoRequest(apply=True))).redo
    assert files() == as_left
    last = (await desk.events(chat, "model_replied"))[-1].seq
    await works(rewind_files, chat.id, RewindRequest(to=last, apply=True))
    assert files() == as_left


async def test_a_rewind_stays_one_thing_through_a_redo_and_reaches_what_a_fork_inherited(desk, works):
    chat = await desk.start("One", write("a", "1"), say("Ok"))
    await works(update_agent, desk.agent, AgentChange(init_script="touch set-up"))
    await desk.send(chat, "Two", write("b", "2"), say("Ok"))
    fork, first = await desk.fork(chat), (await desk.events(chat, "message_sent"))[0].seq

    async def left():
        [start] = await desk.events(chat, "conversation_started")
        computer = await works.runtime.station(chat.id).computer(start)
        due = await script_due(works.runtime.database, start, computer.files)
        return sorted(path.name for path in Path(chat.root).iterdir()), bool(due)

    await works(rewind_files, fork.id, RewindRequest(to=first, apply=True))
    assert await left() == ([], True)
    redone = await works(undo_changes, fork.id, UndoRequest(apply=True))
    assert undo_title(redone) == "Putting back the file changes of turn 1 and later does this:"
    assert await left() == (["a", "b", "set-up"], False)
    await works(undo_changes, fork.id, UndoRequest(turn=1, apply=True))
    assert await left() == (["b", "set-up"], False)


def test_the_command_line_shows_nothing_of_how_a_forks_history_was_closed(yard):
    waiting = yard.run("--guard", "safe", script=[write("a", "a")]).conversation
    yard.model.then(say("Fresh"))
    shown = yard("run", "--fork", waiting, "Go on").out
    assert "Fresh" in shown
    assert "forked here" not in shown


async def test_a_fork_from_any_point_of_a_tangled_history_can_go_on_and_be_forked_in_turn(desk, works):
    chat = await desk.start("One " * 2_000, write("a", "1") + write("b", "1"), guard="safe")
    for text in ("Kept", "Dropped"):
        await desk.send(chat, text, delivery="queue")
    _, kept, dropped = await desk.events(chat, "message_sent")
    await works(update_queued_message, chat.id, kept.seq, QueuedMessageChange(text="Edited"))
    await works(remove_queued_message, chat.id, dropped.seq)
    await desk.send(chat, "Steer", say("Steered"), say("Read"))
    desk.model.then(say("Summary"))
    assert (await works(summarize_conversation, chat.id, SummaryRequest())).changed

    points = await desk.events(chat, "message_sent") + await desk.events(chat, "model_replied")
    for at in (*(event.seq for event in points), None):
        fork = await desk.fork(await desk.fork(chat, at))
        assert (await desk.at_rest(fork)).status in ("done", "stopped")
        told = await heard(desk, fork)
        assert told[-1] == "Next"
        assert not {"Kept", "Dropped"} & {*told}
