"""Runs: how soon a free slot is filled, and how soon the Runs page shows with a long history.

With one slot, each gap is from a run's `turn_ended` to the next run's taking of the slot, and to its first
request arriving at the model. The past runs are copies of a real one's rows, without its log. The page is
timed from the start of navigation to the first frame that shows the history.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import pairwise

from benchmarks.browser import WATCH
from benchmarks.figures import Figure
from benchmarks.stage import chromium, new_yard, signed_in
from tests.support.scripted import call, say
from tests.support.server import Server
from tests.support.yard import eventually

RUNS, PAST_RUNS, LOADS = 40, 10_000, 7
OPEN_RUNS = """[performance.now(), document.querySelector('a[href="/runs"]').click()][0]"""
HISTORY = 'a[href^="/runs/r_"]'
LISTS = {
    "the queue": ("queue", {}),
    "the history": ("runs", {"ended": True}),
    "a search that finds nothing": ("runs", {"ended": True, "search": "none"}),
}


def copy_first(db: sqlite3.Connection, table: str, rows: str, **changed: str) -> None:
    """Of a table's first row, once for each of `rows`. All that is given is SQL."""
    columns = (changed.get(row[1], f'first."{row[1]}"') for row in db.execute(f"PRAGMA table_info({table})"))
    first = f"(SELECT * FROM {table} WHERE rowid = 1) AS first"
    db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {rows}, {first}")


def add_history(server: Server, count: int) -> None:
    up = f"(WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT {count}) SELECT n FROM up)"
    ended = "datetime(ended_at, -n || ' minutes') || '.000000'"
    with closing(sqlite3.connect(server.yard.home / "state/workyard.db", timeout=30)) as db, db:
        copy_first(db, "tasks", up, id="'t_' || n", title="'Past job ' || n")
        copy_first(db, "runs", up, id="'r_' || n", task="'t_' || n", ended_at=ended)


def fill_slots(server: Server, count: int) -> Iterator[Figure]:
    owner, project, model = server.owner, f"/projects/{server.owner.project}", server.yard.model
    before = len(model.requests)
    owner.ok("PATCH", f"{project}/queue", {"paused": True, "slots": 1})
    ids = [owner.ok("POST", f"{project}/runs", {"task": {"title": f"Job {n}"}})["id"] for n in range(count)]
    owner.ok("PATCH", f"{project}/queue", {"paused": False})
    for done in range(1, RUNS + 1):
        eventually(lambda done=done: len(model.requests) >= before + 2 * done)
    eventually(lambda: owner.ok("GET", f"/runs/{ids[RUNS - 1]}")["ended_at"])
    epoch, taken, asked = time.time() - time.perf_counter(), [], []
    for (earlier, later), request in zip(pairwise(ids[:RUNS]), model.requests[before + 2 :: 2], strict=False):
        freed = datetime.fromisoformat(owner.events(earlier)[-1]["at"]).timestamp()
        started = datetime.fromisoformat(owner.ok("GET", f"/runs/{later}")["started_at"]).timestamp()
        taken.append(1000 * (started - freed))
        asked.append(1000 * (epoch + request.arrived - freed))
    yield Figure("Runs queued", count)
    yield Figure.of("A free slot is taken", taken, "ms", 250)
    yield Figure.of("Its run's first request reaches the model", asked, "ms")


def read_lists(server: Server) -> Iterator[Figure]:
    for name, (path, query) in LISTS.items():
        taken = []
        for _ in range(LOADS):
            began = time.perf_counter()
            server.owner.ok("GET", f"/projects/{server.owner.project}/{path}", **query)
            taken.append(1000 * (time.perf_counter() - began))
        yield Figure.of(f"Server, {name}", taken, "ms")


def load_page(server: Server) -> Iterator[Figure]:
    cold: list[float] = []
    warm: list[float] = []
    inside: list[float] = []
    with chromium() as browser:
        for _ in range(LOADS):
            with signed_in(browser, server) as context:
                page = context.new_page()
                page.add_init_script(WATCH % HISTORY)
                for taken in (cold, warm):
                    with page.expect_console_message(lambda message: message.type == "log") as shown_at:
                        page.goto("/runs", wait_until="commit")
                    taken.append(float(shown_at.value.text))
                    page.wait_for_timeout(500)
                page.goto("/settings/account")
                page.wait_for_selector('a[href="/runs"]')
                page.wait_for_timeout(1000)
                with page.expect_console_message(lambda message: message.type == "log") as shown_at:
                    clicked = page.evaluate(OPEN_RUNS)
                inside.append(float(shown_at.value.text) - clicked)
    yield Figure.of("The page, opened from another of the app's", inside, "ms", 300)
    yield Figure.of("The page, loaded again", warm, "ms", 300)
    yield Figure.of("The page, in a new browser with nothing cached", cold, "ms", 300)


def run_one(server: Server) -> None:
    run = server.owner.ok("POST", f"/projects/{server.owner.project}/runs", {"task": {"title": "Pattern"}})
    eventually(lambda: server.owner.ok("GET", f"/runs/{run['id']}")["ended_at"])


def measure(scale: int) -> Iterator[Figure]:
    def work(request):
        return say("Done.") if request.results else call("shell", command="echo done > result")

    with new_yard(work) as yard, Server(yard) as server:
        run_one(server)
        add_history(server, PAST_RUNS * scale)
        yield Figure("Past runs", PAST_RUNS * scale)
        yield from read_lists(server)
        yield from load_page(server)
        yield from fill_slots(server, RUNS * scale)
