"""Servers at a URL: headers, OAuth, and where a member's may lead."""

import asyncio
import hashlib
import json
import socket
import threading
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import pytest

from tests.mcp import odd_server
from tests.mcp.conformance import sign_in
from tests.support.folders import bytes_under
from tests.support.scripted import call, say
from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.mcp import signing_in
from workyard.mcp.pool import pool_of
from workyard.mcp.records import stored_server
from workyard.mcp.sdk.oauth import Account
from workyard.mcp.servers import McpServerChange, check_mcp_server, list_mcp_servers, update_mcp_server
from workyard.projects.audit import list_audit


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=None, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() if body else b"")

    def do_GET(self):
        remote, url = self.server, urlsplit(self.path)
        remote.visits.append(self.path)
        if url.path == "/.well-known/oauth-protected-resource/mcp":
            self.reply(200, {"resource": f"{remote.url}/mcp", "authorization_servers": [remote.issuer]})
        elif url.path == "/.well-known/oauth-authorization-server":
            named = {"authorization": "authorize", "token": "token", "registration": "register"}
            endpoints = {f"{kind}_endpoint": f"{remote.url}/{path}" for kind, path in named.items()}
            self.reply(200, {"issuer": remote.url, "code_challenge_methods_supported": ["S256"], **endpoints})
        elif url.path == "/authorize":
            remote.asked = asked = dict(parse_qsl(url.query))
            self.reply(
                302, Location=f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}"
            )
        elif url.path == "/sse":
            self.reply(200, **{"Content-Type": "text/event-stream"})
            remote.stream = self.wfile
            self.wfile.write(b"event: endpoint\ndata: /messages\n\n")
            self.rfile.read()
        else:
            self.reply(404)

    def do_POST(self):
        remote, body = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        remote.visits.append(self.path)
        if self.path == "/moved":
            self.reply(307, Location=f"{remote.issuer}/mcp")
        elif self.path in ("/sse", "/nowhere"):
            self.reply(404)
        elif self.path == "/register":
            self.reply(201, json.loads(body) | {"client_id": "registered"})
        elif self.path == "/token":
            self.grant(dict(parse_qsl(body)))
        elif remote.token and self.headers["Authorization"] != f"Bearer {remote.token}":
            self.reply(401, WWW_Authenticate="Bearer")
        elif "id" in (request := json.loads(body)):
            answer = {"jsonrpc": "2.0", "id": request["id"], **odd_server.answer(request)}
            if self.path == "/messages":
                remote.stream.write(f"data: {json.dumps(answer)}\n\n".encode())
            self.reply(200, answer)
        else:
            self.reply(202)

    def grant(self, form):
        remote = self.server
        proof = urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).rstrip(
            b"="
        )
        if proof.decode() == remote.asked["code_challenge"] or form.get("refresh_token") == remote.refresh:
            self.reply(
                200, {"access_token": remote.token, "token_type": "Bearer", "refresh_token": remote.refresh}
            )
        else:
            self.reply(400, {"error": "invalid_grant"})


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.visits, server.token, server.refresh = [], "first-access-token", "first-refresh-token"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote():
    with serving() as server:
        yield server


@pytest.fixture
def names(monkeypatch):
    """Any name leads to this machine. Whether that counts as public is for the test to say."""
    lookup = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **named: lookup("127.0.0.1", *rest, **named))
    return lambda public: monkeypatch.setattr("workyard.policy.hosts.is_public", lambda _: public)


def stored(desk):
    return bytes_under(desk.yard.home)


