"""A server's requests against the owner's list."""

import os
import socket
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.support.computers import Machine as Person
from tests.support.githost import TOKEN, hosting
from workyard.computer.engines.terms import EngineUser
from workyard.computer.git.running import Installation
from workyard.computer.machine import Machine, Opening
from workyard.computer.paired import rules
from workyard.computer.paired.allowed import Allowed
from workyard.computer.protocol import Admission, Duplex, Link, Overwrite, Push, Size, Stream
from workyard.computer.remote.report import AllowedFolder
from workyard.computer.remote.shapes import protocol_shape, shape_of
from workyard.computer.sandbox.confinement import Confinement
from workyard.computer.snapshotting import Altered
from workyard.computer.versions import Version
from workyard.errors import Conflict, InvalidInput, TooLarge, WorkyardError
from workyard.policy.remotes import Remote
from workyard.values.changes import Span
from workyard.values.terms import Access

OFF_THE_LIST = "list does not allow"


class Owner(Person):
    def __init__(self, base, backend):
        super().__init__(base, None)
        self.allowed, self.secret = Allowed(), self.write("private/diary.txt")
        self.machine = rules.fenced(Installation(self.data, self.environ, backend), lambda: self.allowed)

    def allow(self, folder=None, **rights):
        entry = AllowedFolder(path=str(folder or self.root), **rights)
        self.change(folders=(*self.allowed.folders, entry))

    def change(self, **fields):
        self.allowed = self.allowed.model_copy(update=fields)

    async def open(self, root=None, **access):
        async def admit_all(host, port):
            return Admission(True, "The server says so.", private=True)

        opening = Opening("c1", str(root or self.root), Access(**access))
        self.computer = await self.machine.open(opening, admit_all)
        self.computers.append(self.computer)
        return self.computer

    def commit(self, folder):
        self.git("init", "-qb", "main", cwd=folder)
        self.git("add", ".", cwd=folder)
        self.git("-c", "user.name=A", "-c", "user.email=a@b.c", "commit", "-qm1", "--allow-empty", cwd=folder)


on_both_sandboxes = pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])


@pytest.fixture
def backend():
    return "bubblewrap"


@pytest.fixture
async def owner(tmp_path, backend):
    yield (made := Owner(tmp_path, backend))
    for computer in made.computers:
        await computer.close()


async def refused(words, *attempts):
    for attempt in attempts:
        with pytest.raises(InvalidInput, match=words):
            await attempt()


def methods_of(shape):
    for method in shape.methods.values():
        yield str(method)
        if (given := shape_of(method.returns)) and method.returns not in (
            Duplex,
            Stream,
        ):  # judged at opening
            yield from methods_of(given)
    for part in shape.parts.values():
        yield from methods_of(part)


def test_every_method_of_a_machine_has_a_rule():
    assert set(methods_of(protocol_shape(Machine))) == set(rules.RULES)


async def test_a_method_without_a_rule_is_refused(owner, monkeypatch):
    owner.allow(write=True, run=True)
    monkeypatch.delitem(rules.RULES, "Folders.real")
    await refused("does not offer Folders.real", lambda: owner.machine.folders.real(str(owner.root)))


async def test_an_empty_list_allows_nothing_and_does_not_tell_what_exists(owner):
    machine, root = owner.machine, str(owner.root)
    await refused(
        OFF_THE_LIST,
        owner.open,
        lambda: machine.visit(root),
        lambda: machine.stored(root).__aenter__(),
        lambda: machine.folders.real(root),
        lambda: machine.folders.real("~/missing"),
        lambda: machine.folders.below("/"),
        lambda: machine.folders.in_place(root),
        lambda: machine.folders.make(f"{machine.facts.runs}/new"),
        lambda: machine.repositories.around(root),
        lambda: machine.conversations.put("c1", "u1", "a.txt", b"a"),
    )
    assert not owner.data.exists()


async def test_a_folder_that_may_be_read_can_be_browsed_and_searched_and_no_more(owner):
    owner.allow()
    note = str(owner.write("project/note.txt"))
    await refused(f"allow {owner.root} --write$", owner.open)
    computer, visited = await owner.open(profile="read-only"), await owner.machine.visit(str(owner.root))

    assert (await computer.files.read(note, 1, 1)).lines == ("canary",)
    assert (await computer.search.glob("*.txt", str(owner.root), 5)).lines == ("note.txt",)
    assert (await owner.machine.folders.below("~")).names == ("project",)
    async with visited.snapshots.exclusive():
        span = Span(before=(taken := await visited.snapshots.take()), after=taken)
    await refused(
        OFF_THE_LIST,
        lambda: visited.files.store(note, b"", overwrite=True),
        lambda: visited.files.write(note, Overwrite(""), None),
        lambda: visited.snapshots.revert([span], apply=True),
        lambda: visited.snapshots.swap(Altered("new", None, None, ""), None, Version(0o644, b"")),
        lambda: computer.git.commit("Sneak", [], None),
        lambda: computer.processes.start("p", "true"),
        lambda: computer.processes.converse(["true"], {}),
        lambda: computer.terminals.open("t", Size(80, 24)),
        lambda: computer.engines.start("opencode", EngineUser(person="p", owner=True), safe=False),
    )
    owner.change(folders=())
    await refused(OFF_THE_LIST, lambda: computer.files.read(note, 1, 1))


