"""The history: how soon it opens and searches with 10,000 conversations, at the server and in Chromium.

All are one person's with one agent, over 100 days, and a tenth are forks. Each has four turns, with 20 words
from the person and 120 from the agent, drawn from 20,000 by Zipf's law. Chromium is timed from the click or
the input to the frame after the one that shows the rows. Each opening is on a new page, and neither a pointer
nor the focus has touched the button, so its rows were not read ahead.
"""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from playwright.sync_api import Page
from sqlalchemy import Connection, func, insert, select, true

from benchmarks.figures import Figure
from benchmarks.stage import chromium, new_yard, signed_in
from tests.support.scripted import say
from tests.support.server import Server
from workyard import events as ev
from workyard.app import open_app
from workyard.conversations.rows import title_of
from workyard.conversations.tables import conversations, usage
from workyard.history.tables import tallies
from workyard.settings import Settings
from workyard.store.schema import events, logs, now
from workyard.values import content

CONVERSATIONS, TURNS, DAYS, REPEATS = 10_000, 4, 100, 7
TARGET_MS = 100
SAID = {"message_sent": 20, "model_replied": 120}

RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices(ascii_lowercase, k=RANDOM.randint(3, 9))) for _ in range(20_000)]
WEIGHTS = [*accumulate(1 / rank for rank in range(1, len(WORDS) + 1))]
PROSE = RANDOM.choices(WORDS, cum_weights=WEIGHTS, k=1_000_000)
SEARCHES = {
    "A word in nearly every message": WORDS[0],
    "One letter": WORDS[0][0],
    "Two common words": f"{WORDS[1]} {WORDS[2]}",
    "A rare word": WORDS[-1],
}

TIMED = """(typed) => new Promise((resolve) => {
  const panel = () => document.querySelector('section[aria-label="History"]');
  const rows = () => panel()?.querySelector('[aria-busy="false"]:has(article)')?.textContent;
  const [before, began] = [rows(), performance.now()];
  if (typed === null) document.querySelector('button[aria-label="History"]').click();
  else {
    panel().querySelector("input").select();
    document.execCommand("insertText", false, typed);
  }
  (function watch() {
    if (rows() && rows() !== before) setTimeout(() => resolve(performance.now() - began));
    else requestAnimationFrame(watch);
  })();
})"""


def prose(words: int) -> str:
    start = RANDOM.randrange(len(PROSE) - words)
    return " ".join(PROSE[start : start + words])


def turns_like(real: Sequence[ev.Event]) -> Iterator[ev.Event]:
    for turn in range(TURNS):
        changes: dict[type, dict[str, Any]] = {
            ev.MessageSent: {"text": prose(SAID["message_sent"])},
            ev.TurnStarted: {"turn": turn + 1, "message": 4 * turn + 2},
            ev.ModelReplied: {"parts": (content.Text(text=prose(SAID["model_replied"])),)},
            ev.TurnEnded: {"turn": turn + 1},
        }
        yield from (e.model_copy(update=changes[type(e)]) for e in real if type(e) in changes)


async def fill(home: Path, pattern: str, count: int) -> None:
    """One goes through the log, as real turns do. The rest have its rows, with their own words and dates."""
    async with open_app(Settings(home=home), {}) as (runtime, _):
        start, *real = await runtime.log.read(pattern)
        first = start.model_copy(update={"conversation": "c_0"})
        await runtime.log.create(first, [], [*turns_like(real)], lambda _: None)
        await runtime.database.write(lambda db: copy_rows(db, count))


def copy_rows(db: Connection, count: int) -> None:
    said = select(events.c.seq, events.c.type).filter_by(conversation="c_0")
    lengths = {seq: SAID[kind] for seq, kind in db.execute(said) if kind in SAID}
    last = db.execute(select(func.max(tallies.c.number))).scalar_one()

    def own(number: int) -> dict[str, Any]:
        at = now() - timedelta(days=DAYS * (1 - number / count))
        parent = f"c_{number - 3}" if number % 10 == 9 else None
        row = {"title": title_of(prose(20)), "parent": parent, "number": last + number}
        row |= dict.fromkeys(("id", "conversation"), f"c_{number}")
        return row | dict.fromkeys(("created_at", "updated_at", "active_at"), at)

    copies = [*map(own, range(1, count))]
    keys = {logs: "id", conversations: "id", usage: "conversation", tallies: "conversation"}
    for table, key in keys.items():
        for like in db.execute(select(table).filter_by(**{key: "c_0"})).all():
            db.execute(insert(table), [like._asdict() | copy for copy in copies])
    theirs = func.replace(events.c.json, '"c_0"', '"' + tallies.c.conversation + '"')
    logged = select(tallies.c.conversation, events.c.seq, events.c.type, theirs).join(events, true())
    logged = logged.where(events.c.conversation == "c_0", tallies.c.number > last)
    db.execute(insert(events).from_select(["conversation", "seq", "type", "json"], logged))
    for copy in copies:
        passages = [(copy["number"] << 32 | seq, prose(words)) for seq, words in lengths.items()]
        db.exec_driver_sql("INSERT INTO passages (rowid, text) VALUES (?, ?)", passages)


def at_server(server: Server, **query: str) -> list[float]:
    path, agent, times = f"/projects/{server.owner.project}/history", server.assistant, []
    for _ in range(REPEATS + 1):
        began = time.perf_counter()
        assert server.owner.ok("GET", path, agent=agent, **query)["entries"]
        times.append((time.perf_counter() - began) * 1000)
    return times[1:]


def in_chromium(page: Page, server: Server) -> dict[str, float]:
    page.goto(f"/agents/{server.assistant}")
    page.wait_for_timeout(4_000)  # as a person's page has, it has been idle
    times = {"Opening": page.evaluate(TIMED, None)}
    with page.expect_response("**/history?*"):
        page.get_by_label("Time", exact=True).select_option("all")
    page.wait_for_timeout(500)
    return times | {name: page.evaluate(TIMED, typed) for name, typed in SEARCHES.items()}


def measure(scale: int) -> Iterator[Figure]:
    with new_yard() as yard:
        asyncio.run(fill(yard.home, yard.run(script=[say("Done.")]).conversation, CONVERSATIONS * scale))
        yield Figure("Conversations", CONVERSATIONS * scale)
        with Server(yard) as server, chromium() as browser:
            served = {"Opening": at_server(server, since=(now() - timedelta(days=7)).isoformat())}
            served |= {name: at_server(server, search=typed) for name, typed in SEARCHES.items()}
            visits = []
            for _ in range(REPEATS if scale == 1 else 3):
                with signed_in(browser, server) as context:
                    visits.append(in_chromium(context.new_page(), server))
    for name, times in served.items():
        yield Figure.of(f"{name}, at the server", times, "ms", TARGET_MS)
        yield Figure.of(f"{name}, in Chromium", [visit[name] for visit in visits], "ms", TARGET_MS)
