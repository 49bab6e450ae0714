from datetime import timedelta

from tests.support.team import ok, refused


async def holder_of_token(team, person, **fields):
    created = ok(await person.post("/tokens", json={"name": "ci", **fields}))
    return team.client({"Authorization": f"Bearer {created['token']}"}), created


async def test_a_token_is_shown_once_and_acts_as_its_maker_until_revoked(team):
    member = await team.add("member")
    program, created = await holder_of_token(team, member)
    assert created["used_at"] is None
    assert ok(await program.get("/me")) == member.me
    [listed] = ok(await member.get("/tokens"))
    assert "token" not in listed
    assert listed["used_at"] is not None

    ok(await member.delete(f"/tokens/{created['id']}"))

    refused(await program.get("/me"), 401)
    assert ok(await member.get("/tokens")) == []


async def test_not_even_the_owner_sees_or_revokes_the_token_of_another(team):
    program, created = await holder_of_token(team, await team.add("member"))
    assert ok(await team.owner.get("/tokens")) == []
    refused(await team.owner.delete(f"/tokens/{created['id']}"), 404)
    ok(await program.get("/me"))


async def test_a_token_expires(team, clock):
    program, _ = await holder_of_token(team, team.owner, days=1)
    clock.advance(timedelta(days=1))
    refused(await program.get("/me"), 401)
    assert ok(await team.owner.get("/tokens")) == []


async def test_a_bad_token_is_not_rescued_by_a_good_cookie(team):
    refused(await team.owner.get("/me", headers={"Authorization": "Bearer wrong"}), 401)


async def test_the_refusal_of_one_token_too_many_names_the_limit(team, monkeypatch):
    monkeypatch.setattr("workyard.projects.tokens.MAX_TOKENS", 1)
    await holder_of_token(team, team.owner)
    assert "at most 1 " in refused(await team.owner.post("/tokens", json={"name": "more"}), 409)
