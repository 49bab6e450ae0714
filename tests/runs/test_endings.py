"""How a run's budget, mode and ending bear on it and on its task."""

import pytest

from tests.support.scripted import call, say
from workyard.tasks.records import find_task
from workyard.values.terms import Budget

ASK = call("ask", question="Which?", options=["This", "That"], recommended="That")


async def test_a_spent_budget_stops_the_work_and_keeps_what_was_done(works):
    script = [call("fs_write", path=name, content=name) for name in "ab"]
    run = await works.finish(budget=Budget(tool_calls=1), mark_done=True, script=script)
    assert (run.status, [file.path for file in run.changed_files]) == ("budget_spent", ["a"])
    assert (
        await works.runtime.database.read(lambda db: find_task(db, works.operator, run.task))
    ).status == "todo"


@pytest.mark.parametrize(("mark_done", "status"), [(False, "review"), (True, "done")])
async def test_a_task_follows_its_run(works, mark_done, status):
    def status_of(db):
        return find_task(db, works.operator, run.task).status

    run = await works.until(await works.assign(script=[ASK], mark_done=mark_done), "waiting")
    assert await works.runtime.database.read(status_of) == "in_progress"
    await works.answer(run, "answered", "This")
    await works.until(run, "done")
    assert await works.runtime.database.read(status_of) == status


async def test_an_unattended_run_assumes_answers_and_lists_refused_hosts_for_a_retry(works, public_site):
    fetch = call("web_fetch", url=public_site.url)
    run = await works.finish(mode="unattended", script=[ASK, call("ask", question="Why?"), fetch])
    assert [(each.question, each.answer) for each in run.assumptions] == [("Which?", "That"), ("Why?", None)]
    assert "That" in works.model.requests[1].results[0]
    assert run.refused_hosts == (public_site.host,)

    again = await works.finish(continues=run.id, hosts=run.refused_hosts, script=[fetch])
    assert (again.refused_hosts, again.assumptions) == ((), [])
    assert f"from {public_site.url}" in works.model.requests[-1].results[-1]
    assert (await works.finish(continues=again.id, network="none")).settings.hosts == ()


async def test_an_unattended_run_that_goes_in_circles_fails_and_asks_nobody(works):
    run = await works.finish(mode="unattended", script=[call("fs_read", path="gone")] * 6 + [say("Too late")])
    assert (run.status, "kept repeating" in run.reason) == ("failed", True)
