import json
import random
import signal
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

import pytest

from tests.support.scripted import ScriptedModel, call, hang, say
from tests.support.server import Server
from tests.support.works import git, repository
from tests.support.yard import THOROUGH, Yard, eventually, of_type

RUNS, SLOTS, KILLS = (200, 4, 6) if THOROUGH else (12, 4, 2)


def work(request):
    """Each run leaves one line in a ledger, however it goes."""
    if request.results:
        return say("Done.")
    number = request.text.partition("Job ")[2].split()[0]
    return call("shell", command=f"echo {number} >> ledger; sleep 0.02")


def most_at_once(spans):
    edges = sorted(edge for start, end in spans for edge in ((start, 1), (end, -1)))
    return max(accumulate(step for _, step in edges))


@pytest.mark.timeout(600)
def test_queued_runs_each_end_once_however_often_the_server_is_killed(tmp_path):
    chance = random.Random(4)
    with ScriptedModel(work) as model, Server(yard := Yard(tmp_path, model)) as server:
        owner, origin = server.owner, repository(tmp_path / "origin", {"a": "a"})
        project = f"/projects/{owner.project}"
        owner.ok("PATCH", f"{project}/queue", {"paused": True, "slots": SLOTS})
        places = {1: {"folder": str(yard.root)}, 7: {"repository": str(origin)}}
        for number in range(RUNS):
            owner.ok(
                "POST", f"{project}/runs", {"task": {"title": f"Job {number}"}} | places.get(number % 10, {})
            )
        model.then(hang())  # so that the first kill cuts a run off, even if the others are between turns
        owner.ok("PATCH", f"{project}/queue", {"paused": False})

        kills = chance.sample(range(1, 2 * RUNS - 2 * SLOTS), KILLS)
        for requests in range(1, 2 * RUNS):
            eventually(lambda requests=requests: len(model.requests) >= requests)
            if requests in kills:
                server.stop(signal.SIGKILL)
                server.start()
        eventually(
            lambda: not (queue := owner.ok("GET", f"{project}/queue"))["slots_in_use"] + len(queue["up_next"])
        )
        runs = owner.ok("GET", f"{project}/runs", limit=RUNS)["runs"]

    assert Counter(run["status"] for run in runs) == {"done": RUNS}
    logs = defaultdict(list)
    with yard.database() as db:
        for run, event in db.execute("SELECT conversation, json FROM events ORDER BY seq"):
            logs[run].append(json.loads(event))
    lines = Counter(
        line
        for ledger in {Path(run["folder"], "ledger") for run in runs}
        if ledger.exists()
        for line in ledger.read_text().split()
    )
    for run in runs:
        log = logs[run["id"]]
        counts = Counter(event["type"] for event in log)
        assert [counts[kind] for kind in ("turn_started", "tool_started", "tool_finished", "turn_ended")] == [
            1
        ] * 4
        cut_off = of_type(log, "tool_finished")[0]["outcome"] == "interrupted"
        assert lines[run["title"].split()[1]] in ((0, 1) if cut_off else (1,))
    assert any(of_type(log, "turn_resumed") for log in logs.values()), "no kill cut a run off"

    def spans(wanted):
        return [(run["started_at"][:-1], run["ended_at"][:-1]) for run in wanted]

    assert most_at_once(spans(runs)) == SLOTS
    assert most_at_once((log[0]["at"][:-1], log[-1]["at"][:-1]) for log in logs.values()) <= SLOTS
    assert most_at_once(spans(run for run in runs if run["kind"] == "folder")) == 1


def test_uncommitted_work_and_a_waiting_decision_outlast_a_reboot(yard, server, tmp_path):
    owner, origin = server.owner, repository(tmp_path / "origin", {"a": "a"})
    yard.model.then(
        call("shell", command="echo one > one && git add one && git commit -qm One && echo two > two"),
        call("ask", question="Commit the rest?"),
        call("shell", command="git add two && git commit -qm Two"),
    )
    new = {"task": {"title": "Count"}, "repository": str(origin)}
    path = "/runs/" + owner.ok("POST", f"/projects/{owner.project}/runs", new)["id"]
    [decision] = eventually(lambda: owner.ok("GET", path)["decisions"])
    server.stop(signal.SIGKILL)
    server.start()
    owner.ok("POST", f"/decisions/{decision['id']}/answer", {"answer": "answered", "text": "Yes"})
    run = eventually(lambda: (found := owner.ok("GET", path))["ended_at"] and found)

    assert (run["status"], [command["exit_code"] for command in run["commands"]]) == ("done", [0, 0])
    assert [file["path"] for file in run["changed_files"]] == ["one", "two"]
    assert git(run["folder"], "log", "--format=%s").split() == ["Two", "One", "Begin"]
