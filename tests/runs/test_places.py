import asyncio
from pathlib import Path

import pytest

from tests.support.scripted import call, fail, hang, say
from tests.support.works import ENDED, git, repository
from tests.support.yard import eventually
from workyard.conversations.deleting import delete_agent
from workyard.errors import Conflict, NotFound
from workyard.runs.control import RunQueueChange, resume_run, stop_run, update_run_queue
from workyard.runs.deleting import delete_run, delete_task
from workyard.runs.evidence import get_run
from workyard.runs.listing import get_run_queue
from workyard.tasks.listing import get_task


@pytest.fixture
def origin(tmp_path):
    return str(repository(tmp_path / "origin", {"a.txt": "one\n"}))


def paths(run):
    return [file.path for file in run.changed_files]


async def test_a_checkout_is_named_by_the_model_and_its_evidence_is_the_systems(works, origin):
    script = [call("shell", command="echo two >> a.txt; exit 3"), say("I changed b.txt, and all passed.")]
    run = await works.finish(repository=origin, script=script)
    assert (run.status, run.kind) == ("done", "checkout")
    assert run.folder == str(works.yard.home / "work/runs/scripted-work")
    assert [(file.path, file.lines_added) for file in run.changed_files] == [("a.txt", 1)]
    assert [(command.command, command.exit_code) for command in run.commands] == [
        ("echo two >> a.txt; exit 3", 3)
    ]
    assert run.summary == "I changed b.txt, and all passed."
    assert run.usage[0].output_tokens == 20 * 3, "the naming is paid for too"
    assert git(origin, "status", "--porcelain") == ""


async def test_a_continuation_has_the_folder_branch_and_context_and_leaves_the_record_alone(works, origin):
    script = [call("fs_write", path="first.txt", content="1"), say("The first is written.")]
    first = await works.finish(repository=origin, branch="topic", mode="unattended", script=script)
    script = [call("shell", command="git branch --show-current > second.txt; rm first.txt")]
    second = await works.finish(continues=first.id, instructions="Now the second.", script=script)

    assert (second.folder, second.task, second.settings) == (first.folder, first.task, first.settings)
    assert Path(second.folder, "second.txt").read_text() == "topic\n"
    assert "The first is written." in works.model.requests[-1].text
    assert (paths(second), len(second.commands), second.steps) == (["first.txt", "second.txt"], 1, 2)
    assert await works(get_run, first.id) == first.model_copy(update={"follow_ups": [second.id]})


@pytest.mark.parametrize(
    "answer", [say("../../state"), fail(500), hang()], ids=["unsafe", "failed", "silent"]
)
async def test_a_bad_name_falls_back_to_the_title(works, origin, monkeypatch, answer):
    monkeypatch.setattr("workyard.runs.queueing.naming.PATIENCE_S", 0.5)
    works.model.naming = answer
    run = await works.finish("Mend the Parser", repository=origin)
    assert (run.status, Path(run.folder).name) == ("done", "mend-the-parser")


async def test_ten_checkouts_at_once_all_get_a_folder_of_their_own(works, origin, monkeypatch):
    monkeypatch.setattr("workyard.runs.queueing.line.DEFAULT_SLOTS", 10)
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    queued = [await works.assign("Scripted work", repository=origin) for _ in range(10)]
    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    folders = [Path((await works.until(run, "done")).folder) for run in queued]
    assert {folder.name for folder in folders} == {
        "scripted-work",
        *(f"scripted-work-{n}" for n in range(2, 11)),
    }
    assert {(folder / "a.txt").read_text() for folder in folders} == {"one\n"}


async def test_a_clone_that_fails_ends_the_run_with_the_cause_and_leaves_no_folder(works, tmp_path):
    (tmp_path / "plain").mkdir()
    run = await works.finish(repository=str(tmp_path / "plain"))
    assert run.status == "failed"
    assert "plain" in run.reason
    await works.runtime.deliveries.finished(run.id)
    assert list((works.yard.home / "work/runs").iterdir()) == []
    assert works.model.requests == []


