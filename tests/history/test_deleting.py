from pathlib import Path

import pytest

from tests.support.scripted import call, say
from workyard.conversations.composing.uploads import add_upload, download_sent_file
from workyard.conversations.deleting import delete_conversation, preview_conversation_deletion
from workyard.conversations.listing import list_conversations
from workyard.errors import Conflict, InvalidInput
from workyard.workspaces.choosing import list_workspaces


def files_in(root):
    return {str(path.relative_to(root)): path.read_text() for path in Path(root).rglob("*") if path.is_file()}


async def test_a_chat_deleted_alone_leaves_its_files_its_workspace_and_its_fork_whole(desk, works):
    upload = await works(add_upload, "brief.txt", b"brief")
    command = call("shell", command="echo a > work; echo b > $TMPDIR/chart.csv")
    chat = await desk.start("Chart it", command, say("Zebra"), uploads=[upload.id])
    fork = await desk.fork(chat)
    assert (await works(preview_conversation_deletion, chat.id)).names == ["brief.txt", "chart.csv"]

    kept = (await works(delete_conversation, chat.id)).kept
    assert files_in(kept.root) == {"attached/brief.txt": "brief", "saved/chart.csv": "b\n"}
    assert "Files of Chart it" in [one.name for one in await works(list_workspaces, desk.agent)]
    assert files_in(chat.root) == {"work": "a\n"}
    assert [(one.id, one.parent) for one in (await desk.history(search="zebra")).values()] == [
        (fork.id, None)
    ]
    [sent] = await desk.events(fork, "message_sent")
    assert (await works(download_sent_file, fork.id, sent.seq, 0)).content == b"brief"

    assert (await works(delete_conversation, fork.id, with_folder=True)).kept is None
    assert [*works.runtime.settings.conversations.iterdir()] == []
    plain = await desk.start("Plain", call("shell", command="git init -q; seq 99999"), say("Ok"))
    assert await desk.history(search="zebra") == {}  # though it has the number that the first one had
    assert (await works(delete_conversation, plain.id)).kept is None


async def test_an_admin_keeps_files_for_their_owner_but_gets_none_from_the_operators_machine(
    desk, works, yard
):
    admin, member = await works.person("admin"), await works.person("member")
    upload = await works(add_upload, "a.txt", b"a", by=member)
    theirs = await desk.start("Go", by=member, uploads=[upload.id])
    assert (await works(delete_conversation, theirs.id, by=admin)).kept.owner == member.person

    upload = await works(add_upload, "b.txt", b"b")
    operators = await desk.start("Go", folder=str(yard.root), uploads=[upload.id])
    preview = await works(preview_conversation_deletion, operators.id, by=admin)
    assert (preview.files, preview.names, preview.keep_as) == (1, [], None)
    with pytest.raises(Conflict, match="with its folder"):
        await works(delete_conversation, operators.id, by=admin)
    assert operators.id in await desk.history()


async def test_the_next_page_holds_though_the_last_of_the_one_before_is_deleted(desk, works):
    oldest, middle, latest = [(await desk.start(text)).id for text in "ABC"]
    first = await works(list_conversations, works.project, limit=2)
    await works(delete_conversation, middle)
    second = await works(list_conversations, works.project, before=first.next, limit=2)

    assert [chat.id for page in (first, second) for chat in page.conversations] == [latest, middle, oldest]
    assert second.next is None
    with pytest.raises(InvalidInput, match="takes the `next` of an earlier page"):
        await works(list_conversations, works.project, before=middle)


async def test_files_are_kept_though_a_command_locked_their_folders(desk, works):
    command = "cd $TMPDIR; mkdir a b; echo 1 > a/x; echo 2 > b/y; chmod 400 a; chmod 0 b; chmod 500 ."
    chat = await desk.start("Go", call("shell", command=command), say("Ok"))
    assert (await works(preview_conversation_deletion, chat.id)).files == 2
    kept = (await works(delete_conversation, chat.id)).kept
    assert files_in(kept.root) == {"saved/a/x": "1\n", "saved/b/y": "2\n"}
    assert Path(kept.root, "saved/b").stat().st_mode & 0o700 == 0o700