@on_both_sandboxes
async def test_no_path_link_or_access_leads_off_the_list(owner):
    owner.allow(write=True, run=True)
    secret, link = str(owner.secret), owner.root / "link"
    link.symlink_to(owner.secret.parent)
    computer = await owner.open()
    await refused(
        OFF_THE_LIST,
        lambda: computer.files.locate("link/diary.txt"),
        lambda: computer.files.read(secret, 1, 1),
        lambda: computer.files.fetch("/etc/passwd", 9),
        lambda: computer.files.stamps([f"{owner.root}/../private/diary.txt"]),
        lambda: computer.search.glob("*", "/etc", 9),
        lambda: owner.machine.folders.below(str(link)),
        lambda: owner.open(f"{owner.root}/.."),
        lambda: owner.open(f"{owner.root}-2"),
        lambda: owner.open(folders=(str(owner.secret.parent),)),
    )
    await refused(
        "leads somewhere else",
        lambda: owner.open(link),
        lambda: owner.machine.visit(str(link)),
        lambda: computer.search.glob("*", str(link), 9),
    )
    await refused(
        "beyond its list", lambda: owner.open(profile="unconfined"), lambda: owner.open(outside="read")
    )
    await refused("none of its environment", lambda: owner.open(env=("HOME",)))
    await refused(
        "not a path in the workspace",
        lambda: computer.snapshots.swap(Altered("../planted", None, None, ""), None, Version(0o644, b"")),
        lambda: owner.machine.repositories.has_changed(str(owner.root), "abc", "../x", None, None),
    )
    assert await owner.fails(f"cat {secret}")
    assert await owner.output("echo hi > $TMPDIR/own; echo ran") == "ran"
    assert (await computer.files.fetch(f"{computer.boundary.scratch}/own", 9))[0] == b"hi\n"


@on_both_sandboxes
async def test_a_folder_swapped_for_a_link_as_its_sandbox_starts_leads_nowhere(owner, monkeypatch):
    owner.allow(write=True, run=True)
    inner = owner.write("project/outer/private/diary.txt", "listed").parent
    owner.git("init", "-q", cwd=owner.secret.parent)
    computer = await owner.open(inner)
    zones = computer.processes._target().confinement.present_zones()
    monkeypatch.setattr(Confinement, "present_zones", lambda _: zones)
    inner.parent.rename(owner.root / "aside")
    inner.parent.symlink_to(owner.home)

    with suppress(Conflict):
        assert "canary" not in (await owner.run(f"cat diary.txt {owner.secret}")).output
    await refused("leads somewhere else", computer.git.branch, lambda: computer.git.draft([]))
    monkeypatch.undo()
    with pytest.raises(Conflict, match="has become a link"):
        await computer.git._target().draft([])


async def test_stored_snapshots_hide_the_credentials_in_a_listed_folder(owner):
    owner.allow(config := owner.write(".config/gh/hosts.yml").parent.parent, write=True)
    async with owner.machine.stored(str(config)) as stored, stored.exclusive():
        before = await stored.take()
        owner.write(".config/gh/hosts.yml", "another token")
        assert (await stored.compare(Span(before=before, after=await stored.take()))).files == ()
        await refused("protected", lambda: stored.swap(Altered("gh/new", None, None, ""), None, None))
    async with owner.machine.stored(f"{config}/gone") as stored:
        with pytest.raises(Conflict, match="no longer there"):
            await stored.take()


async def test_a_repository_that_reaches_above_the_list_is_out_of_sight(owner):
    owner.write("project/top.txt")
    part = owner.write("project/part/a.txt").parent
    owner.commit(owner.root)
    owner.allow(part, write=True, run=True)
    computer = await owner.open(part)

    assert await owner.machine.repositories.around(str(part)) is None
    assert await owner.fails("cat ../top.txt || cat ../.git/HEAD")
    await refused("not in a Git repository", computer.git.branch)
    owner.allow(write=True)
    assert await (await owner.open(part)).git.branch() == "main"


