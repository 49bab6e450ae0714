"""The commands with which its owner keeps a computer's list."""

import asyncio
import json
import stat
import sys

import pytest

from tests.support.computers import until
from tests.support.wires import Relay, Wire
from workyard.computer.paired import serving
from workyard.computer.paired.allowed import Allowed
from workyard.computer.paired.records import Paired, Records
from workyard.policy.remotes import Remote
from workyard.settings import Settings


@pytest.fixture
def records(yard):
    """Paired with a server that is out of reach."""
    records = Records(Settings(home=yard.home))
    yard.home.joinpath("state").mkdir(parents=True)
    with Relay(port=None) as network:
        network.cut()
        records.begin(Paired(server=network.url, secret="s3cret"))
        yield records


def test_nothing_can_be_allowed_before_there_is_a_server_to_allow_it_to(yard):
    for command in (("pair",), ("paired", "show"), ("paired", "allow", yard.root)):
        outcome = yard(*command)
        assert (outcome.code, "not paired" in outcome.err) == (1, True)


def test_the_list_starts_empty_and_holds_real_paths(yard, records):
    assert "does not answer now.\nThe server may do nothing here yet" in yard("paired", "show").out
    (link := yard.user / "short cut").symlink_to(yard.root)
    (inner := yard.root / "docs").mkdir()
    yard("paired", "allow", "~/short cut/", "--write", "--checkouts", "--host", "http://LOCALHOST:5432/")
    assert "rights of the listed folder above" in yard("paired", "allow", inner).err
    shown = yard("paired", "show", "--json")

    assert shown.json["folders"] == [
        {"path": str(yard.root), "write": True, "run": False},
        {"path": str(inner), "write": False, "run": False},
    ]
    assert (shown.json["checkouts"], shown.json["hosts"]) == (True, ["localhost:5432"])
    assert "s3cret" not in shown.out
    assert stat.S_IMODE((yard.home / "state/pairing.json").stat().st_mode) == 0o600

    inner.rmdir()
    yard("paired", "disallow", inner, "--checkouts", "--host", "localhost:5432")
    assert f"It lies in {yard.root}" in yard("paired", "disallow", inner).err
    assert yard("paired", "disallow", link, "--json").json == Allowed().model_dump(mode="json")


def test_the_git_sign_in_is_allowed_for_a_repository_or_for_all_below_a_name(yard, records):
    yard("paired", "allow", "--git", "git@GitHub.com:acme/shop.git", "--git", "gitlab.com/team/*")
    assert (allowed := records.allowed()).git == ("github.com/acme/shop", "gitlab.com/team")
    for url, lent in {
        "https://github.com/acme/shop": True,
        "ssh://git@gitlab.com/team/group/lib.git": True,
        "https://github.com/acme/shop-secrets.git": False,
        "https://gitlab.com/team/%2e%2e/other/lib.git": False,
        "https://gitlab.com.example/team/lib.git": False,
    }.items():
        assert allowed.signs_in_to(Remote.parse(url)) == lent, url
    yard("paired", "disallow", "--git", "https://github.com/acme/shop/")
    assert records.allowed().git == ("gitlab.com/team",)
    assert not records.allowed().covers(allowed)


def test_what_would_let_a_server_change_the_list_cannot_be_put_on_it(yard, records):
    for arguments, cause in [
        ((yard.folder,), "data folder"),
        ((yard.home / "state",), "data folder"),
        ((sys.prefix, "--write"), "own program"),
        ((yard.user, "--write"), "Git's settings"),
        ((yard.root / "missing",), "There is no folder"),
        (("",), "Name a folder"),
        (("--checkouts", "--run"), "are for a folder"),
    ]:
        outcome = yard("paired", "allow", *arguments)
        assert (outcome.code, cause in outcome.err) == (2, True), outcome.err
    assert records.allowed().folders == ()


