"""A real server, and the serving end of the wire in this process."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import insert
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.support.pairing import begin, pair
from tests.support.scripted import ScriptedModel
from tests.support.server import Server
from tests.support.works import soon
from tests.support.yard import PATIENCE_S, Yard, eventually
from workyard.computer.machines import Machines
from workyard.computer.remote.channel import REPLACED, REVOKED, SOCKET
from workyard.computer.remote.codec import pack
from workyard.computer.remote.host import Host
from workyard.computer.remote.report import AllowedFolder, ComputerReport
from workyard.computers.presence import connection_of
from workyard.computers.tables import computers
from workyard.server.tethers import Tethers
from workyard.settings import Settings
from workyard.store.schema import now

REPORT = ComputerReport(system="Linux", version="1", backend="none")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Each test revokes what it has paired."""
    with ScriptedModel() as model, Server(Yard(tmp_path_factory.mktemp("socket"), model)) as server:
        yield server


class Frames:
    def __init__(self, socket):
        self.socket = socket

    async def send(self, frame):
        try:
            await self.socket.send(frame)
        except ConnectionClosed:
            raise ConnectionError from None

    async def receive(self):
        try:
            return await self.socket.recv()
        except ConnectionClosed:
            raise ConnectionError from None


def dial(server, secret):
    url = f"ws://127.0.0.1:{server.port}{SOCKET}"
    return connect(url, additional_headers={"Authorization": f"Bearer {secret}"}, proxy=None)


@asynccontextmanager
async def connected(server, secret):
    host = Host(Machines(Settings(home=server.yard.folder / "laptop"), {}).local(), REPORT)
    async with dial(server, secret) as socket:
        serving = asyncio.create_task(host.attach(Frames(socket)))
        socket.host = host
        yield socket
    await serving
    await host.close()


async def closing(socket):
    await asyncio.wait_for(socket.wait_closed(), PATIENCE_S)
    return socket.close_code, socket.close_reason


async def comes_to(person, computer, holds):
    def shown():
        return next(each for each in person.ok("GET", "/computers") if each["id"] == computer["id"])

    return await asyncio.to_thread(eventually, lambda: holds(found := shown()) and found)


def online(computer):
    return computer["online"]


def offline(computer):
    return not computer["online"]


async def test_a_computer_is_online_while_it_is_connected_and_is_told_when_not_to_dial_again(server):
    member = server.invite()
    computer, secret = pair(server, member)
    for wrong in ("a-guess", member.ok("POST", "/tokens", {"name": "ci"})["token"]):
        async with dial(server, wrong) as socket:
            assert await closing(socket) == (
                REVOKED,
                "This computer is not paired, or its pairing was revoked.",
            )
    for garbled, code in (("text", 1000), (b"\xff" * 9, 1011), (b"\0" * 100_000, 1009)):
        async with dial(server, secret) as socket:
            await socket.send(garbled)
            assert (await closing(socket))[0] == code
    async with dial(server, secret) as socket:
        await socket.send(pack(["another protocol", "9.1"]))
        _, why = await closing(socket)
    assert why.endswith("cannot work with the computer's Workyard 9.1. Install the same on both.")
    assert (await comes_to(member, computer, offline))["problem"] == why

    async with connected(server, secret) as socket:
        assert (await comes_to(member, computer, online))["problem"] is None
        socket.host.tell(REPORT.model_copy(update={"folders": (AllowedFolder(path="/code"),)}))
        await comes_to(member, computer, lambda shown: shown["report"]["folders"])
        assert (await comes_to(server.owner, computer, online))["report"] is None
    assert (await comes_to(member, computer, offline))["seen_at"]

    async with connected(server, secret) as first:
        await comes_to(member, computer, online)
        async with connected(server, secret) as second:
            assert (await closing(first))[0] == REPLACED
            await comes_to(member, computer, online)
            role = f"/projects/{member.project}/members/{member.id}"
            server.owner.ok("PATCH", role, {"role": "viewer"})
            assert await closing(second) == (
                REVOKED,
                "This computer's owner may no longer work on this server.",
            )

    server.owner.ok("PATCH", role, {"role": "member"})
    async with connected(server, secret) as socket:
        await comes_to(member, computer, online)
        member.ok("DELETE", f"/computers/{computer['id']}")
        assert (await closing(socket))[0] == REVOKED
    async with dial(server, secret) as socket:
        assert (await closing(socket))[0] == REVOKED


def test_computers_are_confirmed_listed_renamed_and_revoked_on_the_command_line(server):
    yard = server.yard
    theirs, _ = pair(server, member := server.invite(), "theirs")
    code = begin(server)["code"]
    assert "Add --yes" in yard("computers", "confirm", code).err
    assert yard("computers", "confirm", code, "--yes").out == "Paired laptop.\n"
    assert yard("computers", "rename", "LAPTOP", "desk").code == 0
    assert [line.split("\t")[1:5] for line in yard("computers", "list").out.splitlines()] == [
        ["This server", "server", "", "online"],
        ["desk", "paired", "Owner", "not yet connected"],
        ["theirs", "paired", member.me["person"]["name"], "not yet connected"],
    ]

    assert "by its id" in yard("computers", "revoke", "theirs", "--yes").err
    for name in ("desk", theirs["id"]):
        assert yard("computers", "revoke", name, "--yes").code == 0
    assert [each["id"] for each in yard("computers", "list", "--json").json] == ["server"]


async def test_a_connection_to_a_process_that_has_died_is_forgotten(team):
    database, row = team.services.database, {"id": "m_1", "kind": "paired", "name": "laptop"}
    row |= {"owner": team.owner.id, "connection": "link", "process": "dead", "seen_at": now()}
    await database.write(lambda db: db.execute(insert(computers).values(row)))
    (team.services.settings.state / "processes/dead").touch()  # as a kill leaves it: with no lock on it
    keeping = asyncio.create_task(Tethers(team.services).keep())
    await soon(lambda: database.read(lambda db: connection_of(db, "m_1") is None))
    keeping.cancel()
