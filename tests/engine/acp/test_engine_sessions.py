import asyncio
import json
from base64 import b64decode
from functools import partial

from tests.engine.test_interruptions import has_pulsed_since
from tests.support.engines import prompts, sent
from tests.support.works import soon
from tests.support.yard import eventually, is_running
from workyard.conversations.composing.uploads import add_upload
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.runs.control import RunQueueChange, update_run_queue
from workyard.tasks.attachments import add_attachment
from workyard.tasks.writing import NewTask, create_task
from workyard.values.terms import ModelChoice

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


async def test_a_run_gets_its_brief_then_its_terms_and_a_continuation_resumes_the_session(
    yard, engine, works
):
    async def finish(**fields):
        run = await works.finish(model=ModelChoice(name="default", engine=engine.name), **fields)
        events = [each.model_dump(mode="json") for each in await works.runtime.log.read(run.id)]
        prompted = [each for each in events if each["type"] == "engine_prompted"]
        assert run.status == "done"
        return run, prompted[-1], prompts(events)[-1], events

    engine.set(echo=True)
    engine.on("Count the rows", {"run": "cat $TMPDIR/attachments/*"}, {"say": "There are two."})
    task = await works(create_task, works.project, NewTask(title="Count the rows"))
    await works(add_attachment, task.id, "rows é.csv", b"a\r\nb\r\n")
    first, new, text, events = await finish(
        task=task.id, folder=str(yard.root), mode="unattended", network="none"
    )
    assert text.startswith("Count the rows")
    assert text.endswith(f"{new['terms']}\n</workyard>")
    for words in (
        str(yard.root),
        "There is no network.",
        "Nobody can answer",
        "Keep secrets",
        "short summary",
    ):
        assert words in new["terms"]
    assert "/attachments/rows é.csv (6 bytes)" in text
    assert "save_attachment" not in text
    assert [each["text"] for each in events if each["type"] == "tool_finished"] == ["a\nb\n[Exit code 0.]"]
    assert not list(yard.root.iterdir())

    engine.on("Now the columns", {"say": "There is one."})
    second, resumed, text, events = await finish(
        continues=first.id, instructions="Now the columns", mode="review"
    )
    assert (resumed["how"], resumed["session"]) == ("resumed", new["session"])
    assert "A person can answer" in text
    assert "There are two." not in text
    assert "Replayed" not in json.dumps(events)

    engine.set(faults={"session/load": {"fail": -32002, "message": "Resource not found"}})
    _, afresh, text, _ = await finish(continues=second.id, instructions="And the cells")
    assert afresh["how"] == "afresh"
    assert afresh["session"] != new["session"]
    order = [
        text.index(words) for words in ("Count the rows", "Now the col", "There is one.", "And the cells")
    ]
    assert order == sorted(order)


async def test_a_pause_halts_it_between_two_calls(yard, engine, works):
    engine.on("Do it", {"run": "touch begun; until [ -e go ]; do sleep 0.02; done"}, {"run": "touch never"})
    chosen = ModelChoice(name="default", engine=engine.name)
    run = await works.assign(model=chosen, folder=str(yard.root), mode="unattended")
    await soon(partial(asyncio.to_thread, (yard.root / "begun").exists))
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    (yard.root / "go").touch()
    await works.runtime.deliveries.finished(run.id)
    assert not is_running(str(yard.folder / "engine"))
    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    await works.until(run, "done")
    assert not (yard.root / "never").exists()


async def test_a_fork_leaves_the_session_to_its_source(chat):
    await chat.start({"say": "First."})
    await chat.next("turn_ended")
    chat.id = (await chat.works(fork_conversation, chat.id, NewFork())).id
    await chat.send("Otherwise")
    assert (await chat.next("engine_prompted"))["how"] == "afresh"
    await chat.next("turn_ended")


async def test_a_picture_is_sent_to_an_engine_that_takes_them_and_copied_for_one_that_does_not(chat):
    chat.engine.set(echo=True)
    first, second = [await chat.works(add_upload, "dot.png", b64decode(PIXEL)) for _ in range(2)]
    await chat.start({"run": "base64 -w0 $TMPDIR/picture*.png"}, uploads=[first.id])
    assert (await chat.next("tool_finished"))["text"].startswith(PIXEL)
    await chat.next("turn_ended")
    chat.engine.set(can={"promptCapabilities": {"image": True}})
    await chat.send("And this", uploads=[second.id])
    await chat.next("turn_ended")
    assert sent(await chat.events())[1][-1]["prompt"][1]["data"] == PIXEL


def test_after_a_crash_the_session_is_resumed_and_told_and_nothing_runs_twice(yard, engine):
    engine.set(echo=True)
    engine.on("Do it", {"run": "echo x >> count; sleep 7352", "asks": False})
    with yard.process("--engine", engine.name) as running:
        running.until("model_replied")
        eventually(lambda: (yard.root / "count").exists() and (yard.root / "count").read_text())
        eventually(lambda: has_pulsed_since(yard, yard.root / "count"))
        eventually(lambda: is_running("sleep 7352"))
    eventually(lambda: not is_running("sleep 7352"))
    done = yard.resume(running.conversation)
    assert (done.code, done.outcomes) == (0, ["interrupted"])
    assert done.of("engine_prompted")[0]["how"] == "resumed"
    assert "Interrupted, outcome unknown" in prompts(done.events)[0]
    assert [each["path"] for each in done.ending["evidence"]["changes"]["files"]] == ["count"]
    assert done.ending["evidence"]["commands"][0]["command"].startswith("echo x")
    assert (yard.root / "count").read_text() == "x\n"
