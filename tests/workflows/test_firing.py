import asyncio
import os
import signal
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
from sqlalchemy import select

from tests.support.forks import Forked
from tests.support.githost import git
from tests.support.scripted import call, fail, say
from tests.support.server import Server
from tests.support.workflows import HOUR, due, fired, firings_of, settled, written
from tests.support.works import repository, soon
from tests.support.yard import PATIENCE_S, eventually
from workyard.app import open_app
from workyard.computer.git.checkout import has_unpushed
from workyard.computer.git.running import Installation
from workyard.errors import Conflict, InvalidInput
from workyard.history.browsing import list_history
from workyard.runs.announcing.setup import NewWebhook, set_webhook
from workyard.runs.announcing.tables import outbox
from workyard.runs.control import RunChange, RunQueueChange, stop_run, update_run, update_run_queue
from workyard.runs.evidence import get_run
from workyard.runs.listing import list_runs
from workyard.runs.rows import end_run
from workyard.settings import load_settings
from workyard.store.database import Database
from workyard.store.schema import now
from workyard.tasks.listing import list_tasks
from workyard.workflows import starting
from workyard.workflows.keeping import activate_workflow, delete_workflow, pause_workflow, update_workflow
from workyard.workflows.listing import get_workflow, list_firings, list_workflows
from workyard.workflows.proposing import WorkflowChange
from workyard.workflows.starting import run_workflow
from workyard.workflows.ticking import keep_ticking, tick


async def told(works):
    """What waits to be posted to the project's webhook."""
    return await works.runtime.database.read(
        lambda db: db.scalars(select(outbox.c.message).order_by(outbox.c.due_at)).all()
    )


async def test_a_due_time_starts_a_run_that_names_its_workflow_and_leaves_tasks_alone(works):
    workflow = await written(works)
    assert await tick(works.runtime, due(workflow, 0) - timedelta(seconds=1)) == due(workflow, 0)
    assert await firings_of(works, workflow) == []

    latest = (await fired(works, workflow, 0, say("All is well."))).latest
    run, [request] = await works(get_run, latest.run), works.model.requests
    assert (latest.cause, latest.due_at, latest.status) == ("schedule", due(workflow, 0), "done")
    assert (run.workflow, run.title, run.summary) == (workflow.id, "Report", "All is well.")
    assert "Write the report." in request.text
    assert "task_page" not in request.tools
    assert (await works(list_tasks, works.project)).tasks == []

    plain, follow_up = await works.finish(), await works.finish(continues=run.id)
    found = {
        origin: {entry.id for entry in (await works(list_history, works.project, origin=origin)).entries}
        for origin in ("workflow", "run", "chat")
    }
    assert found == {"workflow": {run.id, follow_up.id}, "run": {plain.id}, "chat": set()}
    assert [one.id for one in (await works(list_runs, works.project, workflow=workflow.id)).runs] == [run.id]

    await works(delete_workflow, workflow.id)
    assert (await works(get_run, run.id)).workflow is None
    assert run.task in [task.id for task in (await works(list_tasks, works.project)).tasks]


async def test_processes_that_tick_at_once_fire_a_due_time_once(works, monkeypatch):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    workflow, all_have_read, plan = await written(works), asyncio.Barrier(3), starting.plan_firing

    async def plan_together(*arguments):
        await all_have_read.wait()
        return await plan(*arguments)

    monkeypatch.setattr(starting, "plan_firing", plan_together)
    another = partial(open_app, load_settings(works.yard.environ), works.yard.environ)
    async with another() as (second, _), another() as (third, _):
        nexts = await asyncio.gather(
            *(tick(each, due(workflow, 0)) for each in (works.runtime, second, third))
        )

    assert nexts == [due(workflow, 1)] * 3
    assert [(firing.status, firing.times) for firing in await firings_of(works, workflow)] == [("queued", 1)]
    assert len((await works(list_runs, works.project)).runs) == 1


def tick_and_die(point, environ):
    """`kill -9` within the transaction of a firing, once it has written everything, or just after it."""
    commit, start, started = Database._commit, starting._start, []

    def start_or_die(*arguments):
        started.append(start(*arguments))
        if point == "before the commit":
            os.kill(os.getpid(), signal.SIGKILL)

    def commit_and_die(*arguments):
        commit(*arguments)
        if started:
            os.kill(os.getpid(), signal.SIGKILL)

    async def keep_going():
        async with open_app(load_settings(environ), environ) as (runtime, _):
            await keep_ticking(runtime)

    starting._start, Database._commit = start_or_die, commit_and_die
    asyncio.run(keep_going())


