"""A person's own sign-in to an engine. It is kept on the computer, and never in the database."""

from pydantic import Field
from sqlalchemy import Connection

from workyard.computer.engines.terms import EngineUser, SignIn
from workyard.computer.machine import Machine
from workyard.computers.records import Known, may_pair
from workyard.engines.listing import EngineStatus, status_on
from workyard.engines.records import forget_offering
from workyard.engines.using import user_of
from workyard.errors import NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.workspaces.machines import chosen_computer, machine_of


class EngineSignIn(Body):
    computer: str | None = None
    """An id or a name. With none, the server."""
    key: str | None = Field(default=None, repr=False)
    """An API key or a token, for an engine that `takes_key`."""
    files: dict[str, str] = Field(default={}, repr=False)
    """The text of what the tool's own login wrote, by path from the home folder."""


@operation("PUT", "/engines/{engine}/sign-in")
async def sign_in_to_engine(
    services: Services, caller: Caller, engine: str, body: EngineSignIn
) -> EngineStatus:
    """Only the caller's turns use it. Whether the provider accepts it shows when it is first used."""
    known, machine, user = await reach(services, caller, body.computer)
    await machine.engines.sign_in(engine, user, SignIn(key=body.key, files=body.files))
    await _note(services, caller, known, engine, "engine.signed_in")
    return await status_on(services, caller, engine, known.id)


@operation("DELETE", "/engines/{engine}/sign-in")
async def sign_out_of_engine(
    services: Services, caller: Caller, engine: str, computer: str | None = None
) -> EngineStatus:
    """Removes the caller's home for it, with its sessions. A borrowed sign-in stays with the tool."""
    known, machine, user = await reach(services, caller, computer)
    await machine.engines.sign_out(engine, user)
    await _note(services, caller, known, engine, "engine.signed_out")
    return await status_on(services, caller, engine, known.id)


async def reach(
    services: Services, caller: Caller, computer: str | None
) -> tuple[Known, Machine, EngineUser]:
    def look_up(db: Connection) -> tuple[Known, EngineUser]:
        if not may_pair(db, caller.person):
            raise NotFound("Your role does not allow using an engine.")
        known = chosen_computer(db, caller, computer)
        return known, user_of(db, caller.person, known.id)

    known, user = await services.database.read(look_up)
    return known, await machine_of(services, known.id, caller.environ), user


async def _note(services: Services, caller: Caller, known: Known, engine: str, action: str) -> None:
    def note(db: Connection) -> None:
        forget_offering(db, caller.person, known.id, engine)
        record(db, caller, None, action, f"{engine}, on {known.name}")

    await services.database.write(note)
    services.hub.changed("engines")
