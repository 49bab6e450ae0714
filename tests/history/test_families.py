from pathlib import Path

from tests.support.casting import cast, requests_of
from tests.support.scripted import call, calls, hang, say
from tests.support.works import soon
from workyard.conversations.delegation.delegates import list_delegates
from workyard.conversations.deleting import delete_conversation, preview_conversation_deletion
from workyard.conversations.forks.rewinding import RewindRequest, rewind_files
from workyard.conversations.sharing import invite_to_conversation


def delegate(task, **arguments):
    return call("delegate", task=task, **arguments)


async def test_delegates_nest_under_their_chat_are_rewound_with_it_and_go_with_it(desk, works):
    saving = call("shell", command="touch made $TMPDIR/saved")
    cast(works.model, Lead=[delegate("Ann")], Ann=[delegate("Bob")], Bob=[saving, say("Zebra")])
    chat = await desk.begin("Lead")
    await soon(lambda: desk.events(chat, "turn_ended"))
    ann, bob = await works(list_delegates, chat.id)
    guest, stranger = await works.person("member", "guest"), await works.person("member")
    await works(invite_to_conversation, chat.id, guest.person)

    rows = await desk.history(guest, search="zebra", origin="chat")
    assert {one: (row.parent, row.matches, row.tally.delegates) for one, row in rows.items()} == {
        bob.id: (ann.id, True, 0),
        ann.id: (chat.id, False, 1),
        chat.id: (None, False, 1),
    }
    assert [rows[one.id].tally.actions for one in (chat, ann, bob)] == [3, 2, 1]
    assert await desk.history(stranger) == {}

    [sent] = await desk.events(chat, "message_sent")
    await works(rewind_files, chat.id, RewindRequest(to=sent.seq, apply=True))
    assert [*Path(chat.root).iterdir()] == []

    fork = await desk.fork(chat)
    assert [(await works(preview_conversation_deletion, one.id)).delegates for one in (chat, fork)] == [2, 0]
    kept = (await works(delete_conversation, chat.id)).kept
    assert Path(kept.root, f"saved by {bob.id}", "saved").exists()
    assert [*await desk.history()] == [fork.id]


async def test_a_fork_inherits_neither_a_running_delegate_nor_an_unread_report(desk, works):
    cast(
        works.model,
        Lead=[calls(delegate("Far", background=True), delegate("Quick", background=True), delegate("Near"))],
        Far=[hang()],
        Near=[hang()],
        Quick=[say("Found it")],
    )
    chat = await desk.begin("Lead")
    await soon(lambda: desk.events(chat, "delegate_reported"))

    fork = await desk.at_rest(await desk.fork(chat))
    assert (fork.status, fork.turns, await works(list_delegates, fork.id)) == ("stopped", 1, [])
    assert (await desk.send(fork, "Next")).status == "done"
    told = requests_of(works.model, "Lead")[-1].raw.decode()
    assert "Found it" in told
    assert "will not report to this one" in told
