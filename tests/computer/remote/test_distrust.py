"""Each end against one that does not keep to the protocol."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from tests.support.computers import until
from tests.support.wires import End, Wire
from workyard.computer.machine import Facts, Machine
from workyard.computer.remote import calls, codec
from workyard.computer.remote.fingerprint import fingerprint
from workyard.computer.remote.greeting import VERSION, OtherProtocol, protocol
from workyard.computer.remote.host import Host
from workyard.computer.remote.line import Garbled
from workyard.computer.remote.report import ComputerReport
from workyard.computer.remote.shapes import protocol_shape
from workyard.computer.remote.tether import Tether
from workyard.errors import Conflict, LeaseLost, NotFound, NotSignedIn, Offline, WorkyardError
from workyard.values.terms import Access


def answering(real):
    """A machine whose `folders.real` is this."""
    parts = dict.fromkeys(protocol_shape(Machine).parts) | {"folders": SimpleNamespace(real=real)}
    return SimpleNamespace(facts=Facts("/data", "Linux"), **parts)


def calls_of(wire):
    return wire.machine._peer._calls


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        ({"not": "text"}, WorkyardError, "something else in place of str"),
        (LeaseLost("Give up."), Conflict, "Give up"),
        (NotSignedIn("Sign in here."), WorkyardError, "Sign in here"),
        (NotFound("\ud800" + "x" * 10**5), NotFound, r"^\\ud800x{19999}$"),
        (KeyError("a secret"), WorkyardError, "with KeyError. Its log"),
        (Offline("another"), Offline, "laptop is offline"),
    ],
)
async def test_a_computer_can_give_only_the_declared_type_or_an_ordinary_error(answer, kind, words):
    async def real(typed):
        if isinstance(answer, Exception):
            raise answer
        return answer

    async with Wire(answering(real)) as wire:
        with pytest.raises(kind, match=words) as raised:
            await wire.machine.folders.real("/")
        assert not isinstance(raised.value, LeaseLost | NotSignedIn)
        assert wire.tether.machine


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ((0, ["installation", "site"], {}), "no installation.site to call"),
        ((0, ["folders", "_absolute"], {"typed": "/"}), "no folders._absolute to call"),
        ((7, ["close"], {}), "no close to call"),
        ((0, ["folders", "real"], {"typed": "/", "also": 1}), "other arguments"),
        ((0, ["folders", "real"], {"typed": ["/"]}), "in place of str"),
        (
            (0, ["open"], {"opening": {"conversation": "c", "root": "/", "access": {"new": 1}}, "admit": 0}),
            "Opening",
        ),
        ("nonsense", "something else"),
    ],
)
async def test_a_server_can_call_only_what_the_protocols_declare(wire, request_, words):
    with pytest.raises(WorkyardError, match=words):
        await calls_of(wire).insist(request_)


@pytest.mark.parametrize(
    "message",
    [b"\xc1", codec.pack(["result", 99, None]), codec.pack([[[]] * 600] * 2), b"\xdd\xff\xff\xff\xff"],
    ids=["unreadable", "unasked", "swelling", "boasting"],
)
async def test_a_message_that_makes_no_sense_ends_the_lease(wire, message, monkeypatch):
    monkeypatch.setattr(codec, "MAX_ITEMS", 1_000)
    wire.host._lease.peer.line.send(message)
    with pytest.raises(Garbled):
        await wire.attachments.pop(0)
    assert wire.tether.machine is None


async def test_calls_at_once_are_limited_and_cancelling_one_waits_for_it_to_end(monkeypatch):
    monkeypatch.setattr(calls, "MAX_CALLS", 2)
    running = []

    async def real(typed):
        running.append(typed)
        try:
            await asyncio.Future()
        finally:
            await asyncio.sleep(0)
            running.remove(typed)

    async with Wire(answering(real)) as wire:
        first, second = (asyncio.create_task(wire.machine.folders.real(name)) for name in "ab")
        await until(lambda: len(running) == 2)
        with pytest.raises(Conflict, match="already has 2 calls"):
            await wire.machine.folders.real("c")
        first.cancel()
        await asyncio.wait([first])
        assert running == ["b"]
        for name in "defg":
            calls_of(wire).insist((0, ["folders", "real"], {"typed": name}))
        with pytest.raises(Garbled, match="too many calls"):
            await wire.attachments.pop()
        wire.tether.end()
        with pytest.raises(Offline):
            await second
    assert running == []


async def test_ends_of_two_protocols_both_say_so(local):
    ends = {"computer": lambda end: Tether("laptop").attach(end, nullcontext), "server": Host(local).attach}
    for other, attach in ends.items():
        ours, theirs = End.pair()
        await theirs.send(codec.pack(["another", "9.1", "whatever", "that is"]))
        with pytest.raises(OtherProtocol, match=rf"{other}'s Workyard 9\.1\b"):
            await attach(ours)
        assert codec.unpack(await theirs.receive())[:2] == [protocol(), VERSION]


def test_a_new_field_however_deep_in_a_call_makes_another_protocol(monkeypatch):
    before = fingerprint(Machine)
    monkeypatch.setitem(Access.model_fields, "read_only_after_dark", Access.model_fields["profile"])
    assert fingerprint(Machine) != before


async def test_a_new_channel_displaces_one_that_has_gone_silent_and_reports_again(local):
    reports, report = asyncio.Queue(), ComputerReport(system="Linux", version="1", backend="none")
    async with Wire(local, report, reported=reports.put) as wire:
        assert await reports.get() == report
        machine, (stale, dropped), wire.far.outbox = wire.machine, wire.attachments, asyncio.Queue()
        wire.far.close()
        await dropped
        wire.host.tell(later := report.model_copy(update={"checkouts": True}))
        await wire.connect()
        await stale
        assert (await reports.get(), wire.machine) == (later, machine)
