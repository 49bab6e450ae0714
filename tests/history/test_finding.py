import json
from datetime import timedelta

import pytest

from tests.support.postgres import on_both
from tests.support.scripted import call, say, think
from workyard.conversations.composing.inbox import (
    QueuedMessageChange,
    remove_queued_message,
    update_queued_message,
)
from workyard.conversations.sharing import invite_to_conversation, remove_from_conversation
from workyard.errors import NotFound
from workyard.events import ContextCompacted, ContextSummarized, GoalSet
from workyard.history.browsing import list_history
from workyard.history.exporting import export_conversation
from workyard.history.passages import fts5
from workyard.history.tallying import SITTING_GAP
from workyard.store.schema import now
from workyard.values.content import Usage


def shown(entry):
    return "".join(f"[{piece.text}]" if piece.hit else piece.text for piece in entry.snippet)


@on_both
async def test_any_typed_text_is_a_search_of_what_was_said(desk):
    cafe = await desk.start('Order at the Café: "flat white" OR tea', think("hidden") + say("Rounding done."))
    tokyo = await desk.start("明日は東京都に行きます", say("word " * 99 + "needle" + " word" * 99))

    async def found(typed):
        return {one: shown(entry) for one, entry in (await desk.history(search=typed)).items()}

    assert await found("ROUND") == {cafe.id: "[Rounding] done."}
    assert await found('or cafe "flat') == {cafe.id: '[Order] at the [Café]: "[flat] white" [OR] tea'}
    assert await found("東京") == {tokyo.id: "明日は[東京]都に行きます"}
    assert (
        await found("tea\udcff") == await found("tea !") == {cafe.id: '…at the Café: "flat white" OR [tea]'}
    )
    assert (await found("needle"))[tokyo.id].startswith("…" + "word " * 6 + "[needle] word")
    for typed in ("京東", "hidden", "tea needle", '"', "*", "(", "text:tea", "NEAR(tea", "\0", "'; --", "%"):
        assert await found(typed) == {}, typed


@on_both
async def test_a_queued_message_is_found_as_edited_and_not_once_withdrawn(desk, works):
    chat = await desk.start("Go", call("fs_write", path="a", content="a"), guard="safe")
    await desk.send(chat, "apples", delivery="queue")
    seq = (await desk.events(chat, "message_sent"))[-1].seq
    await works(update_queued_message, chat.id, seq, QueuedMessageChange(text="pears"))
    assert [len(await desk.history(search=word)) for word in ("apples", "pears")] == [0, 1]
    await works(remove_queued_message, chat.id, seq)
    assert await desk.history(search="pears") == {}


@on_both
async def test_a_row_counts_what_happened_in_it_and_a_fork_does_not_count_it_again(desk, works):
    chat = await desk.start(
        "Go",
        call("fs_write", path="a", content="1\n2\n") + call("fs_glob", pattern="*"),
        call("fs_write", path="b", content="1\n"),
        say("Done."),
    )
    await desk.send(chat, "More", call("fs_write", path="a", content="1\n"), say("Ok").using(900, 100))
    by, later = works.operator.person, now() + SITTING_GAP + timedelta(minutes=1)
    await works.runtime.log.append(
        chat.id,
        ContextCompacted(keep_from=1, tokens_freed=300),
        ContextSummarized(keep_from=1, text="S", mode="manual", usage=Usage(model="m"), tokens_freed=200),
        GoalSet(by=by, goal="A", at=later),
        GoalSet(by=by, goal="B", at=later + SITTING_GAP),
    )
    fork = await desk.fork(chat)

    rows = await desk.history()
    context = {"last_model": "scripted", "context_tokens": 500, "context_window": 128_000}
    counts = {"files": 2, "lines_added": 3, "lines_removed": 1, "actions": 1, "forks": 1, "delegates": 0}
    counts |= {"compactions": 1, "summaries": 1}
    assert dict(rows[chat.id].tally) == context | counts | {"sittings": 2, "summary_mode": "manual"}
    none = dict.fromkeys(counts, 0) | {"sittings": 1, "summary_mode": None}
    assert (dict(rows[fork.id].tally), rows[fork.id].usage) == (context | none, [])