def test_a_process_killed_on_either_side_of_a_firing_still_makes_exactly_one_run(yard):
    workflow = yard(
        "workflows", "create", "Once", "--every", "1w", "--prompt", "Go", "--activate", "--json"
    ).json

    yard.sql(f"UPDATE workflows SET next_due = '{now():%Y-%m-%d %H:%M:%S.%f}'")
    for point, stored in (("before the commit", 0), ("after it", 1)):
        with (yard.folder / "out").open("w") as out:
            dying = partial(tick_and_die, point, yard.environ)
            assert Forked([], env=yard.environ, stdout=out, stderr=out, prepare=dying).wait(PATIENCE_S) == -9
        assert yard.sql("SELECT (SELECT count(*) FROM firings), count(*) FROM runs") == [(stored, stored)]

    with Server(yard):
        eventually(lambda: yard.sql("SELECT outcome FROM firings") == [("done",)])
    assert yard.sql("SELECT workflow, outcome FROM runs") == [(workflow["id"], "done")]
    assert len(yard.model.requests) == 1


async def test_a_server_sleeps_until_the_due_time_and_wakes_for_a_new_workflow(works, monkeypatch):
    monkeypatch.setattr("workyard.workflows.ticking.LOOK_SECONDS", 2 * PATIENCE_S)
    behind, ticks = [timedelta(0)], []
    ticking = asyncio.create_task(keep_ticking(works.runtime, lambda: ticks.append(1) or now() + behind[0]))
    workflow = await written(works, activate=False)
    behind[0] = due(workflow, 0) - now() - timedelta(seconds=0.3)
    await works(activate_workflow, workflow.id)

    await soon(lambda: firings_of(works, workflow))
    assert (await settled(works, workflow)).latest.status == "done"
    assert len(ticks) < 100
    ticking.cancel()
    with suppress(asyncio.CancelledError):
        await ticking


@pytest.mark.parametrize(
    ("catch_up", "expected"),
    [
        ("one", [("missed", "schedule", 0, 4, 5), ("queued", "catch_up", 5, 5, 1)]),
        ("none", [("missed", "schedule", 0, 5, 6)]),
    ],
)
async def test_after_downtime_there_is_one_catch_up_or_none(works, catch_up, expected):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    workflow = await written(works, catch_up=catch_up)
    assert await tick(works.runtime, due(workflow, 5.5)) == due(workflow, 6)
    assert [(f.status, f.cause, f.due_at, f.until, f.times) for f in await firings_of(works, workflow)] == [
        (status, cause, due(workflow, first), due(workflow, last), times)
        for status, cause, first, last, times in expected
    ]


async def test_while_the_previous_run_goes_on_firings_are_skipped_and_folded(works):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    workflow = await written(works)
    for number in range(4):
        await tick(works.runtime, due(workflow, number))
    with pytest.raises(Conflict, match="previous run has not ended"):
        await works(run_workflow, workflow.id)

    seen = await works(get_workflow, workflow.id)
    assert (seen.running.status, seen.latest.status, seen.latest.times) == ("queued", "skipped", 3)
    assert "run" not in seen.can
    await works(stop_run, seen.running.run)
    await tick(works.runtime, due(workflow, 4))
    assert [firing.status for firing in await firings_of(works, workflow)] == ["stopped", "skipped", "queued"]
    page = await works(list_firings, workflow.id, limit=2)
    assert [one.status for one in (await works(list_firings, workflow.id, page.next)).firings] == ["stopped"]
    await works(delete_workflow, workflow.id)
    assert [run.status for run in (await works(list_runs, works.project)).runs] == ["stopped"] * 2


async def test_three_failures_in_a_row_pause_it_and_its_owner_is_told(works):
    await works(set_webhook, works.project, NewWebhook(url=works.model.url))
    workflow, manager = await written(works), await works.person("manager")
    await works(update_run_queue, works.project, RunQueueChange(paused=True))

    async def state_after(number, outcome):
        await tick(works.runtime, due(workflow, number))
        run = (await works(get_workflow, workflow.id)).running.run
        await works.runtime.database.write(lambda db: end_run(db, run, outcome))
        return (await settled(works, workflow)).state

    outcomes = ["failed", "done", "failed", "stopped", "budget_spent", "failed"]
    states = [await state_after(number, outcome) for number, outcome in enumerate(outcomes)]
    assert states == ["active"] * 5 + ["paused"]
    assert await tick(works.runtime, due(workflow, 6)) is None

    [paused] = await works(list_workflows, works.project, needs_you=True)
    assert paused.reason.startswith("It failed 3 times in a row.")
    assert await works(list_workflows, works.project, needs_you=True, by=manager) == []
    assert [(m["type"], m["data"]["workflow"]) for m in await told(works)][-1] == (
        "workflow.paused",
        workflow.id,
    )
    assert not (await works(pause_workflow, workflow.id)).needs_you

    await works(activate_workflow, workflow.id)
    assert await state_after(6, "failed") == "active"


