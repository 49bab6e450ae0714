import socket
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.folders import fill
from workyard.errors import InvalidInput
from workyard.workspaces.choosing import NewWorkspace, create_workspace


class GitHandler(BaseHTTPRequestHandler):
    """Git's smart HTTP protocol, for fetching one repository."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.serve("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

    def do_POST(self):
        self.serve("result", b"")

    def serve(self, kind, preamble, *options):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.logins.append(login := self.headers["Authorization"])
        if self.server.login not in (None, login):
            return self.answer(401, {"WWW-Authenticate": "Basic"})
        if self.path.startswith("/moved"):
            return self.answer(302, {"Location": self.server.moved_to})
        if not self.path.startswith("/lib.git/"):
            return self.answer(404, {})
        command = ["git", "upload-pack", "--stateless-rpc", *options, self.server.repository]
        body = preamble + subprocess.run(command, input=request, capture_output=True, check=True).stdout
        return self.answer(200, {"Content-Type": f"application/x-git-upload-pack-{kind}"}, body)

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def git(tmp_path):
    fill(repository := tmp_path / "origin", {"README.md": "Hello"})
    for command in "init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm First":
        subprocess.run(["git", *command.split()], cwd=repository, check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.repository, server.login, server.logins = repository, None, []
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
async def clone(office):
    agent = await office.agent(office.operator, shared=True)
    return lambda url, by=office.operator: create_workspace(
        office, by, agent.id, NewWorkspace(repository=url)
    )


@pytest.fixture
def names(monkeypatch):
    """Every name leads to loopback, so no packet leaves the machine."""
    lookup = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **how: lookup("127.0.0.1", *rest, **how))


def leftovers(office):
    return list(office.settings.home.glob("work/*/*"))


async def test_a_clone_becomes_a_managed_workspace_named_after_its_repository(office, git, clone):
    workspace = await clone(f" http://{git.host}/lib.git\n")
    assert (workspace.name, workspace.managed) == ("lib", True)
    assert Path(workspace.root, "README.md").read_text() == "Hello"
    assert leftovers(office) == [Path(workspace.root)]
    assert (await office.trail())[-1] == ("workspace.created", f"lib from http://{git.host}/lib.git")


async def test_a_password_is_used_once_and_kept_nowhere(office, git, clone):
    git.login = "Basic " + b64encode(b"me:hunter2@'$(x)").decode()
    with pytest.raises(InvalidInput, match="Authentication failed") as refusal:
        await clone(f"http://me:hunter2@{git.host}/lib.git")
    workspace = await clone(f"http://me:hunter2%40'$(x)@{git.host}/lib.git")
    assert Path(workspace.root, "README.md").exists()
    assert b"hunter2" not in office.stored_bytes() + str(refusal.value).encode()


async def test_the_hosts_own_git_credentials_are_not_used(office, git, clone):
    git.login = "Basic " + b64encode(b"me:host").decode()
    stored = {".git-credentials": f"http://me:host@{git.host}\n", ".netrc": "default login me password host"}
    fill(office.user_home, stored | {".gitconfig": "[credential]\nhelper = store\n"})
    with pytest.raises(InvalidInput, match="needs a login"):
        await clone(f"http://{git.host}/lib.git")
    assert set(git.logins) == {None}
    assert leftovers(office) == []


async def test_a_member_cannot_clone_from_a_private_address_by_any_name(office, git, clone, names):
    for host in "127.0.0.1", "localhost", "git.example":
        with pytest.raises(InvalidInput, match="only the operator"):
            await clone(f"http://{host}:{git.server_port}/lib.git", office.member)
    assert git.logins == []
    assert leftovers(office) == []


async def test_a_member_clones_from_a_public_host(office, git, clone, names, monkeypatch):
    monkeypatch.setattr("workyard.policy.hosts.is_public", lambda address: address == "127.0.0.1")
    workspace = await clone(f"http://git.example:{git.server_port}/lib.git", office.member)
    assert (workspace.owner, Path(workspace.root, "README.md").exists()) == ("member", True)


async def test_a_redirect_does_not_reach_a_private_host_that_nobody_named(git, clone, names, site):
    git.moved_to = f"http://other.example:{site.server_port}/lib.git/info/refs?service=git-upload-pack"
    with pytest.raises(InvalidInput, match="Cannot clone"):
        await clone(f"http://{git.host}/moved.git")
    assert site.visits == []


async def test_only_a_web_url_is_cloned(office, git, clone):
    local = str(git.repository)
    for url in (
        local,
        f"file://{local}",
        "git@localhost:a.git",
        "ext::true",
        "--help",
        "",
        "http://",
        "http://a:b",
    ):
        with pytest.raises(InvalidInput, match="http or https URL"):
            await clone(url)
    with pytest.raises(InvalidInput, match="not found"):
        await clone(f"http://{git.host}/missing.git")
    assert leftovers(office) == []


async def test_a_clone_that_takes_too_long_is_stopped_and_leaves_nothing(office, clone, monkeypatch):
    monkeypatch.setattr("workyard.computer.git.running.GIT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InvalidInput, match="took over"):
        await clone(f"http://127.0.0.1:{silent.getsockname()[1]}/lib.git")
    assert leftovers(office) == []
