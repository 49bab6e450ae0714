"""Two servers and two workers on PostgreSQL, of which one worker is killed and the other frozen."""

import signal
import threading
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import timeline
from tests.support.cluster import Cluster
from tests.support.postgres import on_postgres
from tests.support.scripted import ScriptedModel, call, hang, say
from tests.support.yard import THOROUGH, eventually, is_running, of_type

RUNS = 200 if THOROUGH else 12
COUNTED = "echo ran >> count"


class Script:
    def __init__(self, marker):
        self.marker, self.asked_to_write, self.frozen = marker, threading.Event(), threading.Event()

    def __call__(self, request):
        if request.results:
            return say("Done.")
        if "Talk" in request.text:
            return say("The first half, ") + hang() + say("and the second.")
        if "Write late" in request.text:
            if self.asked_to_write.is_set():
                return say("Written by nobody.")
            self.asked_to_write.set()
            self.frozen.wait()
            return call("fs_write", path="late", content="From the frozen worker.")
        if "Block" in request.text:
            return call("shell", command=f"{COUNTED}; sleep {self.marker}", timeout_s=600)
        return call("shell", command=COUNTED)


@pytest.fixture
def script():
    return Script(f"600.{id(object())}")


@pytest.fixture
def model(script):
    with ScriptedModel(script) as scripted:
        yield scripted
        script.frozen.set()
    assert scripted.refused == []


@pytest.fixture
def cluster(yard):
    with Cluster(yard) as running:
        yield running


@pytest.fixture
def server(cluster):
    return cluster.server("--no-runs")


def begun(cluster, run):
    return eventually(lambda: (folder := cluster.run(run)["folder"]) and (Path(folder) / "count").exists())


@on_postgres
def test_every_run_ends_once_though_one_worker_is_killed_and_another_frozen(
    cluster, server, page, model, script, yard
):
    other = cluster.server("--no-runs")
    cluster.set_queue(slots=2)
    freezing = cluster.worker()

    talk = cluster.assign("Talk", through=other)
    assert model.hanging.wait(60)
    page.goto(f"/runs/{talk}?tab=traces")
    expect(timeline(page)).to_contain_text("The first half,")
    assert cluster.runs_by_process()[freezing.id] == [talk]
    assert of_type(server.owner.events(talk), "model_replied") == []
    model.release()
    expect(timeline(page)).to_contain_text("The first half, and the second.")
    page.close()
    cluster.ended(talk)

    locking, late = cluster.assign("Block"), cluster.assign("Write late")
    begun(cluster, locking)
    assert script.asked_to_write.wait(60)
    dying = cluster.worker()
    begun(cluster, doomed := cluster.assign("Block"))
    held = cluster.runs_by_process()
    assert (set(held[freezing.id]), held[dying.id]) == ({locking, late}, [doomed])

    cluster.set_queue(paused=True, slots=4)
    jobs = [cluster.assign(f"Job {n}", through=(server, other)[n % 2]) for n in range(RUNS - 4)]
    cluster.set_queue(paused=False)
    for run in jobs[: len(jobs) // 4]:
        cluster.ended(run)
    dying.stop(signal.SIGKILL)
    cluster.ended(doomed)  # by the one worker that is left

    with cluster.frozen(freezing, hurried=not THOROUGH):
        script.frozen.set()
        dying.start()
        before = {run: cluster.ended(run) and other.owner.events(run) for run in (locking, late)}
        eventually(lambda: freezing.id not in cluster.runs_by_process())  # a last heartbeat may land late
        assert is_running(script.marker)  # its command did not freeze with it
    eventually(lambda: freezing.id in cluster.runs_by_process())
    eventually(lambda: not is_running(script.marker))
    folders = {run: Path(cluster.ended(run)["folder"]) for run in (locking, late, doomed, *jobs)}

    assert {run: server.owner.events(run) for run in before} == before
    assert not (folders[late] / "late").exists()
    endings = Counter(run for (run,) in yard.sql("SELECT conversation FROM events WHERE type = 'turn_ended'"))
    assert endings == dict.fromkeys([talk, locking, late, doomed, *jobs], 1)
    assert yard.sql("SELECT outcome, count(*) FROM runs GROUP BY outcome") == [("done", RUNS)]
    for run in (locking, doomed, *jobs):
        (result,) = of_type(server.owner.events(run), "tool_finished")
        count = folders[run] / "count"
        ran = count.read_text().count("ran") if count.exists() else 0
        assert ran == 1 or (ran, result["outcome"]) == (0, "interrupted")
        assert run in jobs or result["outcome"] == "interrupted"

    dying.stop()
    assert cluster.ended(cluster.assign("A job for the one that woke"))["status"] == "done"
