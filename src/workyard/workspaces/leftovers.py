"""Removing Workyard's own folders from a computer, now or else when it is back."""

from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from workyard.computers.tables import leftovers
from workyard.errors import DatabaseAway, Offline, WorkyardError
from workyard.operations import Services
from workyard.store.schema import new_id
from workyard.workspaces.machines import Unpaired, machine_of

_Kind = Literal["workspace", "conversation"]


async def remove_managed_folder(services: Services, computer: str, root: str) -> None:
    await _remove(services, computer, "workspace", root)


async def remove_conversation_folder(services: Services, computer: str, conversation: str) -> None:
    await _remove(services, computer, "conversation", conversation)


def left_on(db: Connection, computer: str) -> list[str]:
    """No new folder may take one of these names, or it would be removed in the old one's place."""
    return list(db.scalars(select(leftovers.c.name).filter_by(computer=computer)))


async def clear_leftovers(services: Services, computer: str) -> None:
    while row := await services.database.read(
        lambda db: db.execute(select(leftovers).filter_by(computer=computer)).first()
    ):
        if not await _settled(services, computer, row.kind, row.name):
            return
        await services.database.write(lambda db: db.execute(delete(leftovers).filter_by(id=row.id)))


async def _remove(services: Services, computer: str, kind: _Kind, name: str) -> None:
    if not await _settled(services, computer, kind, name):
        note = insert(leftovers).values(id=new_id("left"), computer=computer, kind=kind, name=name)
        await services.database.write(lambda db: db.execute(note))


async def _settled(services: Services, computer: str, kind: _Kind, name: str) -> bool:
    """What a computer refuses or fails to remove, or keeps past its pairing, is left to its owner."""
    try:
        machine = await machine_of(services, computer)
        await (machine.folders if kind == "workspace" else machine.conversations).remove(name)
    except (WorkyardError, OSError) as error:
        return isinstance(error, Unpaired) or not isinstance(error, Offline | DatabaseAway)
    return True
