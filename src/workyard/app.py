"""Wires the features together."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from sqlalchemy import Connection

from workyard.agents.roster import DEFAULT_AGENT, create_agent
from workyard.conversations.runtime import Runtime
from workyard.errors import WorkyardError
from workyard.projects.people import Caller, create_operator, find_operator
from workyard.settings import Settings
from workyard.store.database import Database
from workyard.tools.builtin import BUILT_IN


@dataclass(frozen=True)
class App:
    runtime: Runtime
    operator: Caller


@asynccontextmanager
async def open_app(settings: Settings, environ: Mapping[str, str]) -> AsyncIterator[App]:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.state.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise WorkyardError(
            f"Cannot use {settings.home} as the data folder: {error.strerror}. Set WORKYARD_HOME to another."
        ) from error

    def set_up(db: Connection) -> Caller:
        if (operator := find_operator(db)) is None:
            operator = create_operator(db, environ.get("USER", "operator"))
            create_agent(db, operator, DEFAULT_AGENT)
        return operator

    with closing(Database(settings.state / "workyard.db")) as database:
        operator = await database.read(find_operator) or await database.write(set_up)
        runtime = Runtime(settings, environ, database, [BUILT_IN])
        try:
            yield App(runtime, operator)
        finally:
            await runtime.close()
