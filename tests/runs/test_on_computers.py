"""Runs on a member's paired computer, which comes and goes."""

import asyncio
import shutil
from pathlib import Path

import pytest

from tests.support.githost import TOKEN, git, hosting
from tests.support.scripted import call, say
from tests.support.wires import End
from tests.support.works import ENDED, repository, soon
from workyard.computer.remote.channel import TRY_AGAIN
from workyard.computers.listing import revoke_computer
from workyard.conversations.cleaning import collect
from workyard.display.narrator import _aside
from workyard.errors import Conflict, InvalidInput, LeaseLost, NotFound, Offline
from workyard.packages.gathering import as_zip
from workyard.packages.managing import upload_package
from workyard.runs.assigning.enqueuing import get_run_choices
from workyard.runs.control import RunQueueChange, stop_run, update_run_queue
from workyard.runs.deleting import delete_run
from workyard.runs.evidence import get_run
from workyard.runs.late_changes import keep_recording
from workyard.runs.listing import get_run_queue
from workyard.runs.reviewing.changes import get_run_changes
from workyard.runs.reviewing.flags import _remembered
from workyard.runs.reviewing.rejecting import ChangePart, reject_change
from workyard.tasks.attachments import add_attachment
from workyard.tasks.records import NewTask
from workyard.tasks.writing import create_task
from workyard.workspaces.files import list_files
from workyard.workspaces.git.tokens import NewGitToken, store_git_token
from workyard.workspaces.leftovers import left_on, remove_conversation_folder
from workyard.workspaces.machines import Located

EXAMPLE = Path(__file__).parents[2] / "examples/plain-writing"
UNCONFIRMED = "The computer laptop did not confirm the Stop, so a command may still be running there."


async def mid_command(laptop):
    """A run whose command has begun, and goes on until there is a file `go`."""
    command = "echo ran >> count; until [ -e go ]; do sleep 0.02; done"
    script = [call("shell", command=command), say("Done.")]
    run = await laptop.assign(folder="~/app", script=script)

    async def begun():
        return (count := laptop.folder / "count").exists() and count.read_text()

    await soon(begun)
    return run


async def until_cleared(laptop):
    async def cleared():
        return not [*laptop.data.glob("work/runs/*"), *laptop.data.glob("work/conversations/*")]

    await soon(cleared)


async def test_a_checkout_is_made_reviewed_continued_and_deleted_on_the_computer(works, laptop):
    origin, ada = repository(laptop.home / "origin", {"a.txt": "one\n"}), laptop.owner
    script = [call("shell", command="echo two >> a.txt"), call("git_commit", message="Two"), call("git_push")]
    run = await laptop.until(await laptop.assign(repository=str(origin), script=script), *ENDED)

    assert (run.status, run.computer.name) == ("done", "laptop")
    assert run.folder == str(laptop.data / "work/runs/scripted-work")
    assert git(origin, "show", "workyard/scripted-work:a.txt") == "one\ntwo"
    assert not (works.yard.home / "work/runs").exists()

    [file] = (await works(get_run_changes, run.id, by=ada)).files
    await works(reject_change, run.id, ChangePart(file=file.id), by=ada)
    assert Path(run.folder, "a.txt").read_text() == "one\n"

    with pytest.raises(InvalidInput, match="stays on its computer, laptop"):
        await laptop.assign(continues=run.id, computer="server")
    again = await laptop.until(await works.assign(continues=run.id, by=ada), "done")
    assert (again.computer.id, again.folder) == (laptop.id, run.folder)

    await laptop.cut()
    assert [each.path for each in (await works(get_run, run.id)).changed_files] == ["a.txt"]
    with pytest.raises(Offline, match="The computer laptop is offline"):
        await works(get_run_changes, run.id, by=ada)

    await works(delete_run, again.id, by=ada)
    await laptop.connect()
    await works(delete_run, run.id, by=ada)
    await until_cleared(laptop)


async def test_a_folder_that_cannot_be_removed_and_a_refused_write_do_not_keep_it_offline(
    works, laptop, monkeypatch
):
    def fence(db):
        raise LeaseLost("Buried.")

    def stuck(folder):
        raise PermissionError(13, "Permission denied")

    async def nothing_left():
        return not await works.runtime.database.read(lambda db: left_on(db, laptop.id))

    await laptop.cut()
    await remove_conversation_folder(works.runtime, laptop.id, "c_stuck")
    works.runtime.database.fence = fence
    (near, far), known = End.pair(), await laptop.known()
    dialling = asyncio.create_task(laptop.host.attach(far))
    assert (await laptop.tethers.carry(known, near)).code == TRY_AGAIN
    works.runtime.database.fence = None
    near.close()
    await dialling

    monkeypatch.setattr("workyard.computer.conversation_folders.remove_folder", stuck)
    await laptop.connect()
    await soon(nothing_left)
    assert (await laptop.known()).online


