"""An engine as one person has it on one computer, in the form that the loop is handed."""

from sqlalchemy import Connection

from workyard.computer.engines.terms import EngineUser, Offering
from workyard.computer.protocol import Computer
from workyard.computers.records import owner_of
from workyard.engine.kit import Engine
from workyard.engines.records import note_offering
from workyard.operations import Services
from workyard.projects.people import find_operator


def user_of(db: Connection, person: str, computer: str) -> EngineUser:
    """The server and its workers are the operator's."""
    operator, _ = find_operator(db) or (None, None)
    return EngineUser(person=person, owner=person == (owner_of(db, computer) or operator))


async def engine_for(services: Services, name: str, person: str, computer: str, opened: Computer) -> Engine:
    user = await services.database.read(lambda db: user_of(db, person, computer))

    async def remember(news: Offering) -> None:
        if await services.database.write(lambda db: note_offering(db, person, computer, name, news)):
            services.hub.changed("engines")

    manner = await opened.engines.manner(name)
    return Engine(manner, lambda safe: opened.engines.start(name, user, safe=safe), remember)
