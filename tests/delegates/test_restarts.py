"""Delegates on the command line, and across the death of their process."""

import asyncio
import signal

from tests.support.casting import cast, requests_of
from tests.support.scripted import call, calls, hang
from tests.support.yard import eventually
from workyard.conversations.delegation.delegates import list_delegates
from workyard.conversations.runtime import Runtime


def test_with_no_server_approvals_are_stored_and_resume_goes_on(yard):
    cast(
        yard.model,
        Do=[calls(call("delegate", task="Far", background=True), call("delegate", task="Ann"))],
        Far=[call("fs_write", path="far", content="x")],
        Ann=[call("fs_write", path="ann", content="x")],
    )
    shown = yard("run", "Do it", "-C", yard.root, "--guard", "safe")
    far, ann = sorted(yard("decisions", "--json").json, key=lambda decision: decision["delegate"])
    assert (shown.code, far["id"] in shown.out, ann["id"] in shown.out) == (3, True, True)

    assert f"workyard resume {ann['conversation']}" in yard("approve", ann["id"]).out
    assert yard.resume(ann["conversation"]).code == 3
    yard("approve", far["id"])
    resumed = yard("resume", far["conversation"])
    assert (resumed.code, "Background report" in resumed.out) == (0, True)
    assert sorted(path.name for path in yard.root.iterdir()) == ["ann", "far"]


def test_a_kill_with_delegates_at_work_starts_nothing_twice_and_loses_no_report(yard):
    cast(
        yard.model,
        Do=[calls(call("delegate", task="Far", background=True), call("delegate", task="Ann"))],
        Far=[hang() + call("shell", command="echo far >> ran")],
        Ann=[call("shell", command="echo ann >> ran; sleep 600")],
    )
    ran = yard.root / "ran"
    with yard.process() as running:
        running.until("delegate_started")
        eventually(lambda: ran.exists() and ran.read_text() and requests_of(yard.model, "Far"))
        conversation = running.end(signal.SIGKILL).conversation
    yard.model.release()
    assert yard.resume(conversation).code == 0

    log = yard.log(conversation)
    assert (log.outcomes, ran.read_text()) == (["ok", "ok"], "ann\nfar\n")
    assert (len(log.of("delegate_started")), len(log.of("delegate_reported"))) == (2, 1)
    assert requests_of(yard.model, "Ann")[-1].results[0].startswith("Interrupted, outcome unknown")
    assert requests_of(yard.model, "Do")[-1].text.count("Far is done.") == 1


def test_resume_waits_for_a_delegate_that_wakes_between_two_of_its_looks(yard, monkeypatch):
    cast(
        yard.model,
        Do=[call("delegate", task="Far", background=True)],
        Far=[call("shell", command="touch far")],
    )
    conversation = yard.run("--guard", "safe").conversation
    yard("approve", yard("decisions", "--json").json[0]["id"])
    advance, looked = Runtime._advance, asyncio.Event()

    async def advance_after_a_look(runtime, advanced):
        await looked.wait()
        await advance(runtime, advanced)

    async def look_and_linger(runtime, caller, parent):
        found = await list_delegates(runtime, caller, parent)
        looked.set()
        await runtime.deliveries.finished(parent)
        return found

    monkeypatch.setattr(Runtime, "_advance", advance_after_a_look)
    monkeypatch.setattr("workyard.cli.follow.list_delegates", look_and_linger)
    assert yard.resume(conversation).code == 0
    assert (yard.root / "far").exists()
