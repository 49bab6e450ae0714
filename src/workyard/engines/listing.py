"""Which engines a person can run, and on which of their computers."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from workyard.computer.engines.terms import EngineModel, EngineState, Finding, SignedIn
from workyard.computers.records import Known, computers_for, find_computer, may_pair
from workyard.engines.records import findings_of, note_findings, offering_of
from workyard.engines.using import user_of
from workyard.errors import InvalidInput, NotFound, Offline, WorkyardError
from workyard.operations import Caller, Services, operation
from workyard.values import Value
from workyard.values.content import UsageWindow
from workyard.words import SERVER
from workyard.workspaces.machines import machine_of

ANSWER_SECONDS = 5
"""A computer that takes longer counts as offline."""

_NEAREST_FIRST: list[EngineState] = ["ready", "signed_out", "unavailable", "not_installed"]


class EngineStatus(Value):
    """An engine on one computer, for the caller."""

    computer: str
    computer_name: str
    online: bool
    """If not, the rest is as it was last seen."""
    state: EngineState
    fix: str | None
    signed_in: SignedIn | None
    takes_key: bool
    terminal: tuple[str, ...]
    """The tool's own terminal command. It is empty if there is none."""
    models: tuple[EngineModel, ...] | None
    """`None` until a turn or a check has started it."""
    usage: tuple[UsageWindow, ...]

    @property
    def where(self) -> str:
        return "" if self.computer == SERVER else f" on {self.computer_name}"


class EngineDetails(Value):
    id: str
    title: str
    notice: str
    """What to know before using it."""
    ready_on: str | None
    """The first computer that is online and can run it."""
    computers: list[EngineStatus]


class Sighting(NamedTuple):
    computer: Known
    online: bool
    found: list[Finding]


@operation("GET", "/engines")
async def list_engines(
    services: Services, caller: Caller, computer: str | None = None
) -> list[EngineDetails]:
    """On every computer that the caller may use, or on the one named. No engine is started."""

    def asked(db: Connection) -> list[Known]:
        if not may_pair(db, caller.person):
            return []
        return [find_computer(db, caller, computer)] if computer else computers_for(db, caller.person)

    known = await services.database.read(asked)
    sightings = await asyncio.gather(
        *(_look(services, caller, each, alone=len(known) == 1) for each in known)
    )

    def views(db: Connection) -> list[EngineDetails]:
        places: dict[str, tuple[str, list[EngineStatus]]] = {}
        for seen in sightings:
            for found in seen.found:
                places.setdefault(found.name, (found.title, []))[1].append(
                    _place(db, caller.person, seen, found)
                )
        return [_view(name, *titled) for name, titled in places.items()]

    return await services.database.read(views)


def named(engines: Sequence[EngineDetails], name: str) -> EngineDetails:
    found = {each.id: each for each in engines}
    if name not in found:
        others = f" There are: {', '.join(found)}." if found else ""
        raise NotFound(f"There is no engine {name[:80]}.{others}")
    return found[name]


async def status_on(services: Services, caller: Caller, name: str, computer: str) -> EngineStatus:
    return named(await list_engines(services, caller, computer), name).computers[0]


async def computer_for_engine(services: Services, caller: Caller, name: str, computer: str | None) -> str:
    """The id of the one given, or else of one where it is signed in. If it is not, the error has the fix.

    What depends on the sandbox, or on a computer that is offline, shows only when the engine is started.
    """
    engines = await list_engines(services, caller, computer)
    if computer and not any(on.online for each in engines for on in each.computers):
        return computer
    engine = named(engines, name)
    best = min(engine.computers, key=lambda on: (_NEAREST_FIRST.index(on.state), not on.online))
    if best.state in ("signed_out", "not_installed"):
        raise InvalidInput(f"{engine.title} cannot run{best.where}. {best.fix}")
    return best.computer


async def _look(services: Services, caller: Caller, known: Known, *, alone: bool) -> Sighting:
    """One computer's fault, such as a slip in its entries, hides no other's engines."""
    database, person = services.database, caller.person
    user = await database.read(lambda db: user_of(db, person, known.id))
    last = await database.read(lambda db: findings_of(db, person, known.id))
    try:
        async with asyncio.timeout(None if known.id == services.computer else ANSWER_SECONDS):
            found = await (await machine_of(services, known.id, caller.environ)).engines.find(user)
    except (Offline, TimeoutError):
        return Sighting(known, False, last)
    except WorkyardError as error:
        if alone:
            raise
        broken = {"state": "unavailable", "fix": str(error)}
        return Sighting(known, True, [each.model_copy(update=broken) for each in last])
    if found != last:
        await database.write(lambda db: note_findings(db, person, known.id, found))
    return Sighting(known, True, found)


def _place(db: Connection, person: str, seen: Sighting, finding: Finding) -> EngineStatus:
    computer, fix = seen.computer, finding.fix
    if finding.state == "signed_out":
        there = "" if computer.id == SERVER else f" --computer {computer.id}"
        fix = f"{fix} Run `workyard engines sign-in {finding.name}{there}`."
    offering = offering_of(db, person, computer.id, finding.name)
    return EngineStatus(
        computer=computer.id,
        computer_name=computer.name,
        online=seen.online,
        fix=fix,
        models=offering.models,
        usage=offering.usage or (),
        **finding.model_dump(exclude={"name", "title", "fix"}),
    )


def _view(name: str, title: str, places: Sequence[EngineStatus]) -> EngineDetails:
    return EngineDetails(
        id=name,
        title=title,
        notice=f"The commands that {title} runs can read its own sign-in.",
        ready_on=next((on.computer for on in places if on.online and on.state == "ready"), None),
        computers=list(places),
    )
