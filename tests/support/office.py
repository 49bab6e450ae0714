"""A real database with a person in each role, for calling operations in-process."""

import os

from sqlalchemy import insert, select

from tests.support import postgres
from tests.support.folders import bytes_under
from workyard.agents.studio import NewAgent, NewAgents, create_agents
from workyard.operations import Caller, Services
from workyard.projects.people import create_operator
from workyard.projects.tables import audit, members, people
from workyard.settings import Settings
from workyard.store.database import Database
from workyard.store.schema import now

_ROLES = {"owner": "owner", "admin": "admin", "manager": "manager", "viewer": "viewer"}
_ROLES |= {"member": "member", "colleague": "member", "stranger": None}


class Office(Services):
    """It has a `Caller` for `operator` and for each name in `_ROLES`."""

    def __init__(self, folder):
        self.user_home = folder / "user"
        self.user_home.mkdir()
        settings = Settings(
            home=folder / "data", model=None, base_url=None, database_url=postgres.if_wanted()
        )
        settings.state.mkdir(parents=True)
        environ = {"PATH": os.environ["PATH"], "HOME": str(self.user_home)}
        super().__init__(settings, environ, Database(settings.state / "workyard.db", settings.database_url))

    async def staff(self):
        await self.database.write(self._staff)

    def _staff(self, db):
        operator, self.project = create_operator(db, "operator")
        self.operator = Caller(operator, True, "web")
        for name, role in _ROLES.items():
            db.execute(insert(people).values(id=name, name=name, operator=False, created_at=now()))
            if role:
                db.execute(insert(members).values(project=self.project, person=name, role=role))
            setattr(self, name, Caller(name, False, "web"))

    async def agents(self, caller, *names, **fields):
        body = NewAgents(agents=[NewAgent(name=name, **fields) for name in names])
        return await create_agents(self, caller, self.project, body)

    async def agent(self, caller, name="helper", **fields):
        return (await self.agents(caller, name, **fields))[0]

    async def trail(self):
        query = select(audit.c.action, audit.c.subject).order_by(audit.c.id)
        return await self.database.read(lambda db: [tuple(row) for row in db.execute(query)])

    def stored_bytes(self):
        return bytes_under(self.settings.home)


async def open_office(tmp_path):
    office = Office(tmp_path)
    await office.staff()
    yield office
    office.database.close()
