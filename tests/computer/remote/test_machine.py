"""A real machine and its sandbox, used from the other end of a wire."""

import asyncio
import os
from datetime import UTC, datetime
from math import inf

import pytest

from tests.support.computers import until
from tests.support.wires import Wire
from tests.support.yard import PATIENCE_S
from workyard.computer.machine import Opening
from workyard.computer.protocol import Admission, Binary, Lines, Listing, Replace, Size
from workyard.computer.remote.line import Line
from workyard.errors import Conflict, InvalidInput, NotFound, Offline
from workyard.values.changes import DatedSpan
from workyard.values.terms import Access


async def admit_nobody(host, port):
    return Admission(False, f"Not {host}.")


async def opened(machine, person, admit=admit_nobody):
    person.computer = await machine.open(Opening("c1", str(person.root), Access()), admit)
    person.computers.append(person.computer)
    return person.computer


def after(monkeypatch, seconds):
    """Both ends find that so much time has passed."""
    now = Line._now
    monkeypatch.setattr(Line, "_now", lambda line: now(line) + seconds)


async def test_values_and_errors_come_back_as_they_are_at_home(wire, local, person):
    text, blob = str(person.write("project/a.txt", "caf\xe9\r\n")), str(person.root / "b.bin")
    far, home = await wire.machine.visit(str(person.root)), await local.visit(str(person.root))
    await far.files.store(blob, content := os.urandom(300_000) + b"\0", overwrite=False)

    assert (wire.machine.facts, far.boundary) == (local.facts, home.boundary)
    assert await far.files.fetch(blob, 10**6) == (content, len(content))
    for path, kind in ((text, Lines), (blob, Binary), (str(person.root), Listing)):
        assert await far.files.read(path, 1, 10) == (found := await home.files.read(path, 1, 10))
        assert isinstance(found, kind)
    assert await far.files.entries(str(person.root), 5) == await home.files.entries(str(person.root), 5)
    assert await far.files.preview(text, Replace("c", "k")) == await home.files.preview(
        text, Replace("c", "k")
    )
    assert await far.files.changes({text: "stale"}, seconds=5) == {text}
    with pytest.raises(NotFound, match=r"Did you mean a\.txt"):
        await far.files.read(f"{person.root}/a.text", 1, 1)
    with pytest.raises(InvalidInput, match="too large to be sent"):
        await far.files.read(text, 10**30, 1)


async def test_the_write_lock_is_held_there_and_a_name_that_is_not_text_survives(wire, local, person):
    far, home = await wire.machine.visit(str(person.root)), await local.visit(str(person.root))
    async with far.snapshots.exclusive(inf):
        before = await far.snapshots.take()
        person.write(f"project/{(name := os.fsdecode(bytes([0xFF])))}")
        span = DatedSpan(before=before, after=await far.snapshots.retake(before), at=datetime.now(UTC))
        assert await far.snapshots.changes([span], diffs=True) == await home.snapshots.changes(
            [span], diffs=True
        )
        with pytest.raises(Conflict):
            async with home.snapshots.exclusive(0):
                pass
    async with home.snapshots.exclusive(0), wire.machine.stored(str(person.root)) as stored:
        (file,) = (await stored.compare(span)).files
        assert (file.path, (await stored.versions([file.new]))[0].content) == (name, b"canary\n")


async def test_a_lock_that_is_given_up_on_is_not_left_held(wire, local, person):
    far, home = await wire.machine.visit(str(person.root)), await local.visit(str(person.root))

    async def hold():
        async with far.snapshots.exclusive():
            await asyncio.Future()

    wire.far.losing = True
    holding = asyncio.create_task(hold())
    await until(lambda: any(person.data.glob("state/snapshots/*.lock")))
    await wire.cut()
    holding.cancel()
    await asyncio.wait([holding])
    await wire.connect()
    async with home.snapshots.exclusive(60):
        assert holding.cancelled()