async def test_a_fork_of_an_old_conversation_begins_with_one_sitting(desk, works):
    chat = await desk.start("Go")
    start, *history = await works.runtime.log.read(chat.id)
    old = [event.model_copy(update={"at": event.at - 2 * SITTING_GAP}) for event in history]
    await works.runtime.log.create(
        start.model_copy(update={"conversation": "c_old"}), [], old, lambda _: None
    )
    fork = await desk.fork(chat.model_copy(update={"id": "c_old"}))
    assert (await desk.history())[fork.id].tally.sittings == 1


async def test_a_root_comes_with_its_matching_fork_unless_the_caller_cannot_read_it(desk, works):
    member = await works.person("member")
    theirs = await desk.start("Their plan", by=member)
    fork = await desk.send(await desk.fork(theirs), "zebra", say("Ok"))

    def family(rows):
        return {one: (entry.parent, entry.matches, entry.tally.forks) for one, entry in rows.items()}

    both = {fork.id: (theirs.id, True, 0), theirs.id: (None, False, 1)}
    assert family(await desk.history(search="zebra")) == both
    assert await desk.history(member, search="zebra") == {}
    assert family(await desk.history(member)) == {theirs.id: (None, True, 0)}

    guest = await works.person("member", "guest")
    await works(invite_to_conversation, fork.id, guest.person)
    assert family(await desk.history(guest, search="plan")) == {fork.id: (None, True, 0)}
    assert [*await desk.history(participant="member", everyone=True)] == [theirs.id]
    assert (await desk.history(participant="guest"))[fork.id].matches
    await works(remove_from_conversation, fork.id, guest.person)
    assert await desk.history(guest, search="plan") == {}
    with pytest.raises(NotFound):
        await desk.history(guest, everyone=True)
    with pytest.raises(NotFound):
        await works(export_conversation, fork.id, by=guest)


async def test_filters_and_pages_narrow_it_and_a_runs_secret_is_neither_found_nor_exported(desk, works):
    chat, between = await desk.start("Chat"), now()
    run = await works.finish(script=[call("fs_write", path=".env", content="KEY=hunter2"), say("Saved")])
    assert [*await desk.history(origin="chat")] == [chat.id]
    assert [*await desk.history(origin="run")] == [*await desk.history(since=between)] == [run.id]
    first = await works(list_history, works.project, limit=1)
    second = await works(list_history, works.project, limit=1, before=first.next)
    assert [one.id for one in first.entries + second.entries] == [run.id, chat.id]
    assert second.next is None

    viewer = await works.person("viewer")
    assert [*await desk.history(viewer, search="saved")] == [run.id]
    assert await desk.history(viewer, search="hunter2") == await desk.history(search="today") == {}
    for kind in ("markdown", "json"):
        content = (await works(export_conversation, run.id, kind, by=viewer)).content
        assert b".env" in content
        assert b"hunter2" not in content


@on_both
async def test_a_search_pages_through_recent_and_older_conversations_latest_first(desk, works, monkeypatch):
    monkeypatch.setattr(fts5, "RECENT", 3)
    revived, oldest, _, older, newer = [await desk.start(text) for text in ("Yak", "Yak", "Ox", "Yak", "Yak")]
    await desk.send(revived, "Yaks again", say("Done."))
    pages = [await works(list_history, works.project, search="yak", limit=1, before=str(n)) for n in range(4)]
    assert [one.id for page in pages for one in page.entries] == [revived.id, newer.id, older.id, oldest.id]
    assert [page.next for page in pages] == ["1", "2", "3", None]
    assert [piece.text for piece in pages[0].entries[0].snippet] == ["Yaks", " again"]


def test_the_command_line_searches_and_exports(yard):
    (yard.root / "notes.md").write_text("```\nfenced\n```\n")
    script = [call("fs_read", path="notes.md"), say("It is **fenced**.")]
    conversation = yard.run(script=script, prompt="Read <b>it</b>\n# now").conversation
    [row] = yard("conversations", "list", "--search", "fenc").out.splitlines()
    assert row.startswith(conversation)
    assert row.endswith("\tIt is **fenced**.")
    assert yard("conversations", "list", "--search", "absent", "--json").out == "[]\n"

    markdown = yard("conversations", "export", conversation).out
    assert "> Read \\<b\\>it\\</b\\>  \n> \\# now\n\n## assistant\n" in markdown
    assert markdown.endswith("````\n1\t```\n2\tfenced\n3\t```\n````\n\nIt is **fenced**.\n")
    whole = json.loads(yard("conversations", "export", conversation, "--json").out)
    assert [event["seq"] for event in whole["events"]] == [*range(1, whole["conversation"]["seq"] + 1)]
