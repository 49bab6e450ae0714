"""A member's paired computer in this process: the real wire and list, over a channel in memory."""

import asyncio
import os
from contextlib import suppress

import pytest
from sqlalchemy import insert

from tests.support.wires import End
from tests.support.works import soon
from workyard.computer.git.running import Installation
from workyard.computer.paired.allowed import Allowed
from workyard.computer.paired.rules import fenced
from workyard.computer.remote.host import Host
from workyard.computer.remote.report import AllowedFolder, ComputerReport
from workyard.computers.records import computer_of
from workyard.computers.tables import computers
from workyard.server.tethers import Tethers


class Attached:
    id = "pc_laptop"

    def __init__(self, works, owner, base):
        self.works, self.owner, self.tethers, self.halves = works, owner, Tethers(works.runtime), []
        self.data, self.home, self.folder = base / "data", base / "home", base / "home/app"
        for each in (self.data / "state", self.folder):
            each.mkdir(parents=True)
        entry = AllowedFolder(path=str(self.home), write=True, run=True)
        self.allowed = Allowed(folders=(entry,), checkouts=True)
        environ = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        self.host = Host(fenced(Installation(self.data, environ, None), lambda: self.allowed))
        self.tell()

    def tell(self, **allowed):
        self.allowed = self.allowed.model_copy(update=allowed)
        about = {"system": "Linux", "version": "1", "backend": "bubblewrap"}
        self.host.tell(ComputerReport(**about, **dict(self.allowed)))

    async def known(self):
        return await self.works.runtime.database.read(lambda db: computer_of(db, self.id))

    async def connect(self):
        async def online():
            return (await self.known()).online

        self.ends = near, far = End.pair()
        halves = self.tethers.carry(await self.known(), near), self.host.attach(far)
        self.halves = [*map(asyncio.create_task, halves)]
        await soon(online)

    async def cut(self):
        """The lease goes on."""
        for end in self.ends:
            end.close()
        await asyncio.gather(*self.halves)

    async def lapse(self):
        """As when it has been away for the whole of its lease."""
        await self.cut()
        await self.host.close()
        for tether in self.tethers._tethers.values():
            tether.end()

    async def assign(self, *arguments, **fields):
        return await self.works.assign(*arguments, **{"computer": "laptop", "by": self.owner} | fields)

    async def until(self, run, *statuses):
        return await self.works.until(run, *statuses, by=self.owner)


@pytest.fixture
async def laptop(works, tmp_path):
    attached = Attached(works, await works.person("member", "ada"), tmp_path.resolve() / "laptop")
    row = {"id": attached.id, "kind": "paired", "name": "laptop", "owner": "ada", "secret_hash": "hash"}
    await works.runtime.database.write(lambda db: db.execute(insert(computers).values(row)))
    keeping = asyncio.create_task(attached.tethers.keep())
    await attached.connect()
    yield attached
    await attached.lapse()
    keeping.cancel()
    with suppress(asyncio.CancelledError):
        await keeping