async def test_streams_terminals_ports_and_the_callback_cross_two_wires_in_a_row(wire, person, monkeypatch):
    monkeypatch.setattr("workyard.computer.duplex.GRACE_SECONDS", PATIENCE_S)
    async with Wire(wire.machine) as second:
        computer = await opened(second.machine, person)
        assert "Not docs.example." in await person.output("curl -s http://docs.example/")

        cat = await computer.processes.converse(["cat"], {})
        given_up = asyncio.create_task(cat.read())
        await cat.stderr()
        given_up.cancel()
        await cat.write(b"not lost")
        assert (await cat.read(), await cat.close()) == (b"not lost", 0)

        await computer.terminals.open("t", Size(97, 20))
        await computer.terminals.write("t", b"stty size; exit\n")
        shown = b""
        while more := await computer.terminals.read("t"):
            shown += more
        assert b"20 97" in shown

        greet = "import socket; s = socket.create_server(('127.0.0.1', 4321)); print(flush=True); "
        greet += "c = s.accept()[0]; c.send(c.recv(9).upper()); print(c.recv(9))"
        server = await computer.processes.converse(["python3", "-ISc", greet], {})
        await server.read()
        stream = await computer.ports.connect(4321)
        await stream.write(b"hello")
        assert await stream.read() == b"HELLO"
        stream.close()
        assert (await server.read()).startswith(b"b''")


async def test_a_call_whose_answer_was_lost_is_not_made_twice(wire, person):
    computer = await opened(wire.machine, person)
    wire.far.losing = True
    running = asyncio.create_task(person.output("echo once >> log; cat log"))
    await until((person.root / "log").exists)
    await wire.cut()
    await wire.connect()
    assert await running == "once"
    assert wire.tether.machine is wire.machine
    await computer.close()


async def test_a_kill_that_cannot_be_confirmed_says_so_and_is_carried_out_later(wire, person, monkeypatch):
    computer = await opened(wire.machine, person)
    process = await person.start(person.sleep)
    await until(person.sleepers)
    await wire.cut()
    never_sent = asyncio.create_task(person.start("touch late"))
    await asyncio.sleep(0)
    never_sent.cancel()

    after(monkeypatch, 10)
    with pytest.raises(Offline, match="laptop"):
        await computer.processes.kill(process)
    assert person.sleepers()
    await wire.connect()
    assert await computer.processes.wait(process, 60)
    assert await person.output("ls") == ""


async def test_when_the_lease_expires_calls_fail_for_good_and_the_computer_ends_its_work(
    wire, local, person, monkeypatch
):
    computer = await opened(old := wire.machine, person)
    async with computer.snapshots.exclusive():
        waiting = asyncio.create_task(computer.processes.wait(await person.start(person.sleep), 600))
        await until(person.sleepers)
        await wire.cut()
        after(monkeypatch, 61)
        await until(lambda: not person.sleepers())
        with pytest.raises(Offline):
            await waiting
    monkeypatch.undo()

    await wire.connect()
    with pytest.raises(Offline):
        await old.conversations.put("c1", "u1", "late.txt", b"late")
    await computer.close()
    assert await wire.machine.conversations.keepsakes(["c1"]) == []
    async with wire.machine.stored(str(person.root)) as stored, stored.exclusive(0):
        pass


async def test_a_server_that_has_started_anew_finds_nothing_of_the_old_one_running(wire, local, person):
    await opened(wire.machine, person)
    await person.start(person.sleep)
    await until(person.sleepers)
    await wire.cut()
    wire.tether.end()
    await wire.connect()
    assert not person.sleepers()


async def test_a_computer_that_nobody_holds_any_more_is_closed(wire, person):
    await opened(wire.machine, person)
    await person.start(person.sleep)
    await until(person.sleepers)
    del person.computer, person.computers
    await until(lambda: not person.sleepers())
