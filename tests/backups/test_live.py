import asyncio
import os
import shutil
import stat
from pathlib import Path

from tests.support import postgres
from tests.support.postgres import on_both
from tests.support.scripted import call, calls, say
from tests.support.works import soon
from workyard.agents.roster import list_agents
from workyard.app import open_app
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.listing import get_conversation, list_events
from workyard.conversations.recovery import recover
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.runs.control import RunQueueChange, update_run_queue
from workyard.runs.evidence import get_run
from workyard.runs.queueing.dispatch import sweep
from workyard.settings import load_settings

HELD = "echo first >> count; touch begun; until [ -e go ]; do sleep 0.05; done"


@on_both
async def test_a_backup_taken_at_work_is_restored_elsewhere_and_nothing_runs_twice(works):
    yard, file = works.yard, works.yard.folder / "backup.tar.gz"
    [agent] = await works(list_agents, works.project)

    async def command(*arguments):
        return await asyncio.to_thread(yard, *arguments)

    async def chat(status, *script, **options):
        yard.model.then(*script)
        started = await works(start_conversation, agent.id, NewConversation(text="Café", options=options))

        async def rests():
            found = await works(get_conversation, started.id)
            return (found.status, found.advancing) == (status, False) and found

        return await soon(rests)

    done = await chat("done", call("shell", command='echo 1 > made; ln -s "$PWD/made" link'), say("Made"))
    waiting = await chat("waiting", call("fs_write", path="asked", content="2"), guard="safe")
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    both = calls(call("shell", command=HELD), call("shell", command="echo second >> count"))
    working, queued = await works.assign(script=[both]), await works.assign()

    async def has_begun():
        folder = (await works(get_run, working.id)).folder
        return folder and Path(folder, "begun").exists() and Path(folder)

    folder = await soon(has_begun)
    before = (await works(list_events, done.id)).model_dump(mode="json")["events"]
    taken = await command("backup", file)
    assert (taken.code, taken.err, "holds your keys" in taken.out) == (0, "", True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "Stop the server" in (await command("restore", file)).err
    (folder / "go").touch()
    await works.until(queued, "done")
    asked = len(yard.model.requests)

    shutil.rmtree(yard.home / "work")
    yard.env["WORKYARD_HOME"] = str(home := yard.folder / "néw home")
    if yard.env["WORKYARD_DATABASE_URL"]:
        assert "holds an installation already" in (await command("restore", file)).err
        yard.env["WORKYARD_DATABASE_URL"] = postgres.fresh()
    restored = (await command("restore", file, "--json")).json
    assert (restored["stopped"], len(restored["paused"]), restored["set_aside"]) == ([working.id], 1, None)

    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        runtime.serving = True
        await recover(runtime)
        await runtime.deliveries.finished(working.id)
        assert await sweep(runtime) == []
        stopped = await get_run(runtime, operator, working.id)
        assert (stopped.status, "when the backup was taken" in stopped.reason) == ("stopped", True)
        assert (await get_run(runtime, operator, queued.id)).status == "queued"
        assert len(yard.model.requests) == asked
        [decision] = await list_decisions(runtime, operator)
        await answer_decision(runtime, operator, decision.id, DecisionAnswer(answer="approved"))
        await runtime.deliveries.finished(waiting.id)
    assert (home / folder.relative_to(yard.home) / "count").read_text() == "first\n"

    root = home / Path(done.root).relative_to(yard.home)
    after = await command("conversations", "show", done.id, "--json")
    assert (after.events[0]["root"], after.events[-1]) == (str(root), before[-1])
    assert os.readlink(root / "link") == str(root / "made")
    assert len((await command("conversations", "list", "--search", "cafe", "--json")).json) == 2
    (root / "link").unlink()
    assert (await command("undo", done.id, "--yes")).code == 0
    assert [path.name for path in root.iterdir()] == ["asked"]
    assert not (yard.home / "work").exists()
