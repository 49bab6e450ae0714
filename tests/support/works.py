"""A queue at work in this process, as a server has it, with a person in each role."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from sqlalchemy import bindparam, insert, select

from tests.support.githost import git
from tests.support.yard import PATIENCE_S, pauses
from workyard.app import open_app
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.instance.providers import NewProvider, create_provider
from workyard.operations import Caller
from workyard.projects.roles import founding_project
from workyard.projects.tables import members, people
from workyard.runs.assigning.enqueuing import assign_run
from workyard.runs.assigning.planning import NewRun
from workyard.runs.evidence import get_run
from workyard.runs.queueing.dispatch import keep_dispatching
from workyard.runs.tables import runs
from workyard.settings import load_settings
from workyard.store.schema import now
from workyard.values.terms import ModelChoice

ENDED = ("done", "failed", "stopped", "budget_spent")
_BUSY = select(runs.c.id).filter_by(id=bindparam("run"), ended_at=None, waiting_since=None)


def repository(folder, files):
    """A repository on `main` with one commit of these files."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Begin")
    return folder


async def soon(ready):
    """`eventually`, for a function that is awaited."""
    for pause in pauses():
        if found := await ready():
            return found
        await asyncio.sleep(pause)
    raise AssertionError("it never happened")


class Works:
    def __init__(self, yard, runtime, operator, project):
        self.yard, self.model, self.runtime, self.operator, self.project = (
            yard,
            yard.model,
            runtime,
            operator,
            project,
        )
        self._shared = False

    async def __call__(self, operation, *arguments, by=None, **named):
        return await operation(self.runtime, by or self.operator, *arguments, **named)

    async def person(self, role, name=None):
        """The scripted model becomes one of the instance's, so that they can use it."""
        name = name or role

        def add(db):
            db.execute(insert(people).values(id=name, name=name, operator=False, created_at=now()))
            db.execute(insert(members).values(project=self.project, person=name, role=role))

        await self.runtime.database.write(add)
        if not self._shared:
            await self(create_provider, NewProvider(kind="compatible", url=self.model.url))
            self._shared = True
        return Caller(name, False, "web")

    async def assign(self, title="Do it", *, script=(), by=None, **fields):
        self.model.then(*script)
        if "continues" not in fields:
            fields.setdefault("task", {"title": title})
        if by and not by.operator:
            fields.setdefault("model", ModelChoice(name="scripted", base_url=self.model.url))
        return await self(assign_run, self.project, NewRun(**fields), by=by)

    async def until(self, run, *statuses, by=None):
        """A report takes a look at the run's folder, so none is asked for while its row shows no news."""
        settles = set(statuses) <= {"waiting", "blocked", *ENDED}

        async def reached():
            if settles and await self.runtime.database.read(lambda db: db.scalar(_BUSY, {"run": run.id})):
                return False
            found = await self(get_run, run.id, by=by)
            assert found.status in statuses or found.status not in ENDED, f"{found.status}: {found.reason}"
            return found.status in statuses and found

        return await soon(reached)

    async def finish(self, *arguments, **fields):
        """Assign, and wait for the end."""
        return await self.until(await self.assign(*arguments, **fields), *ENDED)

    async def answer(self, run, answer="approved", text=None, by=None):
        [decision] = (await self.until(run, "waiting", by=by)).decisions
        await self(answer_decision, decision.id, DecisionAnswer(answer=answer, text=text), by=by)
        return decision


@pytest.fixture
async def works(yard, monkeypatch):
    monkeypatch.setattr("workyard.runs.queueing.naming.PATIENCE_S", PATIENCE_S)
    async with at_work(yard) as running:
        yield running


@asynccontextmanager
async def at_work(yard):
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        runtime.serving = runtime.attended = True
        dispatching = asyncio.create_task(keep_dispatching(runtime))
        yield Works(yard, runtime, operator, await runtime.database.read(founding_project))
        dispatching.cancel()
        with suppress(asyncio.CancelledError):
            await dispatching