async def test_headers_are_sent_and_never_stored_or_shown_in_the_clear(desk, remote):
    url = f"{remote.url}/mcp?key=key-in-the-query"
    server = await desk.add("remote", url=url, headers={"Authorization": "Bearer wrong-token"})
    assert server.problem == "It answered 401 Unauthorized. Check its headers."
    change = McpServerChange(headers={"authorization": f"Bearer {remote.token}"})
    server = await desk(update_mcp_server, server.id, change)
    assert (server.health, server.address, server.secrets) == ("ok", f"{remote.url}/mcp", ["authorization"])
    assert (await desk.chat(call("read_file")))[0].text == "ran read_file"
    everything = stored(desk).decode("latin-1") + repr(server) + repr(await desk(list_audit, desk.project))
    assert not [secret for secret in (remote.token, "key-in-the-query") if secret in everything]


async def test_the_old_sse_transport_is_found_and_a_wrong_address_is_named(desk, remote):
    remote.token = None
    assert "404 Not Found. Check the address" in (await desk.add("x", url=f"{remote.url}/nowhere")).problem
    assert (await desk.add("old", url=f"{remote.url}/sse")).health == "ok"
    await pool_of(desk.runtime).end()
    assert (await desk.chat(call("read_file")))[0].text == "ran read_file"


async def test_each_person_signs_in_and_their_tokens_are_refreshed(desk, remote):
    member, server = await desk.person("member"), await desk.add("remote", url=f"{remote.url}/mcp")
    assert (server.health, server.tools) == ("sign_in", [])
    started = await desk(
        signing_in.start_mcp_sign_in, server.id, signing_in.NewMcpSignIn(origin="http://localhost:1")
    )
    back = signing_in.McpCallback(url=httpx2.get(started.url, trust_env=False).headers["location"])
    with pytest.raises(NotFound):
        await desk(signing_in.finish_mcp_sign_in, back, by=member)
    assert (await desk(signing_in.finish_mcp_sign_in, back)).health == "ok"
    assert (await desk.server(by=member)).health == "sign_in"

    remote.token = "second-access-token"
    assert (await desk.chat(call("read_file")))[0].text == "ran read_file"
    assert b"-access-token" not in stored(desk)

    remote.token, remote.refresh = "third-access-token", "another"
    assert "workyard mcp sign-in remote" in (await desk.chat(call("read_file")))[0].text
    assert (await sign_in(desk, await desk.server())).health == "ok"
    await desk(signing_in.sign_out_of_mcp_server, server.id)
    assert (await desk(check_mcp_server, server.id)).health == "sign_in"


async def test_whoever_is_signed_in_can_sign_out_of_a_server_that_is_switched_off(desk, remote):
    member, server = await desk.person("member"), await desk.add("remote", url=f"{remote.url}/mcp")
    await sign_in(partial(desk, by=member), server)
    await desk(update_mcp_server, server.id, McpServerChange(enabled=False))
    assert "sign_in" not in (await desk.server()).can
    assert (await desk.server(by=member)).can == ["sign_in"]
    with pytest.raises(Conflict, match="remote is switched off"):
        await sign_in(partial(desk, by=member), server)

    assert not (await desk(signing_in.sign_out_of_mcp_server, server.id, by=member)).signed_in
    assert await desk(list_mcp_servers, desk.project, by=member) == []
    await desk(update_mcp_server, server.id, McpServerChange(enabled=True))
    await pool_of(desk.runtime).check(server.id, member.person)
    assert (await desk.server(by=member)).health == "sign_in"


async def test_signing_out_says_why_there_is_nothing_to_sign_out_of(desk):
    server, viewer = await desk.add("local", command="true"), await desk.person("viewer")
    with pytest.raises(Conflict, match="local has not asked for a sign-in"):
        await desk(signing_in.sign_out_of_mcp_server, server.id)
    await desk(update_mcp_server, server.id, McpServerChange(enabled=False))
    for operation in (signing_in.sign_out_of_mcp_server, check_mcp_server):
        with pytest.raises(Conflict, match="local is switched off"):
            await desk(operation, server.id)
        with pytest.raises(NotFound):
            await desk(operation, server.id, by=viewer)