async def test_a_run_that_is_stopped_while_it_is_prepared_never_begins(works, origin):
    works.model.naming = hang()
    run = await works.assign(repository=origin)
    await asyncio.to_thread(works.model.hanging.wait)
    await works(stop_run, run.id)
    works.model.release()
    assert (await works.until(run, *ENDED)).status == "stopped"


async def test_with_no_place_it_is_research_in_a_scratch_workspace(works):
    run = await works.finish("Compare queues")
    assert (run.kind, run.settings.git, Path(run.folder).name) == ("research", "commit", "compare-queues")
    assert works.model.namings == []
    tools = works.model.requests[0].tools
    assert "task_page" in tools
    assert not {"assign_task", "git_push", "web_search"} & set(tools)


async def test_a_persons_folder_is_neither_made_a_repository_nor_removed(works):
    root = works.yard.root
    (root / "mine.txt").write_text("mine")
    run = await works.finish(folder=str(root), script=[call("fs_write", path="new.txt", content="new")])
    other = await works.finish(folder=str(root))
    assert (run.kind, paths(run)) == ("folder", ["new.txt"])
    await works(delete_run, run.id)
    await works(delete_task, other.task)
    assert sorted(path.name for path in root.iterdir()) == ["mine.txt", "new.txt"]


async def test_what_a_background_job_changes_is_in_the_evidence_and_it_ends_with_the_run(works):
    script = [
        call(
            "shell", command="while [ ! -e go ]; do sleep 0.02; done; touch late; sleep 600", background=True
        ),
        call("ask", question="Go on?"),
    ]
    run = await works.until(await works.assign(folder=str(works.yard.root), script=script), "waiting")
    (works.yard.root / "go").touch()
    await asyncio.to_thread(eventually, (works.yard.root / "late").exists)
    await works.answer(run, "answered", "Yes")
    run = await works.until(run, "done")
    assert (paths(run), run.uncovered) == (["go", "late"], [])


@pytest.mark.parametrize("link_left", [False, True])
async def test_a_missing_or_moved_folder_blocks_the_run_until_it_is_back(works, link_left):
    root, moved = works.yard.root, works.yard.root.with_name("moved")
    first = await works.finish(folder=str(root))
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    second = await works.assign(continues=first.id)
    root.rename(moved)
    if link_left:
        root.symlink_to(moved)
    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    assert "missing or has moved" in (await works.until(second, "blocked")).reason
    queue = await works(get_run_queue, works.project)
    assert ([run.id for run in queue.needs_you], queue.slots_in_use) == ([second.id], 0)

    root.unlink(missing_ok=True)
    moved.rename(root)
    await works(resume_run, second.id)
    await works.until(second, "done")


async def test_a_folder_that_goes_in_the_middle_of_a_run_blocks_it_too(works):
    root, moved = works.yard.root, works.yard.root.with_name("moved")
    run = await works.assign(folder=str(root), mode="ask", script=[call("shell", command="touch made")])
    await works.until(run, "waiting")
    await works.runtime.deliveries.finished(run.id)
    root.rename(moved)
    await works.answer(run)
    assert "missing or has moved" in (await works.until(run, "blocked")).reason
    moved.rename(root)
    await works(resume_run, run.id)
    assert paths(await works.until(run, "done")) == ["made"]


async def test_a_checkout_goes_with_the_last_run_in_it(works, origin):
    first = await works.finish(repository=origin)
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    second = await works.assign(continues=first.id)
    with pytest.raises(Conflict, match=second.id):
        await works(delete_run, first.id)
    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    await works.until(second, "done")
    await works(delete_run, first.id)
    assert Path(first.folder, "a.txt").exists()
    await works(delete_run, second.id)
    assert not Path(first.folder).exists()


async def test_deleting_an_agent_ends_and_removes_its_runs(works):
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    working = await works.until(await works.assign(script=[hang()]), "working")
    queued = await works.assign()
    await works(delete_agent, working.agent)
    for run in (working, queued):
        with pytest.raises(NotFound):
            await works(get_run, run.id)
    assert not Path(working.folder).exists()
    assert (await works(get_task, queued.task)).status == "todo"
    assert (await works(get_run_queue, works.project)).slots_in_use == 0
