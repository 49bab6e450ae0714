from tests.support.scripted import call, say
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


def test_a_run_that_waits_on_a_person_goes_on_with_a_second_wait(yard):
    run = assign(yard, "--folder", yard.root, "--mode", "ask", script=[call("shell", command="touch f")])
    waiting = yard("runs", "wait", run)
    [decision] = yard("decisions", "--json").json
    assert waiting.code == 3
    assert f"workyard approve {decision['id']}" in waiting.out
    assert f"workyard runs wait {run}" in yard("approve", decision["id"]).out
    assert yard("runs", "wait", run, "--json").code == 0
    assert (yard.root / "f").exists()
