"""Runs: how soon a free slot is filled, and how soon the Runs page shows with a long history.

    scripts/with-env python -m benchmarks.runs

With one slot, each gap is from a run's `turn_ended` to the next run's taking of the slot, and to its first
request arriving at the model. The past runs are copies of a real one's rows, without its log. The page is
timed from the start of navigation to the first frame that shows the history.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.browser import WATCH, signed_in
from tests.browser.conftest import CHROMIUMS
from tests.support.scripted import ScriptedModel, call, say
from tests.support.server import Server
from tests.support.yard import Yard, eventually

RUNS, PAST_RUNS, LOADS = 40, 10_000, 9
OPEN_RUNS = """[performance.now(), document.querySelector('a[href="/runs"]').click()][0]"""
HISTORY = 'a[href^="/runs/r_"]'


def spread(seconds: list[float]) -> str:
    return f"median {1e3 * median(seconds):.0f} ms, worst {1e3 * max(seconds):.0f}"


def fill_slots(server: Server, model: ScriptedModel) -> None:
    owner, project = server.owner, f"/projects/{server.owner.project}"
    owner.ok("PATCH", f"{project}/queue", {"paused": True, "slots": 1})
    ids = [owner.ok("POST", f"{project}/runs", {"task": {"title": f"Job {n}"}})["id"] for n in range(RUNS)]
    owner.ok("PATCH", f"{project}/queue", {"paused": False})
    eventually(lambda: len(model.requests) == 2 * RUNS)
    eventually(lambda: owner.ok("GET", f"/runs/{ids[-1]}")["ended_at"])
    epoch, taken, asked = time.time() - time.perf_counter(), [], []
    for (earlier, later), request in zip(pairwise(ids), model.requests[2::2], strict=True):
        freed = datetime.fromisoformat(owner.events(earlier)[-1]["at"]).timestamp()
        taken.append(
            datetime.fromisoformat(owner.ok("GET", f"/runs/{later}")["started_at"]).timestamp() - freed
        )
        asked.append(epoch + request.arrived - freed)
    print(f"A free slot is taken: {spread(taken)}; target 250")
    print(f"Its run's first request reaches the model: {spread(asked)}")


def add_history(server: Server) -> None:
    with closing(sqlite3.connect(server.yard.home / "state/workyard.db")) as db, db:
        for table, changed in (
            ("tasks", {"id": "'t_' || n", "title": "'Past job ' || n"}),
            (
                "runs",
                {
                    "id": "'r_' || n",
                    "task": "'t_' || n",
                    "ended_at": "datetime(ended_at, -n || ' minutes') || '.000000'",
                },
            ),
        ):
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            db.execute(
                f"WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT {PAST_RUNS}) "
                f"INSERT INTO {table} SELECT {', '.join(changed.get(name, name) for name in columns)} "
                f"FROM up, (SELECT * FROM {table} LIMIT 1)"
            )


def load_page(server: Server) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, CHROMIUMS))))
        cold, warm, inside = [], [], []
        for _ in range(LOADS):
            with signed_in(browser, server) as context:
                page = context.new_page()
                page.add_init_script(WATCH % HISTORY)
                for seconds in (cold, warm):
                    with page.expect_console_message(lambda message: message.type == "log") as shown_at:
                        page.goto("/runs", wait_until="commit")
                    seconds.append(float(shown_at.value.text) / 1000)
                    page.wait_for_timeout(500)
                page.goto("/settings/account")
                page.wait_for_timeout(1000)
                with page.expect_console_message(lambda message: message.type == "log") as shown_at:
                    clicked = page.evaluate(OPEN_RUNS)
                inside.append((float(shown_at.value.text) - clicked) / 1000)
    print(f"The page, opened from another of the app's: {spread(inside)}; target 300")
    print(f"The page, loaded again: {spread(warm)}; target 300")
    print(f"The page, in a new browser with nothing cached: {spread(cold)}")


def read_lists(server: Server) -> None:
    project = f"/projects/{server.owner.project}"
    for path, query in (
        ("queue", {}),
        ("runs", {"ended": True}),
        ("runs", {"ended": True, "search": "none"}),
    ):
        seconds = []
        for _ in range(LOADS):
            began = time.perf_counter()
            server.owner.ok("GET", f"{project}/{path}", **query)
            seconds.append(time.perf_counter() - began)
        print(f"GET {path} {query}: {spread(seconds)}")


def main() -> None:
    def work(request):
        return say("Done.") if request.results else call("shell", command="echo done > result")

    with tempfile.TemporaryDirectory() as folder, ScriptedModel(work) as model:
        yard = Yard(Path(folder), model)
        yard.env["WORKYARD_WEB_DIR"] = os.environ.get("WORKYARD_WEB_DIR")
        with Server(yard) as server:
            fill_slots(server, model)
            add_history(server)
            read_lists(server)
            load_page(server)


if __name__ == "__main__":
    main()
