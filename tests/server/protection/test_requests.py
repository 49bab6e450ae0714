import pytest
from fastapi import Request

from tests.support.server import PASSWORD
from tests.support.team import account, ok, refused
from workyard.server.signin import authenticate

OWNER = {"email": "owner@example.com", "password": PASSWORD}


async def test_the_server_answers_only_to_its_own_names_and_to_addresses(new_team):
    async def status(host):
        return (await new_team.client({"Host": host}).get("/session")).status_code

    for host in "localhost:8000", "LOCALHOST", "127.0.0.1:1", "[::1]:8000", "192.0.2.7", "yard.example":
        assert await status(host) == 200, host
    for host in "other.example", "localhost.other.example", "127.0.0.1.other.example", "", "[::1":
        assert await status(host) == 400, host


async def test_a_request_from_another_origin_is_refused_even_with_a_session(team):
    for origin in "https://other.example", "http://localhost:3000", "http://yard.example", "null":
        refused(await team.owner.get("/me", headers={"Origin": origin}), 403)
        refused(await team.owner.patch("/me", json={"name": "Eve"}, headers={"Origin": origin}), 403)
    for origin in "http://localhost", "https://yard.example":
        ok(await team.owner.patch("/me", json={"name": "Ada"}, headers={"Origin": origin}))


async def test_a_change_needs_a_header_that_a_form_cannot_send(team):
    form = team.client()
    refused(await form.post("/session", json=OWNER), 403)
    form.cookies = team.owner.cookies
    ok(await form.get("/me"))
    refused(await form.patch("/me", json={"name": "Eve"}), 403)
    refused(await form.delete("/session", headers={"Authorization": "Basic cHJveHk6cHJveHk="}), 403)


@pytest.mark.parametrize(("origin", "secure"), [("http://localhost", False), ("https://yard.example", True)])
async def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_secure_under_https(team, origin, secure):
    reply = await team.browser().post("/session", json=OWNER, headers={"Origin": origin})
    attributes = reply.headers["Set-Cookie"].lower().split("; ")
    assert {"httponly", "samesite=strict"} <= set(attributes)
    assert ("secure" in attributes) is secure


async def test_loopback_gets_no_free_pass(team):
    local = team.client({"Workyard-Environ": "{}", "User-Agent": "workyard-cli"}, address="127.0.0.1")
    refused(await local.get("/me"), 401)


async def test_only_the_private_socket_may_send_an_environment(team):
    token = ok(await team.owner.post("/tokens", json={"name": "ci"}))["token"]
    headers = [(b"authorization", f"Bearer {token}".encode()), (b"workyard-environ", b'{"PATH": "/opt"}')]
    scope = {"type": "http", "app": team.api, "headers": headers}

    remote = await authenticate(Request(scope))
    local = await authenticate(Request(scope | {"workyard.local": True}))

    assert (remote.person, remote.via, remote.environ) == (team.owner.id, "api", None)
    assert (local.person, local.via, local.environ) == (team.owner.id, "cli", {"PATH": "/opt"})


@pytest.mark.parametrize("headers", [{}, {"Host": "other.example"}])
async def test_answers_and_refusals_alike_carry_the_content_security_policy(new_team, headers):
    reply = await new_team.client(headers).get("/session")
    policy = dict(part.split(" ", 1) for part in reply.headers["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
    assert policy["frame-ancestors"] == "'none'"
    sources = {source for sources in policy.values() for source in sources.split()}
    assert sources <= {"'none'", "'self'", "'unsafe-inline'", "data:", "blob:"}
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert reply.headers["Cache-Control"] == "no-store"


async def test_an_invalid_body_is_told_by_field_and_never_by_value(new_team):
    browser = new_team.browser()
    short = await browser.post("/welcome", json=account("ada", "token") | {"password": "hunter2"})
    assert refused(short, 400) == "password: String should have at least 10 characters."
    misspelt = await browser.post("/session", json={"email": "ada", "pasword": "hunter2"})
    assert "email: must be an address" in refused(misspelt, 400)
    assert "hunter2" not in misspelt.text
    for broken in b'{"password": "hunter2', b"\xff", b'{"\\ud800": 1}', b"[" * 100_000:
        reply = await browser.post("/session", content=broken, headers={"Content-Type": "application/json"})
        assert "hunter2" not in refused(reply, 400)