async def test_checkouts_need_their_own_word_and_a_source_that_is_on_the_list(owner):
    machine, link = owner.machine, Link(Remote.parse(str(owner.root)), operator=True, machine=True)
    checkout = f"{machine.facts.runs}/fix"
    owner.commit(owner.root)
    await refused("allow --checkouts", lambda: machine.repositories.clone(link, checkout))
    owner.change(checkouts=True)
    await machine.folders.make(checkout)
    disguised = replace(link, remote=replace(link.remote, kind="ssh"))
    await refused(OFF_THE_LIST, lambda: machine.repositories.clone(disguised, checkout))
    await refused(
        OFF_THE_LIST, lambda: owner.open(machine.facts.runs), lambda: machine.visit(str(owner.data))
    )

    owner.allow()
    await machine.repositories.clone(link, checkout)
    git, push = (await owner.open(checkout)).git, Push("fix", owner.git("rev-parse", "HEAD"))
    await refused("--write --run", lambda: git.push(link, push))
    owner.allow(write=True, run=True)
    owner.write("project/.git/hooks/pre-receive", f"#!/bin/sh\ncat {owner.secret}\nexit 1", 0o755)
    with pytest.raises(WorkyardError, match=r"diary\.txt: (No such file|Permission denied)"):
        await git.push(link, push)


async def test_its_git_sign_in_is_used_only_where_the_list_says_and_is_not_given_out(owner):
    owner.write(".gitconfig", f'[credential]\nhelper = "!echo username=ada; echo password={TOKEN}; :"\n')
    owner.allow(write=True)
    owner.commit(owner.root)
    with hosting(owner.base / "host") as host:
        owner.change(hosts=(f"127.0.0.1:{host.server_port}",))
        over_ssh = host.url.replace("http", "ssh")
        git, remote = (await owner.open()).git, Remote.parse(host.url)
        link, ssh = (Link(each, True, machine=True) for each in (remote, Remote.parse(over_ssh)))
        await refused(
            "allow --git 127.0.0.1/acme/lib$", lambda: git.branches(link), lambda: git.branches(ssh)
        )
        assert TOKEN not in host.secrets
        owner.change(git=("127.0.0.1/acme",))
        assert (await git.branches(link)).names == ("main",)
        assert await git.own_login(remote) is None


async def test_a_file_past_the_cap_is_refused_in_either_direction(owner, monkeypatch):
    monkeypatch.setattr(rules, "MAX_SENT_FILE_BYTES", 6)
    owner.allow()
    files, note = (await owner.machine.visit(str(owner.root))).files, str(owner.write("project/note.txt"))
    assert await files.fetch(note, 6) == (b"canary", 7)
    for limit in (7, -1):
        with pytest.raises(TooLarge):
            await files.fetch(note, limit)
    with pytest.raises(TooLarge):
        await owner.machine.conversations.put("c1", "u1", "a.txt", b"7 bytes")


async def test_an_attachment_is_not_moved_through_a_link_in_a_checkout(owner):
    owner.change(checkouts=True)
    await owner.machine.folders.make(root := f"{owner.machine.facts.workspaces}/kept")
    os.symlink(owner.secret.parent, f"{root}/attached")
    await owner.machine.conversations.put("c1", "u1", "planted", b"")
    with pytest.raises(NotADirectoryError):
        await owner.machine.conversations.keep(["c1"], root)
    assert os.listdir(owner.secret.parent) == ["diary.txt"]


async def test_a_private_address_is_reached_only_if_the_owner_has_listed_it(owner, site):
    owner.allow(write=True, run=True)
    host = f"127.0.0.1:{site.server_port}"
    computer = await owner.open(hosts=(host,))
    link = Link(Remote.parse(f"http://{host}/a.git"), operator=True)

    assert f"paired allow --host {host}" in await owner.output(f"curl -s http://{host}/")
    await refused(f"--host {host}", lambda: computer.git.branches(link))
    owner.change(hosts=(host,))
    assert "paired allow" not in await owner.output(f"curl -s http://{host}/")


async def test_a_name_that_leads_to_a_private_address_is_refused_with_the_fix(owner, site, monkeypatch):
    owner.allow(write=True, run=True)
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: look_up("127.0.0.1", *rest))
    host = f"mirror.test:{site.server_port}"
    assert f"paired allow --host {host}" in await owner.output(f"curl -s http://{host}/")


async def test_no_program_is_taken_from_a_folder_that_the_server_can_write(owner, monkeypatch):
    planted = owner.write("other/bin/git", f"#!/bin/sh\ntouch {owner.home}/escaped", 0o755)
    owner.environ["PATH"] = f"{planted.parent}{os.pathsep}{owner.environ['PATH']}"
    owner.allow(planted.parent.parent, write=True)
    owner.allow()
    owner.write("other/bin/chmod", planted.read_text(), 0o755)
    monkeypatch.setenv("PATH", owner.environ["PATH"])
    await owner.machine.visit(str(owner.root))
    await owner.machine.conversations.put("c1", "u1", "a.txt", b"")
    await owner.machine.conversations.remove("c1")
    assert not (owner.home / "escaped").exists()


async def test_a_program_linked_into_another_listed_folder_opens_nothing(owner):
    owner.allow(write=True, run=True)
    owner.allow(other := owner.write("other/notes").parent, write=True)
    (other / "tool").symlink_to(owner.secret)
    (owner.write("bin/own").parent / "tool").symlink_to(other / "tool")
    owner.environ["PATH"] += f"{os.pathsep}{owner.home}/bin"
    assert not (await owner.open()).boundary.can_read(str(owner.secret))