@pytest.mark.parametrize("address", ["http://[", "http://\u2100", "https://localhost:99999"])
def test_an_address_that_cannot_be_read_is_refused_at_either_end_of_a_sign_in(address):
    with pytest.raises(ValueError, match="origin"):
        signing_in.NewMcpSignIn(origin=address)
    with pytest.raises(ValueError, match="url"):
        signing_in.McpCallback(url=f"{address}/?state=a")


def test_signing_in_from_the_command_line(yard, remote, monkeypatch):
    monkeypatch.setattr("workyard.cli.callback.can_ask", lambda: True)
    monkeypatch.setattr("workyard.cli.callback.read_line", lambda _: asyncio.Future())
    monkeypatch.setattr(
        "webbrowser.open", lambda page: httpx2.get(page, follow_redirects=True, trust_env=False)
    )
    added = yard("mcp", "add", "remote", "--url", f"{remote.url}/mcp")
    assert "Next: workyard mcp sign-in remote" in added.out
    assert yard("mcp", "sign-in", "remote").out.startswith("Signed in to remote. Tools: 14")


async def test_only_the_operator_adds_a_command_or_reaches_a_private_address(desk, remote, names):
    admin, member = await desk.person("admin"), await desk.person("member")
    with pytest.raises(InvalidInput, match="Only the operator can add a command"):
        await desk.add("x", by=admin, command="true")
    with pytest.raises(InvalidInput, match="private address"):
        await desk.add("x", by=admin, url=remote.url)
    with pytest.raises(NotFound):
        await desk.add("x", by=member, url="https://mcp.example/mcp")
    disguised = await desk.add("x", by=admin, url=f"http://mcp.example:{remote.server_port}/mcp")
    assert "mcp.example is private" in disguised.problem
    secure = await desk.add("y", by=admin, url=f"https://mcp.example:{remote.server_port}/mcp")
    account = Account(
        desk.runtime, await desk.runtime.database.read(lambda db: stored_server(db, secure.id)), "admin"
    )
    with pytest.raises(WorkyardError, match=r"Signing in failed.*is private"):
        await account.start("http://localhost:1")
    assert remote.visits == []

    own = await desk.add_odd()
    with pytest.raises(NotFound):
        await desk(update_mcp_server, own.id, McpServerChange(env={"PYTHONPATH": "/tmp"}), by=admin)


async def test_a_members_server_obeys_the_network_rule_and_cannot_lead_elsewhere(desk, remote, names):
    names(public=True)
    admin, host = await desk.person("admin"), f"mcp.example:{remote.server_port}"
    remote.token, remote.url = None, f"http://{host}"
    assert (await desk.add("moved", by=admin, url=f"{remote.url}/moved")).health == "failed"
    assert set(remote.visits) == {"/moved"}

    await desk.add("theirs", by=admin, url=f"{remote.url}/mcp")
    assert (await desk.chat(call("read_file")))[0].outcome == "refused"
    chat = await desk.start(call("read_file"), say("Done"), guard="balanced")
    assert (await desk.reply(answer="approved")).subject.host == "mcp.example"
    assert (await desk.results(chat))[0].text == "ran read_file"


async def test_the_provider_of_a_members_server_obeys_the_network_rule_too(desk, remote, names):
    names(public=True)
    with serving() as provider:
        remote.issuer = provider.url
        server = await desk.add("theirs", by=await desk.person("admin"), url=f"{remote.url}/mcp")
        assert (await sign_in(desk, server)).health == "ok"
        own, theirs = (urlsplit(each.url).netloc for each in (remote, provider))
        remote.token = provider.token = "second-access-token"
        assert (await desk.chat(call("read_file"), hosts=[own, theirs]))[0].text == "ran read_file"

        remote.token, provider.visits = "third-access-token", []
        [refused] = await desk.chat(call("read_file"), hosts=[own])
        assert (refused.outcome, len(refused.refusals), provider.visits) == ("error", 1, [])
