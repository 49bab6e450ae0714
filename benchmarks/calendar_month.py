"""The Calendar: how soon a month of 500 workflows is read at the server, and drawn in Chromium.

The workflows are in six zones. A twentieth fire every minute, and most fire daily or on weekdays. Each has
its firings since last month and their runs, as many of both as are kept. Chromium is timed from the click
to the frame after the one that shows the blocks, so its time includes the server's. Each visit is a new
browser profile, and opening includes loading the calendar's code.
"""

import random
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from json import dumps
from typing import Any

from playwright.sync_api import Page

from benchmarks.figures import Figure
from benchmarks.runs import copy_first
from benchmarks.stage import chromium, new_yard, signed_in
from tests.support.scripted import say
from tests.support.server import Server
from tests.support.yard import eventually
from workyard.store.schema import now
from workyard.workflows.proposing import KEPT_RUNS
from workyard.workflows.ticking import KEPT_FIRINGS
from workyard.workflows.triggers import fire_times, parse_trigger

WORKFLOWS, REPEATS, TARGET_MS = 500, 5, 300
ZONES = ("UTC", "Europe/Paris", "America/New_York", "America/Los_Angeles", "Asia/Kolkata", "Australia/Sydney")
EXPRESSIONS = {
    "* * * * *": 5,
    "{minute} * * * *": 10,
    "{minute} {hour} * * *": 40,
    "{minute} {hour} * * MON-FRI": 25,
    "{minute} {hour} * * {weekday}": 10,
    "interval": 5,
    "once": 5,
}
"""With how many in a hundred have each."""

RANDOM, DAY = random.Random(0), timedelta(days=1)
THIS = now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
LAST, NEXT = (THIS - DAY).replace(day=1), (THIS + 32 * DAY).replace(day=1)
MONTHS = {
    "last month": LAST,
    "next month": NEXT,
    "March, when clocks change": datetime(THIS.year + 1, 3, 1, tzinfo=UTC),
}

TIMED = """(selector) => new Promise((resolve) => {
  const BLOCK = 'section[aria-label="Calendar"] [aria-busy="false"] button[title]';
  const [before, began] = [document.querySelector(BLOCK), performance.now()];
  const arrived = new MutationObserver(() => {
    const block = document.querySelector(BLOCK);
    if (!block || block === before) return;
    arrived.disconnect();
    requestAnimationFrame(function watch() {
      const shown = document.querySelector(BLOCK).checkVisibility({ visibilityProperty: true });
      if (shown) setTimeout(() => resolve(performance.now() - began));
      else requestAnimationFrame(watch);
    });
  });
  arrived.observe(document.body, { subtree: true, childList: true });
  document.querySelector(selector).click();
})"""
CLICKS = {
    "opening": 'a[href*="view=calendar"]',
    "next month": '[aria-label="Next month"]',
    "last month": '[aria-label="Previous month"]',
}


def some_trigger() -> dict[str, Any]:
    [kind] = RANDOM.choices([*EXPRESSIONS], [*EXPRESSIONS.values()])
    if kind == "interval":
        return {"kind": kind, "minutes": RANDOM.choice([5, 90, 720]), "start": LAST.isoformat()}
    if kind == "once":
        return {"kind": kind, "at": (NEXT + RANDOM.randrange(28 * 24) * DAY / 24).isoformat()}
    fields = {"minute": RANDOM.randrange(60), "hour": RANDOM.randrange(24), "weekday": RANDOM.randrange(7)}
    return {"kind": "cron", "expression": kind.format(**fields), "zone": RANDOM.choice(ZONES)}


def stored(at: datetime | None) -> str | None:
    return at and f"{at:%Y-%m-%d %H:%M:%S.%f}"