async def test_what_is_deleted_while_a_computer_is_offline_goes_when_it_is_back(works, laptop):
    run = await laptop.until(await laptop.assign(script=[call("fs_write", path="a", content="1")]), "done")
    await laptop.lapse()
    _remembered.clear()
    assert (run.flags_unknown, (await works(get_run, run.id)).flags_unknown) == (False, True)
    await works(delete_run, run.id, by=laptop.owner)
    assert Path(run.folder).exists()
    await laptop.connect()
    await until_cleared(laptop)


async def test_git_uses_the_computers_own_sign_in_and_never_a_stored_token(works, laptop, tmp_path):
    with hosting(tmp_path / "hosted") as host:
        laptop.tell(hosts=(f"127.0.0.1:{host.server_port}",), git=("127.0.0.1/acme",))
        await works(store_git_token, NewGitToken(host=host.origin, token=TOKEN), by=laptop.owner)
        refused = await laptop.until(await laptop.assign(repository=host.url), "failed")
        assert refused.reason.endswith("with Git on that computer.")
        assert host.secrets == {""}

        (laptop.home / ".gitconfig").write_text("[credential]\nhelper = store\n")
        (laptop.home / ".git-credentials").write_text(f"http://me:{TOKEN}@127.0.0.1:{host.server_port}\n")
        await laptop.until(await laptop.assign(repository=host.url, script=[call("git_fetch")]), "done")
        assert "needs a login" not in works.model.requests[-1].text


async def test_a_tasks_attachment_goes_to_the_computer_and_a_packages_command_does_not(works, laptop):
    files = {
        str(path.relative_to(EXAMPLE)): path.read_bytes() for path in EXAMPLE.rglob("*") if path.is_file()
    }
    await works(upload_package, works.project, as_zip(files))
    task = await works(create_task, works.project, NewTask(title="Edit it"), by=laptop.owner)
    await works(add_attachment, task.id, "draft.bin", b"\xff\x00", by=laptop.owner)
    script = [call("save_attachment", name="draft.bin"), call("measure_prose", text="It went well.")]
    await laptop.until(await laptop.assign(task=task.id, folder="~/app", script=script), "done")

    assert (laptop.folder / "draft.bin").read_bytes() == b"\xff\x00"
    assert "Words: 3." in works.model.requests[-1].text
    assert not [*laptop.data.rglob("package_*")], "its variables are the project's secrets"


async def test_what_a_computer_cannot_give_is_refused_when_the_run_is_assigned(works, laptop, tmp_path):
    with pytest.raises(NotFound, match="no computer laptop that you can use"):
        await laptop.assign(by=works.operator)
    with pytest.raises(NotFound, match="Only the operator can use this machine's own folders"):
        await laptop.assign(computer="server", folder=str(laptop.folder))
    with pytest.raises(InvalidInput, match="list does not allow"):
        await laptop.assign(folder=str(works.yard.root))
    with pytest.raises(InvalidInput, match="rules out unconfined access"):
        await laptop.assign(access_profile="unconfined")

    async def choices():
        found = await works(get_run_choices, works.project, "laptop", by=laptop.owner)
        return not found.checkouts and found

    laptop.tell(checkouts=False)
    assert (await soon(choices)).own_computer
    with pytest.raises(InvalidInput, match="laptop allows no checkouts"):
        await laptop.assign()


async def test_an_offline_computer_keeps_runs_queued_and_their_folders_are_checked_when_it_is_back(
    works, laptop
):
    repository(laptop.folder, {"a.txt": "one\n"})
    await laptop.lapse()
    run, astray = await laptop.assign(folder="~/app"), await laptop.assign(folder=str(works.yard.root))
    with pytest.raises(InvalidInput, match="whole path"):
        await laptop.assign(folder="app")

    assert (await works.finish()).status == "done", "they hold up nobody else"
    run = await works(get_run, run.id)
    assert (run.status, run.folder, run.computer.online) == ("queued", "~/app", False)
    assert run.reason == "The computer laptop is offline. The run starts there when it is back."

    await laptop.connect()
    run = await laptop.until(run, "done")
    assert (run.folder, run.settings.git) == (str(laptop.folder), "commit")
    assert "list does not allow" in (await laptop.until(astray, "failed")).reason


async def test_an_expired_lease_interrupts_a_run_which_frees_its_slot_and_goes_on_only_there(works, laptop):
    await works(update_run_queue, works.project, RunQueueChange(slots=1))
    run = await mid_command(laptop)
    await laptop.lapse()

    run = await laptop.until(run, "interrupted")
    assert run.reason.startswith("The computer laptop is offline. The run was interrupted")
    assert (await works(get_run_queue, works.project)).slots_in_use == 0
    assert (await works.finish()).status == "done"

    await laptop.connect()
    done = await laptop.until(run, "done")
    assert (done.computer.id, done.started_at) == (laptop.id, run.started_at)
    assert "outcome unknown" in works.model.requests[-1].text
    assert [file.path for file in done.changed_files] == ["count"]
    assert (laptop.folder / "count").read_text() == "ran\n"


