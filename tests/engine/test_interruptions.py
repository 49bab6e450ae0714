import signal
import sqlite3
import subprocess
from contextlib import closing
from uuid import uuid4

import pytest

from tests.support.scripted import call, calls, fail, hang, say
from tests.support.yard import eventually, is_running
from workyard.engine.state import State
from workyard.events import StopRequested, parse_event

HELD = "touch started; until [ -e go ]; do sleep 0.05; done"


def is_stopped(pid):
    return subprocess.check_output(["ps", "-o", "stat=", "-p", str(pid)], text=True).strip().startswith("T")


def has_pulsed_since(yard, file):
    """What changes well after a process's last sign of life is taken for someone else's work."""
    proofs = (yard.home / "state/processes").iterdir()
    return any(proof.stat().st_mtime >= file.stat().st_ctime for proof in proofs)


@pytest.mark.parametrize(("sent", "outcome"), [(signal.SIGINT, "stopped"), (signal.SIGKILL, "interrupted")])
def test_after_a_stop_or_a_kill_in_mid_command_each_call_has_one_result(yard, sent, outcome):
    marker = f"600.{uuid4().int}"
    sleeper = call("shell", command=f"echo so far; setsid sleep {marker} & echo x >> count; sleep {marker}")
    with yard.process(script=[calls(sleeper, call("shell", command="touch later"))]) as running:
        running.until("tool_started")
        eventually(lambda: (yard.root / "count").exists() and (yard.root / "count").read_text())
        eventually(lambda: has_pulsed_since(yard, yard.root / "count"))
        cut_off = running.end(sent)
    eventually(lambda: not is_running(marker))
    assert cut_off.code == (130 if sent == signal.SIGINT else -9)
    assert yard("conversations", "list", "--json").json[0]["status"] == outcome

    assert yard.run("--continue", cut_off.conversation, prompt="Something else").code == 0
    log = yard.log(cut_off.conversation)
    assert log.outcomes == [outcome, "skipped"]
    assert ("so far" if sent == signal.SIGINT else "outcome unknown") in yard.model.requests[-1].results[0]
    assert {path.name: path.read_text() for path in yard.root.iterdir()} == {"count": "x\n"}

    assert yard("undo", cut_off.conversation, "--yes", "--turn", 1).code == 0
    assert not any(yard.root.iterdir())


def test_a_kill_in_mid_reply_asks_the_model_again(yard):
    yard.forks = False
    with yard.process(script=[say("Half") + hang(), say("Whole")]) as running:
        running.until("turn_started")
        eventually(yard.model.hanging.is_set)
        conversation = running.end(signal.SIGKILL).conversation
    resumed = yard.resume(conversation)
    assert resumed.of("turn_resumed")[0]["recovered"]
    assert [reply["parts"][0]["text"] for reply in resumed.of("model_replied")] == ["Whole"]


def test_another_process_can_stop_a_retry_wait(yard):
    with yard.process(script=[fail(429, retry_after=500)]) as running:
        running.until("model_retried")
        assert yard("conversations", "stop", running.conversation, "--json").json["status"] == "stopped"
        assert running.end().code == 130


def test_steering_is_read_between_calls_and_a_queued_message_gets_its_own_turn(yard):
    with yard.process(
        script=[calls(call("shell", command=HELD), call("shell", command="touch no"))]
    ) as first:
        first.until("tool_started")
        on = ("--continue", first.conversation)
        with yard.process(*on, "--queue", prompt="Afterwards") as queued:
            queued.until("message_sent")
            with yard.process(*on, prompt="Right now") as steering:
                steering.until("message_sent")
                (yard.root / "go").touch()
                done, followed = first.end(), [queued.end(), steering.end()]

    assert done.outcomes == ["ok", "skipped"]
    assert [request.text.splitlines()[-1] for request in yard.model.requests] == [
        "Do it",
        "Right now",
        "Afterwards",
    ]
    assert [ending["turn"] for ending in done.of("turn_ended")] == [1, 2]
    assert all((other.code, other.events[-1]) == (0, done.events[-1]) for other in followed)


def test_a_stop_holds_queued_messages_until_the_person_goes_on(yard):
    waiting = yard.run("--guard", "safe", script=[call("shell", command="touch x")])
    assert yard.run("--continue", waiting.conversation, "--queue", prompt="Afterwards").code == 3
    yard("conversations", "stop", waiting.conversation)
    assert len(yard.model.requests) == 1

    assert yard.resume(waiting.conversation).code == 0
    assert yard.model.requests[-1].text.endswith("Afterwards")


def test_a_stricter_guard_applies_in_mid_turn_and_undo_waits_for_the_turn(yard):
    with yard.process(
        script=[calls(call("shell", command=HELD), call("shell", command="touch no"))]
    ) as running:
        running.until("tool_started")
        yard("conversations", "set", running.conversation, "--guard", "safe")
        assert "is at work" in yard("undo", running.conversation, "--yes").err
        (yard.root / "go").touch()
        assert running.end().code == 3


def test_a_frozen_process_cannot_write_once_its_lease_has_passed_on(yard):
    with (
        yard.process(script=[hang() + call("shell", command="touch stale"), say("Taken over")]) as frozen,
        closing(
            sqlite3.connect(frozen.until("turn_started") and yard.home / "state/workyard.db", timeout=30)
        ) as db,
    ):
        eventually(yard.model.hanging.is_set)
        db.execute("UPDATE logs SET renewed_at = '2000-01-01 00:00:00'")
        frozen.child.send_signal(signal.SIGSTOP)  # while it cannot be holding the database's lock
        eventually(lambda: is_stopped(frozen.child.pid))
        db.commit()
        assert yard.resume(frozen.conversation).code == 0
        yard.model.release()
        thawed = frozen.end(signal.SIGCONT)

    assert thawed.events == yard.log(frozen.conversation).events
    assert len(yard.log(frozen.conversation).of("model_replied")) == 1
    assert not (yard.root / "stale").exists()


def test_a_call_that_waited_for_the_folder_says_so_and_is_judged_again(yard):
    with yard.process(script=[call("shell", command=HELD), call("shell", command="touch no")]) as first:
        first.until("tool_started")
        with yard.process() as second:
            second.until("workspace_awaited")
            yard("conversations", "set", second.conversation, "--guard", "safe")
            second.until("settings_changed")
            (yard.root / "go").touch()
            assert (first.end().code, second.end().code) == (0, 3)


def test_a_stop_that_gets_in_just_before_its_turn_still_stops_it(yard):
    start, message, _, started, *_ = map(parse_event, yard.run().out.splitlines())
    state = State(start)
    for event in (message, StopRequested(by=start.by), started):
        state.apply(event)
    assert state.turn.stopping


def test_a_turn_can_be_stopped_when_its_folder_is_gone(yard):
    waiting = yard.run("--guard", "safe", script=[call("shell", command="touch x")])
    yard.root.rmdir()
    assert "does not exist" in yard.resume(waiting.conversation).err
    assert yard("conversations", "stop", waiting.conversation, "--json").json["status"] == "stopped"
    assert yard("decisions", "--json").json == []
