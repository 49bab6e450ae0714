"""SQLite beside PostgreSQL: a commit, a search, and the move from one to the other.

The conversations are like those of `history`. PostgreSQL runs on this machine with its default settings, and
is reached over TCP. The operations are called in-process.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from benchmarks.figures import Figure
from benchmarks.history import SEARCHES, fill
from benchmarks.stage import new_yard
from benchmarks.workers import synced_postgres
from tests.support.scripted import say
from tests.support.yard import Yard
from workyard.app import open_app
from workyard.events import GoalSet
from workyard.history.browsing import list_history
from workyard.projects.roles import founding_project
from workyard.settings import load_settings

CONVERSATIONS, APPENDS, REPEATS = 2_000, 1_000, 7


async def timed(work: Callable[[], Awaitable[object]]) -> float:
    began = time.perf_counter()
    await work()
    return time.perf_counter() - began


async def use(yard: Yard, database: str) -> list[Figure]:
    figures = []
    async with open_app(load_settings(yard.environ), {}) as (runtime, operator):
        project = await runtime.database.read(founding_project)
        for name, typed in SEARCHES.items():
            search = partial(list_history, runtime, operator, project, search=typed)
            times = [await timed(search) * 1000 for _ in range(REPEATS + 1)][1:]
            figures.append(Figure.of(f"{database}, searching: {name.lower()}", times, "ms"))

        async def append(conversation: str, times: int) -> None:
            for _ in range(times):
                await runtime.log.append(conversation, GoalSet(by=operator.person, goal="Go on"))

        async def append_to(count: int) -> None:
            await asyncio.gather(*(append(f"c_{number}", APPENDS // count) for number in range(count)))

        for count in (1, 50):
            seconds = await timed(partial(append_to, count))
            figures.append(Figure(f"{database}: events a second, in {count} at once", APPENDS / seconds))
    return figures


def measure(scale: int) -> Iterator[Figure]:
    with new_yard() as yard, synced_postgres() as postgres:
        yield Figure("Conversations", CONVERSATIONS * scale)
        asyncio.run(fill(yard.home, yard.run(script=[say("Done.")]).conversation, CONVERSATIONS * scale))
        yield from asyncio.run(use(yard, "SQLite"))
        yield Figure("The file", (yard.home / "state/workyard.db").stat().st_size / 1e6, "MB")
        yard.env["WORKYARD_DATABASE_URL"], began = postgres.url("postgres"), time.perf_counter()
        yield Figure("Rows", yard.move_database("--json").json["rows"])
        yield Figure("The move", time.perf_counter() - began, "s")
        yield from asyncio.run(use(yard, "PostgreSQL"))