def copy_rows(db: sqlite3.Connection, scale: int) -> int:
    """Of the one workflow that was really written and run. None falls due while it is being measured."""
    db.execute("CREATE TEMP TABLE made (n, stored, next)")
    db.execute("CREATE TEMP TABLE fired (n, at, back)")
    for number in range(WORKFLOWS * scale):
        trigger, at = parse_trigger(written := some_trigger()), now()
        due = next(fire_times(trigger, at + DAY), None)
        db.execute("INSERT INTO made VALUES (?, ?, ?)", (number, dumps(written), stored(due)))
        times = [*islice(takewhile(at.__gt__, fire_times(trigger, LAST)), KEPT_FIRINGS)]
        past = ((number, stored(each), back) for back, each in enumerate(reversed(times)))
        db.executemany("INSERT INTO fired VALUES (?, ?, ?)", past)
    workflow, key = "'wf_' || n", "'r_' || n || '_' || back"
    own = {"name": "'Workflow ' || n", "trigger": "stored", "state": "'active'"}
    copy_first(db, "workflows", "made", id=workflow, next_due="next", **own)
    copy_first(db, "runs", f"(SELECT * FROM fired WHERE back < {KEPT_RUNS})", id=key, workflow=workflow)
    own = {"due_at": "at", "until": "at", "outcome": "'done'", "run": f"iif(back < {KEPT_RUNS}, {key}, NULL)"}
    copy_first(db, "firings", "fired", id=key, workflow=workflow, **own)
    db.execute("DELETE FROM firings WHERE rowid = 1")
    db.execute("DELETE FROM workflows WHERE rowid = 1")
    return int(db.execute("SELECT count(*) FROM firings").fetchone()[0])


def run_one(server: Server) -> None:
    server.yard.model.then(say("Done."))
    new = {"name": "Pattern", "instructions": "Do it.", "trigger": {"kind": "webhook"}}
    path = f"/workflows/{server.owner.ok('POST', f'/projects/{server.owner.project}/workflows', new)['id']}"
    server.owner.ok("POST", f"{path}/firings")
    eventually(lambda: server.owner.ok("GET", path)["latest"]["status"] == "done")


def at_server(server: Server, month: datetime) -> float:
    query = {"start": month.isoformat(), "end": (month + 35 * DAY).isoformat(), "zone": ZONES[1], "limit": 4}
    began = time.perf_counter()
    assert server.owner.ok("GET", f"/projects/{server.owner.project}/calendar", **query)["slots"]
    return (time.perf_counter() - began) * 1000


def in_chromium(page: Page, server: Server) -> Iterator[tuple[str, float]]:
    server.owner.ok("PUT", f"/agents/{server.assistant}/layout", {"value": {}})
    page.emulate_media(reduced_motion="reduce")  # or a spinner would take CPU for as long as the wait lasts
    page.goto(f"/agents/{server.assistant}")
    page.wait_for_selector(CLICKS["opening"])
    for name, selector in CLICKS.items():
        if name == "last month":
            page.get_by_role("button", name="Today").click()
            page.wait_for_selector('[aria-busy="false"] button[title]')
        page.wait_for_timeout(1_000)  # as a person's page has, it has been idle
        yield name, page.evaluate(TIMED, selector)


def measure(scale: int) -> Iterator[Figure]:
    with new_yard() as yard, Server(yard) as server:
        run_one(server)
        server.stop()
        with closing(sqlite3.connect(yard.home / "state/workyard.db")) as db, db:
            count = copy_rows(db, scale)
        yield Figure("Workflows", WORKFLOWS * scale)
        yield Figure("Past firings", count)
        server.start()
        time.sleep(5)  # it warms up, and checks each workflow's owner
        for name, month in MONTHS.items():
            yield Figure.of(
                f"Server, {name}", [at_server(server, month) for _ in range(REPEATS)], "ms", TARGET_MS
            )
        drawn: defaultdict[str, list[float]] = defaultdict(list)
        with chromium() as browser:
            for _ in range(REPEATS):
                with signed_in(browser, server) as context:
                    for name, taken in in_chromium(context.new_page(), server):
                        drawn[name].append(taken)
        for name, times in drawn.items():
            yield Figure.of(f"Chromium, {name}", times, "ms", TARGET_MS)
