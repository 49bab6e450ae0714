"""The way to a workspace's machine, and whose machine that is. A path means nothing without its computer."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from workyard.computer.folders import real_folder
from workyard.computer.machine import Committer, Machine
from workyard.computer.snapshotting import Snapshots
from workyard.computer.visiting import Visit
from workyard.computers.records import Known, computer_of, find_computer, owner_of
from workyard.errors import NotFound, Offline, WorkyardError
from workyard.instance.machine import backend_for
from workyard.operations import Caller, Services
from workyard.projects.people import find_operator, person_of
from workyard.words import SERVER, Backend

PING_EVERY_S = 1

T = TypeVar("T")


class Located(NamedTuple):
    computer: str
    root: str


class Unpaired(Offline):
    """It will not be back."""

    def __init__(self, computer: str) -> None:
        WorkyardError.__init__(self, f"The computer {computer} is no longer paired.")
        self.computer = computer


async def machine_of(services: Services, computer: str, environ: Mapping[str, str] | None = None) -> Machine:
    """One that is offline or silent is not waited for. `environ` is the operator's command line's."""
    if computer == services.computer:
        return services.machines.local(environ)
    known = await services.database.read(lambda db: computer_of(db, computer))
    if known.online:
        with suppress(Offline):
            machine = await services.machines.of(computer)
            await machine.ping()
            return machine
    raise (Unpaired if known.revoked else Offline)(known.name)


async def visit(
    services: Services, computer: str, root: str, environ: Mapping[str, str] | None = None
) -> Visit:
    there = await (await machine_of(services, computer, environ)).visit(root)
    return Visit(there.boundary, there.files, there.snapshots)


@asynccontextmanager
async def snapshots_of(services: Services, computer: str, root: str) -> AsyncIterator[Snapshots]:
    async with (await machine_of(services, computer)).stored(root) as snapshots:
        yield snapshots


async def if_answered(services: Services, computer: str, asking: Coroutine[Any, Any, T]) -> T | None:
    """For what a page can do without. Another computer may refuse it, or go silent meanwhile."""
    if computer == services.computer:
        return await asking
    task = asyncio.create_task(asking)
    try:
        while not (await asyncio.wait([task], timeout=PING_EVERY_S))[0]:
            await machine_of(services, computer)
        return task.result()
    except WorkyardError:
        return None
    finally:
        task.cancel()


async def folder_on(services: Services, computer: str, typed: str) -> str:
    """Where a path leads there. Only a caller in this process can mean something by a relative one."""
    if computer == services.computer:
        return real_folder(typed)
    return await (await machine_of(services, computer)).folders.real(typed)


def chosen_computer(db: Connection, caller: Caller, wanted: str | None) -> Known:
    return computer_of(db, SERVER) if wanted is None else find_computer(db, caller, wanted)


def paired_owner(db: Connection, computer: str) -> str | None:
    return None if computer == SERVER else owner_of(db, computer)


async def is_paired(services: Services, computer: str) -> bool:
    if computer == services.computer:
        return False
    return await services.database.read(lambda db: paired_owner(db, computer)) is not None


def owns(person: str, *, operator: bool, owner: str | None) -> bool:
    """Whether a computer's own folders and sign-in are theirs to use. `owner` is a paired one's."""
    return person == owner if owner else operator


def require_owner(caller: Caller, owner: str | None) -> None:
    if not owns(caller.person, operator=caller.operator, owner=owner):
        raise NotFound(f"Only {'its owner' if owner else 'the operator'} can use this machine's own folders.")


def committer_on(db: Connection, computer: str, person: str) -> Committer | None:
    """On a machine that is not theirs, its Git would name someone else."""
    operator = find_operator(db)
    if owns(person, operator=bool(operator and operator[0] == person), owner=paired_owner(db, computer)):
        return None
    found = person_of(db, person)
    return Committer(found.name, found.email or "")


async def backend_on(services: Services, caller: Caller, computer: str) -> Backend:
    """A paired computer's is what it last reported, and a worker is taken to be like the server."""
    if (
        computer != SERVER
        and (known := await services.database.read(lambda db: computer_of(db, computer))).owner
    ):
        return known.report.backend if known.report else "none"
    return await backend_for(services, caller)
