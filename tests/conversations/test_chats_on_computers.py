"""Workspaces, chats and terminals on a member's paired computer."""

from pathlib import Path

import pytest

from tests.conversations.composing import agent_of, scripted
from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.composing.uploads import add_upload, download_sent_file
from workyard.conversations.deleting import delete_conversation
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.conversations.listing import get_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message
from workyard.conversations.upkeep import UndoRequest, undo_changes
from workyard.errors import NotFound, Offline
from workyard.events import MessageSent
from workyard.projects.audit import list_audit
from workyard.terminals.keeping import keeper_of
from workyard.terminals.opening import NewTerminal, open_terminal
from workyard.workspaces.choosing import NewWorkspace, create_workspace, list_host_folders
from workyard.workspaces.files import list_files, upload_file


async def begin(laptop, *script, **fields):
    works = laptop.works
    works.model.then(*script)
    body = NewConversation(
        text="My own words", options=scripted(works), computer="laptop", folder="~/app", **fields
    )
    return await works(start_conversation, await agent_of(works), body, by=laptop.owner)


async def until(laptop, chat, status):
    async def reached():
        found = await laptop.works(get_conversation, chat.id, by=laptop.owner)
        return found.status == status and not found.advancing and found

    return await soon(reached)


async def test_only_its_owner_reaches_a_computers_folders(works, laptop):
    ada, agent, admin = laptop.owner, await agent_of(works), await works.person("admin")
    assert (await works(list_host_folders, "~", "laptop", by=ada)).folders == ["app"]
    own = await works(create_workspace, agent, NewWorkspace(computer="laptop", folder="~/app"), by=ada)
    managed = await works(create_workspace, agent, NewWorkspace(computer="laptop"), by=ada)
    assert Path(managed.root).parent == laptop.data / "work/workspaces"

    for workspace in (own, managed):
        await works(upload_file, workspace.id, "a.txt", b"one", by=ada)
        assert [entry.name for entry in (await works(list_files, workspace.id, by=ada)).entries] == ["a.txt"]
        for other in (works.operator, admin):
            with pytest.raises(NotFound):
                await works(list_files, workspace.id, by=other)
            with pytest.raises(NotFound):
                await works(list_host_folders, "~", laptop.id, by=other)

    same_path = await works(create_workspace, agent, NewWorkspace(folder=own.root))
    assert (same_path.computer.id, same_path.id != own.id) == ("server", True)
    await laptop.cut()
    with pytest.raises(Offline, match="The computer laptop is offline"):
        await works(list_files, own.id, by=ada)


async def test_a_chats_uploads_undo_fork_and_kept_files_are_all_on_its_computer(works, laptop):
    ada = laptop.owner
    upload = await works(add_upload, "notes.txt", b"carried", by=ada)
    chat = await begin(laptop, call("fs_write", path="new.txt", content="1"), uploads=[upload.id])
    await until(laptop, chat, "done")
    [sent] = [event for event in await works.runtime.log.read(chat.id) if isinstance(event, MessageSent)]
    assert Path(sent.files[0].path).is_relative_to(laptop.data)
    assert (await works(download_sent_file, chat.id, sent.seq, 0, by=ada)).content == b"carried"

    assert (laptop.folder / "new.txt").exists()
    await works(undo_changes, chat.id, UndoRequest(apply=True), by=ada)
    assert not (laptop.folder / "new.txt").exists()

    fork = await works(fork_conversation, chat.id, NewFork(), by=ada)
    assert (await works(download_sent_file, fork.id, sent.seq, 0, by=ada)).content == b"carried"
    await laptop.cut()
    with pytest.raises(Offline):  # nobody knows what there is to keep
        await works(delete_conversation, chat.id, by=ada)
    await laptop.connect()
    kept = (await works(delete_conversation, chat.id, by=ada)).kept
    assert (kept.computer.id, Path(kept.root, "attached/notes.txt").read_text()) == (laptop.id, "carried")
    assert not [*works.yard.home.rglob("notes.txt")]

    trail = (await works(list_audit, works.project)).entries
    assert {"conversation.started", "turn.undone", "conversation.deleted"} <= {each.action for each in trail}
    assert "own words" not in f"{trail} {kept.name}"


async def test_a_chat_outlasts_a_dropped_connection_and_goes_on_after_an_expired_lease(works, laptop):
    ada, count = laptop.owner, laptop.folder / "count"
    waits = call("shell", command="echo ran >> count; until rm go 2>/dev/null; do sleep 0.02; done")
    chat = await begin(laptop, waits, waits, say("Done."))

    async def has_run(times):
        async def counted():
            return count.exists() and count.read_text() == "ran\n" * times

        await soon(counted)

    await has_run(1)
    await laptop.cut()
    with pytest.raises(Offline):
        await works(send_message, chat.id, NewMessage(text="Still there?"), by=ada)
    await laptop.connect()
    (laptop.folder / "go").touch()
    await has_run(2)
    assert "Exit code 0" in works.model.requests[-1].text

    await laptop.lapse()
    assert (await until(laptop, chat, "interrupted")).problem == "The computer laptop is offline."
    await laptop.connect()
    assert (await until(laptop, chat, "done")).problem is None
    await has_run(2)


async def test_a_terminal_opens_on_the_computer_and_ends_with_its_lease(works, laptop):
    ada, agent = laptop.owner, await agent_of(works)
    there = await works(create_workspace, agent, NewWorkspace(computer="laptop", folder="~/app"), by=ada)
    terminal = await works(open_terminal, agent, NewTerminal(workspace=there.id), by=ada)
    shell = await keeper_of(works.runtime).find(ada, terminal.id)
    assert [*laptop.data.glob("work/conversations/terminals_*")]
    await laptop.lapse()
    assert await shell.ending == "A terminal has ended. The computer laptop is offline."
