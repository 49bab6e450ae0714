import re

import pytest

from tests.support.keyboard import at_a_terminal
from tests.support.scripted import call, hang, say
from tests.support.works import repository


def assign(yard, *flags, script=(), title="Do it"):
    yard.model.then(*script)
    queued = yard("assign", title, "--json", *flags)
    assert queued.code == 0, queued.err
    return queued.json["id"]


def test_with_no_server_a_run_is_queued_and_waiting_carries_it_out(yard, monkeypatch):
    repository(yard.root, {"a.txt": "one\n"})
    monkeypatch.chdir(yard.root)
    yard.model.then(call("shell", command="echo two > a.txt; exit 7"), say("Changed it."))
    queued = yard("assign", "Fix it", "--repo", ".", "--json")
    run = queued.json["id"]
    assert (queued.json["status"], yard.model.requests) == ("queued", [])
    assert f"workyard runs wait {run}" in queued.err

    waited = yard("runs", "wait", run)
    assert waited.code == 0
    [listed] = yard("runs", "list", "--json").json
    assert listed == yard("runs", "show", run, "--json").json == yard("runs", "wait", run, "--json").json
    assert (listed["changed_files"][0]["path"], listed["commands"][0]["exit_code"]) == ("a.txt", 7)
    assert (yard.root / "a.txt").read_text() == "one\n"


def test_waiting_prints_the_steps_of_a_run_whether_or_not_it_has_ended_by_then(yard):
    earlier = assign(yard, script=[say("Began it.")])
    yard("runs", "wait", earlier)
    yard.model.then(call("shell", command="echo one"), say("Said it."))
    run = yard("runs", "follow-up", earlier, "Go on", "--json").json["id"]
    during, after = yard("runs", "wait", run).out, yard("runs", "wait", run).out
    assert during == after
    assert [after.count(words) for words in ("Began it.", "> Go on", "Said it.")] == [0, 1, 1]


def test_a_run_that_waits_on_a_person_goes_on_with_a_second_wait(yard):
    run = assign(yard, "--folder", yard.root, "--mode", "ask", script=[call("shell", command="touch f")])
    waiting = yard("runs", "wait", run)
    [decision] = yard("decisions", "--json").json
    assert waiting.code == 3
    behind = yard("runs", "wait", assign(yard, "--folder", yard.root))
    assert (behind.code, f"workyard runs wait {run}" in behind.out) == (3, True)
    assert f"workyard approve {decision['id']}" in waiting.out
    assert f"workyard runs wait {run}" in yard("approve", decision["id"]).out
    assert yard("runs", "wait", run, "--json").code == 0
    assert (yard.root / "f").exists()


def test_only_what_was_given_is_sent_and_a_follow_up_keeps_the_rest(yard):
    (notes := yard.root / "notes.txt").write_text("Mind the gap.")
    flags = [
        "--mode",
        "unattended",
        "--max-tool-calls",
        1,
        "--no-git-sign-in",
        "--allow-host",
        "docs.example",
    ]
    yard.env["WORKYARD_BASE_URL"] = None
    script = [call("ask", question="Which?", recommended="Left"), call("fs_glob", pattern="*")]
    yard.model.then(*script)
    flags += ["--description", "All of it.", "--instructions", "Gently."]
    first = yard("assign", "Do it", *flags, "--base-url", yard.model.url, "--attach", notes, "--wait")
    assert first.code == 4
    assert "Which? → Left" in first.out
    assert re.findall(r"^> (.+)", first.out, re.MULTILINE) == ["Do it", "All of it.", "Gently."]
    assert "notes.txt" in yard.model.requests[0].text

    [run] = yard("runs", "list", "--json").json
    again = yard("runs", "follow-up", run["id"], "Go on", "--max-steps", 9, "--wait", "--json")
    assert (again.code, again.json["continues"]) == (0, run["id"])
    assert again.json["settings"] == run["settings"] | {"budget": run["settings"]["budget"] | {"steps": 9}}


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([], "Give either a TITLE"),
        ([" "], "TITLE:"),
        (["Do it", "--repo", ".", "--folder", "."], "one of --repo and --folder"),
        (["Do it", "--max-tool-calls", "0"], "--max-tool-calls:"),
        (["Do it", "--attach", "missing.txt"], "no file missing.txt"),
        (["Do it", "--attach", __file__, "--profile", "Nope"], "no run profile"),
    ],
)
def test_a_refused_assignment_names_its_cause_and_leaves_no_task(yard, arguments, told):
    refused = yard("assign", *arguments)
    assert (refused.code, refused.out) == (2, "")
    assert told in refused.err
    assert yard("tasks", "list", "--json").json == []


def test_waiting_ends_for_a_paused_queue_a_missing_folder_and_a_stop(yard):
    run = assign(yard, "--folder", yard.root)
    yard("runs", "pause")
    paused = yard("runs", "wait", run)
    assert (paused.code, "workyard runs resume" in paused.out) == (3, True)

    yard("runs", "resume")
    yard.root.rmdir()
    blocked = yard("runs", "wait", run, "--json")
    assert (blocked.code, blocked.json["status"], "is missing" in blocked.err) == (1, "blocked", True)
    assert yard("runs", "retry", run, "--json").json["status"] == "queued"
    assert yard("runs", "stop", run, "--json").json["status"] == "stopped"
    assert yard("runs", "wait", run).code == 130
    assert yard.model.requests == []


def test_tasks_and_runs_are_managed_and_their_words_stay_text(yard):
    task = yard("tasks", "create", "Plan", "--description", "Clear \x1b[2J it", "--json").json["id"]
    edited = yard("tasks", "edit", task, "--tier", "high", "--owner", "assistant", "--json").json
    assert (edited["tier"], edited["owner_name"], edited["page"]) == ("high", "assistant", "Clear \x1b[2J it")
    run = yard("assign", "--task", task, "--json").json["id"]
    assert yard("runs", "tag", run, "nightly", "docs").out == "Its tags: docs, nightly.\n"
    assert yard("runs", "list", "--tag", "docs").out.startswith(f"{run}\tqueued")
    shown = yard("tasks", "show", task).out
    assert (f"{run} · queued" in shown, "Clear \\x1b[2J it" in shown) == (True, True)
    assert yard("runs", "slots", 5, "--json").json["slots"] == 5
    assert yard("runs", "profiles").out.startswith("Quick (default)\tauto")
    assert yard("tasks", "delete", task, "--yes").code == 0
    assert yard("runs", "list", "--json").json == []


def test_at_a_terminal_a_run_asks_in_place_and_ctrl_c_stops_it(yard):
    script = [call("shell", command="touch f"), say("Half done") + hang()]
    run = assign(yard, "--folder", yard.root, "--mode", "ask", script=script)
    with at_a_terminal(yard, "runs", "wait", run) as child:
        child.expect_exact("Allow?")
        child.sendline("y")
        child.expect_exact("Half done")
        child.sendintr()
        assert child.exit_code() == 130
    stopped = yard("runs", "show", run, "--json").json
    assert (stopped["status"], stopped["changed_files"][0]["path"]) == ("stopped", "f")