async def test_failing_to_start_counts_too_and_a_one_off_need_fail_only_once(works, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    hourly = await written(works, folder=str(folder))
    once = await written(works, "Once", folder=str(folder), trigger={"kind": "once", "at": due(hourly, 0)})
    folder.rmdir()

    assert [(await fired(works, hourly, number)).state for number in range(3)] == [
        "active",
        "active",
        "paused",
    ]
    once = await works(get_workflow, once.id)
    assert (once.state, once.needs_you, once.latest.status, once.latest.run) == (
        "paused",
        True,
        "failed",
        None,
    )
    assert str(folder) in once.latest.reason
    assert (
        str(folder)
        not in (await works(get_workflow, once.id, by=await works.person("manager"))).model_dump_json()
    )


async def test_a_one_off_fires_once_and_again_only_if_it_is_moved(works):
    with pytest.raises(InvalidInput, match="has passed"):
        await written(works, trigger={"kind": "once", "at": now()})
    workflow = await written(works, trigger={"kind": "once", "at": (at := now() + HOUR)})
    assert await tick(works.runtime, at) is None
    assert (await settled(works, workflow)).latest.status == "done"

    await works(pause_workflow, workflow.id)
    with pytest.raises(InvalidInput, match="has passed"):  # as it would be if the clock were set back
        await works(activate_workflow, workflow.id)
    await works(update_workflow, workflow.id, WorkflowChange(trigger={"kind": "once", "at": at + HOUR}))
    assert (await works(activate_workflow, workflow.id)).next_fires == [at + HOUR]


async def test_tools_off_narrows_that_run_and_its_delegates_and_nothing_else(works):
    workflow = await written(works, tools_off=["FS_*", "shell"], mode="unattended")
    script = [
        call("shell", command="touch made"),
        call("delegate", task="Look"),
        say("Looked."),
        say("Done."),
    ]
    run = await works(get_run, (await fired(works, workflow, 0, *script)).latest.run)

    offered = [set(request.tools) for request in works.model.requests]
    assert len(offered) == 4
    assert all(tools and not {"shell", "fs_read", "fs_write"} & tools for tools in offered)
    assert not Path(run.folder, "made").exists()
    assert "Its workflow switches off shell for this run." in works.model.requests[1].results[0]
    await works.finish()
    assert {"shell", "fs_read"} <= set(works.model.requests[-1].tools)


async def test_a_frequent_workflow_leaves_a_bounded_trail_and_loses_no_work(works, monkeypatch, tmp_path):
    monkeypatch.setattr("workyard.workflows.ticking.KEPT_FIRINGS", 3)
    monkeypatch.setattr("workyard.workflows.pruning.MAX_UNPUSHED", 1)
    await works(set_webhook, works.project, NewWebhook(url=works.model.url))
    origin = repository(tmp_path / "origin", {"a": "a"})
    workflow = await written(
        works, trigger={"kind": "interval", "minutes": 30}, keep_runs=1, repository=str(origin)
    )
    runs = []
    for number, reply in enumerate(
        [say("Fine."), fail(400), call("fs_write", path="b", content="b"), say("Ok.")]
    ):
        runs.append((seen := await fired(works, workflow, number / 2, reply)).latest.run)
        if number == 0:
            await works(update_run, runs[0], RunChange(tags=["keep"]))

    home, kept = works.yard.home, (await works(list_runs, works.project)).runs
    assert [(run.id, run.tags) for run in kept] == [
        (runs[3], []),
        (runs[2], ["unpushed"]),
        (runs[0], ["keep"]),
    ]
    assert (seen.state, seen.needs_you, "never pushed" in seen.reason) == ("paused", True, True)
    assert len([*(home / "work/runs").iterdir()]) == len([*(home / "state/snapshots").glob("*.sqlite")]) == 3
    assert not (home / "work/conversations" / runs[1]).exists()
    assert [(firing.status, firing.run) for firing in await firings_of(works, workflow)] == [
        *(("failed", None), ("done", runs[2]), ("done", runs[3]))
    ]
    assert [message["data"].get("status") for message in await told(works)] == ["failed", None]


async def test_work_is_unpushed_until_the_remote_has_all_of_it(yard, tmp_path):
    origin = repository(tmp_path / "origin", {"a": "a", ".gitignore": "built"})
    git(tmp_path, "clone", "-q", origin, clone := tmp_path / "clone")
    machine = Installation(yard.home, yard.environ, None)
    for name in ("a", "built"):
        (clone / name).write_text("new")
    for step in ("status", "stash", "stash pop", "commit -qam New"):
        git(clone, *step.split())
        assert step == "stash pop" or await has_unpushed(machine, clone), step
    git(clone, "push", "-q", "origin", "HEAD:topic")
    assert not await has_unpushed(machine, clone)
    (clone / ".git/HEAD").write_text("broken")
    assert await has_unpushed(machine, clone)
