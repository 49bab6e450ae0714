import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import update

from tests.support.postgres import on_both
from tests.support.scripted import call, hang
from tests.support.works import soon
from tests.support.yard import eventually, is_running
from workyard.conversations.listing import get_conversation, list_conversations, list_events
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.engine.loop import RECOVERIES
from workyard.errors import Conflict
from workyard.runs.control import (
    RunChange,
    RunQueueChange,
    resume_run,
    stop_run,
    update_run,
    update_run_queue,
)
from workyard.runs.evidence import get_run
from workyard.runs.listing import get_run_queue, list_runs
from workyard.runs.queueing.dispatch import sweep
from workyard.runs.tables import runs
from workyard.store.schema import now
from workyard.tasks.listing import get_task

pytestmark = on_both

ASK = call("ask", question="Which?", options=["This", "That"], recommended="That")


async def waiting(works, **fields):
    return await works.until(await works.assign(script=[ASK], **fields), "waiting")


async def statuses(works, *wanted):
    await sweep(works.runtime)
    return [(await works(get_run, run.id)).status for run in wanted]


async def chat(works, agent, *script):
    works.model.then(*script)
    started = await works(start_conversation, agent, NewConversation(text="Hi", folder=str(works.yard.root)))

    async def done():
        return (await works(get_conversation, started.id)).status == "done"

    await soon(done)
    return (await works(list_events, started.id)).events


async def test_a_waiting_run_holds_its_slot_and_after_an_hour_just_one_more_starts(works):
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    first = await waiting(works)
    second, third = await works.assign(script=[ASK]), await works.assign()
    assert await statuses(works, second, third) == ["queued", "queued"]
    assert (await works(get_run, second.id)).reason == "It waits for a free slot."

    async def an_hour_passes():
        earlier = update(runs).filter_by(phase="live").values(waiting_since=now() - timedelta(hours=1))
        await works.runtime.database.write(lambda db: db.execute(earlier))
        await sweep(works.runtime)

    await an_hour_passes()
    await works.until(second, "waiting")
    await an_hour_passes()
    queue = await works(get_run_queue, works.project)
    assert (queue.extra_slot, queue.slots_in_use) == (True, 2)
    assert [[run.id for run in column] for column in (queue.needs_you, queue.working, queue.up_next)] == [
        [first.id, second.id],
        [],
        [third.id],
    ]
    await works.answer(first, "answered", "This")
    await works.until(third, "done")


async def test_a_chat_takes_no_slot_and_runs_are_not_among_the_chats(works):
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    run = await waiting(works)
    assert run.decisions[0].title == run.title
    events = await chat(works, run.agent)
    assert [found.id for found in (await works(list_conversations, works.project)).conversations] == [
        events[0].conversation
    ]


async def test_a_slot_goes_to_the_person_who_has_had_less(works):
    member = await works.person("member")
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    first = await waiting(works)
    second, theirs = await works.assign(), await works.assign(by=member)
    assert [run.id for run in (await works(get_run_queue, works.project)).up_next] == [theirs.id, second.id]
    await works(stop_run, first.id)
    assert (await works.until(theirs, "done")).ended_at <= (await works.until(second, "done")).started_at


async def test_runs_in_one_folder_take_turns_and_a_chat_cannot_change_it_meanwhile(works):
    root = works.yard.root
    (root / "inner").mkdir()
    first = await waiting(works, folder=str(root))
    second = await works.assign(folder=str(root / "inner"))
    assert await statuses(works, second) == ["queued"]
    assert (second.behind, "same folder" in second.reason) == (first.id, True)

    events = await chat(works, first.agent, call("fs_write", path="chat.txt", content="x"))
    [result] = [event for event in events if event.type == "tool_finished"]
    assert (result.outcome, first.id in result.text, (root / "chat.txt").exists()) == ("error", True, False)
    await works.answer(first, "answered", "This")
    await works.until(second, "done")


async def test_pause_halts_a_run_before_its_next_call_and_starts_no_other(works):
    run = await works.assign(script=[hang() + call("fs_write", path="a", content="a")])
    await asyncio.to_thread(works.model.hanging.wait)
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    queued = await works.assign()
    works.model.release()
    paused = await works.until(run, "paused")
    assert (paused.changed_files, await statuses(works, run, queued)) == ([], ["paused", "queued"])

    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    assert (await works.until(run, "done")).files_changed == 1
    assert (await works(get_task, run.task)).status == "review"
    await works.until(queued, "done")


async def test_stop_kills_the_process_tree_and_keeps_the_files(works):
    sleep = f"sleep 600.{uuid4().int}"
    command = f"echo kept > kept.txt; setsid {sleep} & {sleep}"
    run = await works.assign(folder=str(works.yard.root), script=[call("shell", command=command)])
    await asyncio.to_thread(eventually, (works.yard.root / "kept.txt").exists)
    await works(stop_run, run.id)
    stopped = await works.until(run, "stopped")
    assert [file.path for file in stopped.changed_files] == ["kept.txt"]
    assert not is_running(sleep)
    with pytest.raises(Conflict, match="has ended"):
        await works(resume_run, run.id)


async def test_history_is_paged_and_filtered(works):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    made = [await works.assign(title) for title in ("100% done", "1000 done", "Élan", "Still queued")]
    for run in reversed(made[:3]):
        await works(stop_run, run.id)
    await works(update_run, made[1].id, RunChange(tags=["keep", " keep ", "later"]))

    async def titles(**query):
        page = await works(list_runs, works.project, **query)
        return [run.title for run in page.runs], page.next

    latest, more = await titles(ended=True, limit=2)
    assert latest == ["100% done", "1000 done"]
    assert await titles(ended=True, limit=2, before=more) == (["Élan"], None)
    assert (await titles(limit=1))[0] == ["Still queued"]
    assert await titles(search="éLAN") == (["Élan"], None)
    assert await titles(search="0% DO") == (["100% done"], None)
    assert await titles(tag="keep", outcome="stopped") == (["1000 done"], None)
    assert (await works(get_run, made[1].id)).tags == ["keep", "later"]


async def test_a_run_that_is_cut_off_too_often_is_blocked_until_it_is_resumed(
    works, public_site, monkeypatch
):
    monkeypatch.setitem(RECOVERIES, "run", 0)
    run = await works.until(
        await works.assign(script=[call("shell", command=f"curl {public_site.url}")]), "waiting"
    )
    await works.runtime.deliveries.cancel(run.id)
    await works.runtime.dismiss(run.id)
    works.runtime.deliveries.deliver(run.id)
    await works.runtime.deliveries.finished(run.id)
    assert await statuses(works, run) == ["blocked"]
    await works(resume_run, run.id)
    await works.until(run, "done")