def test_a_list_that_is_damaged_is_named_and_left_as_it_is(yard, records):
    (file := yard.home / "state/allowed.json").write_text(text := '{"folder": []}')
    assert f"{file} has the key `folder`" in yard("paired", "allow", yard.root).err
    assert file.read_text() == text
    file.write_text('{"folders": [{"path": "/code", "but_not": ["/code/secret"]}]}')
    assert "`but_not`, which this Workyard does not know. If a newer one" in yard("pair").err
    file.write_text('{"folders": [{"path": ""}]}')
    assert f"{file} is damaged ('' is not a folder's whole path" in yard("paired", "show").err


def test_a_list_written_by_hand_is_read_as_it_was_meant_and_held_to_the_same_limits(yard, records):
    file = yard.home / "state/allowed.json"
    file.write_text('{"folders": [{"path": "~/code/"}], "hosts": ["LOCALHOST:5432"]}')
    shown = yard("paired", "show", "--json").json
    assert (shown["folders"][0]["path"], shown["hosts"]) == (f"{yard.user}/code", ["localhost:5432"])
    file.write_text('{"folders": [{"path": "/"}]}')
    assert "overlaps Workyard's data folder" in yard("pair").err
    file.write_text(json.dumps({"hosts": [f"localhost:{port}" for port in range(1, 101)]}))
    assert "at most 100 entries" in yard("paired", "allow", "--host", "localhost:101").err


def test_a_computer_without_a_sandbox_does_not_connect(yard, records, monkeypatch):
    monkeypatch.setattr(serving.backends, "_best_first", list)
    assert "has no sandbox" in yard("pair").err


def test_forgetting_needs_no_server_and_a_second_server_gets_nothing_of_the_first(yard, records, model):
    yard("paired", "allow", yard.root)
    first = records.data_folder(records.required())
    assert "is paired with" in yard("pair", model.url).err
    outcome = yard("paired", "forget")
    assert (outcome.code, "revoke this computer there too" in outcome.err) == (0, True)

    records.begin(second := Paired(server=model.url, secret="another"))
    assert records.allowed().folders == ()
    assert records.data_folder(second) != first


def test_an_address_that_is_no_server_is_named(yard, site):
    assert "must look like https://HOST" in yard("pair", "workyard.example").err
    assert "name or a password" in yard("pair", site.url.replace("//", "//ada:pw@")).err
    assert site.url in yard("pair", site.url).err


async def test_a_server_cannot_send_the_computer_on_to_another_address(site):
    async def redirect(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        elsewhere = site.url.replace("http", "ws")
        writer.write(f"HTTP/1.1 302 Found\r\nLocation: {elsewhere}\r\nContent-Length: 0\r\n\r\n".encode())
        writer.close()

    async with await asyncio.start_server(redirect, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        assert await serving.Dialler(None, url, "s3cret", print)._dial() == "The server answered 302 Found."


async def test_narrowing_the_list_or_the_path_ends_the_lease_and_forgetting_ends_it_all(
    yard, records, monkeypatch
):
    wire = Wire(None)

    async def stay(dialler):
        wire.host = dialler._host
        await wire.connect()
        await asyncio.Future()

    monkeypatch.setattr(serving.Dialler, "stay", stay)
    monkeypatch.setattr(serving, "LOOK_SECONDS", 0.01)
    (programs := yard.user / "bin").mkdir()
    yard.env["PATH"], heard = f"{programs}:{yard.environ['PATH']}", []
    running = asyncio.create_task(serving.serve_paired(records, yard.environ, print, heard.append))
    await until(lambda: wire.tether.machine)

    records.change(lambda old: old.with_folder(str(yard.root), yard.home, write=True, run=True))
    await until(lambda: len(heard) == 2)
    assert await wire.tether.machine.folders.in_place(str(yard.root))
    records.change(lambda old: old.with_folder(str(yard.root), yard.home, write=True, run=False))
    await until(lambda: wire.tether.machine is None)
    await wire.cut()
    await wire.connect()
    records.change(lambda old: old.with_folder(str(programs), yard.home, write=True, run=False))
    await until(lambda: wire.tether.machine is None)
    records.forget()
    await running
    await wire.cut()