async def test_a_stop_that_cannot_be_confirmed_says_so_and_the_diff_comes_with_the_computer(works, laptop):
    run = await mid_command(laptop)
    await laptop.cut()
    asked = await works(stop_run, run.id)
    assert (asked.stop_unconfirmed, asked.reason) == (True, UNCONFIRMED)

    await laptop.lapse()
    ended = await laptop.until(run, "stopped")
    assert (ended.stop_unconfirmed, ended.reason) == (True, UNCONFIRMED)
    assert ended.uncovered == ["whatever it changed, since its folder cannot be reached"]
    [result] = [event for event in await works.runtime.log.read(run.id) if event.type == "tool_finished"]
    assert result.text == f"Interrupted, outcome unknown. {UNCONFIRMED}"
    with pytest.raises(Conflict, match="Its diff comes when that is back"):
        await works(get_run_changes, run.id, by=laptop.owner)

    async def confirmed():
        found = await works(get_run, run.id, by=laptop.owner)
        return not found.stop_unconfirmed and found

    servers = [asyncio.create_task(keep_recording(works.runtime)) for _ in range(2)]
    await laptop.connect()
    back = await soon(confirmed)
    await collect(works.runtime, Located(laptop.id, back.folder))
    assert (back.status, back.reason, back.uncovered, back.files_changed) == ("stopped", None, [], 1)
    [file] = (await works(get_run_changes, run.id, by=laptop.owner)).files
    await works(reject_change, run.id, ChangePart(file=file.id), by=laptop.owner)
    assert not (laptop.folder / "count").exists()
    assert [event.type for event in await works.runtime.log.read(run.id)].count("changes_recorded") == 1
    await laptop.until(await works.assign(continues=run.id, by=laptop.owner), "done")
    for server in servers:
        server.cancel()


@pytest.mark.parametrize(
    ("fate", "why"),
    [
        ("gone", "its folder had gone when its computer was back"),
        ("unlisted", "its computer no longer allowed its folder to be read"),
        ("forgotten", "its folder could not be recorded when its computer was back"),
        ("revoked", "its computer is no longer paired"),
    ],
)
async def test_a_stopped_run_whose_diff_can_never_be_taken_is_settled_and_says_why(works, laptop, fate, why):
    run = await mid_command(laptop)
    await laptop.cut()
    await works(stop_run, run.id)
    await laptop.lapse()
    await laptop.until(run, "stopped")
    if fate == "revoked":
        await works(revoke_computer, laptop.id, by=laptop.owner)
    else:
        if fate == "unlisted":
            laptop.tell(folders=())
        else:
            shutil.rmtree(laptop.folder if fate == "gone" else laptop.data / "state/snapshots")
        await laptop.connect()

    async def settled():
        found = await works(get_run, run.id, by=laptop.owner)
        return not found.stop_unconfirmed and found

    servers = [asyncio.create_task(keep_recording(works.runtime)) for _ in range(2)]
    back = await soon(settled)
    for server in servers:
        server.cancel()
    assert back.uncovered == [f"whatever it changed, since {why}"]
    log = await works.runtime.log.read(run.id)
    told = [_aside(event) for event in log if event.type == "changes_recorded"]
    assert told == [f"The run has no record of whatever it changed, since {why}."]
    with pytest.raises(Conflict, match="This run has no diff"):
        await works(get_run_changes, run.id, by=laptop.owner)


async def test_no_page_waits_out_the_lease_of_a_computer_that_is_silent_or_refuses(
    works, laptop, monkeypatch
):
    await works(update_run_queue, works.project, RunQueueChange(slots=1))  # so that a second run stays queued
    run, unknown = await mid_command(laptop), ["its changes, for as long as its folder cannot be reached"]
    assert (await works(get_run, run.id)).uncovered == []
    laptop.tell(folders=())
    assert (await works(get_run, run.id)).uncovered == unknown

    monkeypatch.setattr("workyard.computer.remote.line.DOUBTFUL_BEATS", 0.05)
    laptop.ends[1].losing = True
    silent = await works(get_run, run.id)
    assert (silent.computer.online, silent.uncovered) == (True, unknown)
    with pytest.raises(Offline, match="The computer laptop is offline"):
        await works(list_files, silent.workspace, by=laptop.owner)
    assert (await laptop.assign(folder="~/app")).status == "queued"
    assert laptop.tethers._tethers[laptop.id].machine, "its lease goes on"


async def test_revoking_a_computer_fails_its_runs(works, laptop):
    run, behind = await mid_command(laptop), await laptop.assign(folder="~/app")
    await works(revoke_computer, laptop.id, by=laptop.owner)

    for each in (run, behind):
        assert (await laptop.until(each, "failed")).reason == "The computer laptop is no longer paired."
    [result] = [event for event in await works.runtime.log.read(run.id) if event.type == "tool_finished"]
    assert result.text == "Interrupted, outcome unknown. The computer laptop is no longer paired."
    with pytest.raises(NotFound, match="no longer paired"):
        await works.assign(continues=run.id, by=laptop.owner)
    await works(delete_run, run.id, by=laptop.owner)
