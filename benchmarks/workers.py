"""Workers on PostgreSQL: throughput with one and with two, what limits it, and how late a token crosses.

Two servers take no runs, and each worker has 8 slots. A run is two model requests around a shell command that
writes a file, with the sandbox, snapshots and synced commits on. The clock runs until 100 runs have ended
with a model that answers at once, and three for each slot with one that takes 2 seconds. At a larger scale,
that many more wait in the queue behind them. PostgreSQL is on the same machine, over TCP, and its write lock
is sampled 20 times a second.
"""

import json
import re
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean

import httpx2
import psycopg

from benchmarks.figures import Figure
from benchmarks.stage import cpu_seconds, new_yard
from tests.support.cluster import Cluster, Worker
from tests.support.postgres import PostgresServer
from tests.support.scripted import call, hang, say
from tests.support.scripted.server import Script
from tests.support.yard import eventually

RUNS, SLOTS, CROSSINGS, SLOW_SECONDS = 100, 8, 9, 2

_LOOK = """SELECT
    (SELECT count(*) FROM runs WHERE phase = 'ended'),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = 0),
    (SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()) - 1"""


@contextmanager
def synced_postgres() -> Iterator[PostgresServer]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        (postgres := PostgresServer(Path(folder), port).create()).start(synced=True)
        try:
            yield postgres
        finally:
            postgres.stop()


@contextmanager
def new_cluster(script: Script) -> Iterator[Cluster]:
    with synced_postgres() as postgres, new_yard(script) as yard:
        yard.env["WORKYARD_DATABASE_URL"] = postgres.url("postgres")
        with Cluster(yard) as cluster:
            yield cluster


def script(slow: threading.Event, request):
    if "Hang" in request.text:
        return hang()
    if "Talk" in request.text:
        time.sleep(0.5)  # for the reader to begin following
        return say(f"<{time.monotonic()}>") + hang()
    time.sleep(SLOW_SECONDS * slow.is_set())
    return say("Done.") if request.results else call("shell", command="echo done > result")


def fill_queue(cluster: Cluster, runs: int) -> None:
    [(waiting,)] = cluster.yard.sql("SELECT count(*) FROM runs WHERE phase != 'ended'")
    if waiting < runs:
        cluster.set_queue(paused=True)
        for number in range(runs - waiting):
            cluster.assign(f"Job {number}")


def throughput(cluster: Cluster, workers: list[Worker], runs: int, pace: str) -> list[Figure]:
    fill_queue(cluster, runs)
    pids, looks = [worker.process.pid for worker in workers], []
    with psycopg.connect(cluster.yard.env["WORKYARD_DATABASE_URL"], autocommit=True) as db:
        wanted, worked, began = db.execute(_LOOK).fetchone()[0] + runs, cpu_seconds(*pids), time.monotonic()
        cluster.set_queue(paused=False)
        while (look := db.execute(_LOOK).fetchone())[0] < wanted:
            looks.append(look)
            time.sleep(0.05)
        seconds, worked = time.monotonic() - began, cpu_seconds(*pids) - worked
        assert db.execute("SELECT DISTINCT outcome FROM runs WHERE phase = 'ended'").fetchall() == [("done",)]
    case = f"{('One worker', 'Two workers')[len(workers) - 1]}, {pace} model"
    return [
        Figure(f"{case}: runs a minute", 60 * runs / seconds),
        Figure(f"{case}: workers' CPU a run", 1e3 * worked / runs, "ms"),
        Figure(f"{case}: write lock held", 100 * mean(bool(look[1]) for look in looks), "%"),
        Figure(f"{case}: most connections", max(look[2] for look in looks)),
    ]


def crossing(cluster: Cluster) -> Figure:
    owner, delays = cluster.owner, []
    for _ in range(CROSSINGS):
        run = cluster.assign("Talk")
        eventually(lambda run=run: cluster.run(run)["conversation"])
        with owner.stream("GET", "/stream", params={"follow": f"{run}:0"}) as response:
            notices = (json.loads(event.data) for event in httpx2.EventSource(response))
            delta = next(notice for notice in notices if notice["kind"] == "delta")
        delays.append(1e3 * (time.monotonic() - float(re.findall(r"[\d.]+", delta["text"])[0])))
        owner.ok("POST", f"/runs/{run}/stop")
        cluster.ended(run)
    return Figure.of("A token, from the model through a worker and a server", delays, "ms")


def takeover(cluster: Cluster, workers: list[Worker], ending: signal.Signals) -> Figure:
    """Until another worker asks the model. The one that it ends is started again."""
    hanging = cluster.yard.model.hanging
    hanging.clear()
    run = cluster.assign("Hang")
    hanging.wait()
    hanging.clear()
    (leaving,) = (worker for worker in workers if run in cluster.runs_by_process()[worker.id])
    leaving.process.send_signal(ending)
    began = time.monotonic()
    hanging.wait()
    seconds = time.monotonic() - began
    leaving.stop()
    cluster.owner.ok("POST", f"/runs/{run}/stop")
    cluster.ended(run)
    leaving.start()
    return Figure(f"Takeover after {ending.name}", seconds, "s")


def measure(scale: int) -> Iterator[Figure]:
    slow, workers = threading.Event(), []
    with new_cluster(partial(script, slow)) as cluster:
        for _ in range(2):
            cluster.server("--no-runs")
        cluster.set_queue(slots=SLOTS)
        yield Figure("Runs in the queue", RUNS * scale)
        fill_queue(cluster, RUNS * scale if scale > 1 else 0)
        while len(workers) < 2:
            workers.append(cluster.worker())
            slow.clear()
            throughput(cluster, workers, SLOTS * len(workers), "cold")
            yield from throughput(cluster, workers, RUNS, "an instant")
            slow.set()
            yield from throughput(cluster, workers, 3 * SLOTS * len(workers), f"a {SLOW_SECONDS} s")
        if scale == 1:  # these need an empty queue
            yield crossing(cluster)
            for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
                yield takeover(cluster, workers, ending)
