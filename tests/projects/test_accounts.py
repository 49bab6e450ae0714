import asyncio
import json
from datetime import timedelta

import pytest

from tests.support.rows import dump
from tests.support.server import PASSWORD
from tests.support.team import account, ok, refused, token_in
from workyard.projects.people import find_operator
from workyard.server.signin import owner_link_token

NEW_PASSWORD = "a longer, newer one"


def sign_in(browser, name, password=PASSWORD):
    return browser.post("/session", json={"email": f"{name}@example.com", "password": password})


async def test_the_first_link_gives_the_operator_an_account_and_then_no_link_works(new_team):
    browser = new_team.browser()
    first, second = [await owner_link_token(new_team.services) for _ in range(2)]
    assert ok(await browser.get("/session")) == {"signed_in": False, "has_owner": False}
    refused(await browser.post("/welcome", json=account("ada", "a guess")), 404)

    me = ok(await browser.post("/welcome", json=account("ada", first)))

    operator, project = await new_team.services.database.read(find_operator)
    assert me["person"] == {"id": operator, "name": "ada", "email": "ada@example.com"}
    assert (me["operator"], "run_platform" in me["can"]) == (True, True)
    assert [(each["id"], each["role"]) for each in me["projects"]] == [(project, "owner")]
    assert ok(await browser.get("/session")) == {"signed_in": True, "has_owner": True}
    assert await owner_link_token(new_team.services) is None
    for token in first, second:
        refused(await new_team.browser().post("/welcome", json=account("eve", token)), 404)


async def test_of_two_who_use_the_first_link_at_once_only_one_becomes_the_owner(new_team):
    token = await owner_link_token(new_team.services)
    replies = await asyncio.gather(
        *(new_team.browser().post("/welcome", json=account(name, token)) for name in ("ada", "bo"))
    )
    assert sorted(reply.status_code for reply in replies) == [200, 404]


async def test_a_wrong_password_and_an_unknown_email_answer_alike(team):
    wrong = refused(await sign_in(team.browser(), "owner", "not the password"), 401)
    assert refused(await sign_in(team.browser(), "nobody"), 401) == wrong


async def test_an_email_and_a_password_match_however_a_keyboard_writes_them(team):
    joining = account("zoe", token_in(await team.invite("member"))) | {"password": "caf\u00e9 au lait"}
    ok(await team.browser().post("/invitations/join", json=joining))
    typed = {"email": " Zoe@Example.com ", "password": "cafe\u0301 au lait"}
    assert ok(await team.browser().post("/session", json=typed))["person"]["name"] == "zoe"


async def test_signing_out_ends_that_session_even_for_a_copy_of_its_cookie(team):
    browser, copy = team.browser(), team.browser()
    ok(await sign_in(browser, "owner"))
    copy.cookies = browser.cookies
    ok(await copy.get("/me"))

    ok(await browser.delete("/session"))

    assert not browser.cookies
    refused(await copy.get("/me"), 401)
    ok(await team.owner.get("/me"))


async def test_a_session_ends_after_thirty_days(team, clock):
    clock.advance(timedelta(days=29))
    ok(await team.owner.get("/me"))
    clock.advance(timedelta(days=1))
    refused(await team.owner.get("/me"), 401)


async def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(team):
    elsewhere = team.browser()
    ok(await sign_in(elsewhere, "owner"))
    change = {"current_password": PASSWORD, "password": NEW_PASSWORD}
    refused(await team.owner.put("/me/password", json=change | {"current_password": "a guess"}), 400)

    ok(await team.owner.put("/me/password", json=change))

    ok(await team.owner.get("/me"))
    refused(await elsewhere.get("/me"), 401)
    refused(await sign_in(elsewhere, "owner"), 401)
    ok(await sign_in(elsewhere, "owner", NEW_PASSWORD))


async def test_only_the_newest_reset_link_works_and_only_once_and_it_ends_old_sessions(team):
    member, browser = await team.add("member"), team.browser()
    request = {"email": "member@example.com"}
    older, newer = [token_in(ok(await team.owner.post("/password-resets", json=request))) for _ in range(2)]

    def use(token):
        return browser.post("/password-resets/use", json={"token": token, "password": NEW_PASSWORD})

    refused(await use(older), 404)
    ok(await member.get("/me"))
    assert ok(await use(newer))["person"]["id"] == member.id
    refused(await use(newer), 404)
    refused(await member.get("/me"), 401)
    ok(await sign_in(member, "member", NEW_PASSWORD))


async def test_an_owner_who_is_not_the_operator_cannot_reset_a_password(team):
    partner = await team.add("owner", "partner")
    refused(await partner.post("/password-resets", json={"email": "owner@example.com"}), 404)


async def test_a_secret_of_one_kind_is_of_no_use_as_another(team):
    reset = token_in(ok(await team.owner.post("/password-resets", json={"email": "owner@example.com"})))
    token = ok(await team.owner.post("/tokens", json={"name": "ci"}))["token"]
    [session] = team.owner.cookies.values()

    for secret in reset, session:
        refused(await team.client({"Authorization": f"Bearer {secret}"}).get("/me"), 401)
    for secret in token, session:
        reset_with_it = {"token": secret, "password": NEW_PASSWORD}
        refused(await team.browser().post("/password-resets/use", json=reset_with_it), 404)
        refused(await team.browser().post("/welcome", json=account("eve", secret)), 404)


async def test_the_database_holds_no_secret(team):
    secrets = [
        PASSWORD,
        *team.owner.cookies.values(),
        token_in(await team.invite("member")),
        token_in(ok(await team.owner.post("/password-resets", json={"email": "owner@example.com"}))),
        ok(await team.owner.post("/tokens", json={"name": "ci"}))["token"],
    ]
    stored = await team.services.database.read(dump)
    assert "$argon2id$" in stored
    assert [secret for secret in secrets if secret in stored] == []


@pytest.mark.parametrize(
    "name", ["", "   ", "two\nlines", "\x1b[2Jclear", "\u202egnp.exe", "x" * 81, "\ud800"]
)
async def test_a_name_is_one_short_plain_line(new_team, name):
    body = json.dumps(account("ada", "token") | {"name": name})
    reply = await new_team.browser().post(
        "/welcome", content=body, headers={"Content-Type": "application/json"}
    )
    assert refused(reply, 400).startswith("name: ")


async def test_a_name_may_be_in_any_script(team):
    name = "می\u200cشود 李 👩\u200d💻"
    assert ok(await team.owner.patch("/me", json={"name": f" {name} "}))["person"]["name"] == name
