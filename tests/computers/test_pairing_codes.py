import asyncio
from datetime import timedelta

from tests.support.team import ok, refused
from workyard.computers.codes import CODE_MINUTES, MAX_WAITING_PER_ADDRESS, MAX_WRONG_CODES

LAPTOP = {"name": "laptop", "system": "Linux", "account": "ada"}


async def begin(team, address="198.51.100.7", **claims):
    return ok(await team.browser(address=address).post("/pairings", json=LAPTOP | claims))


async def poll(team, begun):
    return ok(await team.browser().post("/pairings/poll", json={"secret": begun["secret"]}))


async def pair(team, person, name="laptop"):
    begun = await begin(team, name=name)
    return begun | ok(await person.post("/pairings/confirm", json={"code": begun["code"]}))


async def listed(person):
    return {each["name"]: each["can"] for each in ok(await person.get("/computers"))}


async def test_a_code_pairs_a_computer_to_whoever_confirms_it_and_no_secret_is_stored(team):
    member, begun = await team.add("member"), await begin(team)
    assert begun["url"] == "https://yard.example/pair"
    assert (await poll(team, begun))["state"] == "waiting"

    carelessly = {"code": f" {begun['code'].lower().replace('-', ' ')}\n"}
    preview = ok(await member.post("/pairings/preview", json=carelessly))
    assert preview.items() >= (LAPTOP | {"address": "198.51.100.7"}).items()
    computer = ok(await member.post("/pairings/confirm", json=carelessly | {"name": "Ada's"}))
    assert (computer["owner"]["id"], computer["online"]) == (member.id, False)

    told = await poll(team, begun)
    assert (told["state"], told["computer"], told["name"]) == ("confirmed", computer["id"], "Ada's")
    assert "member@example.com" in told["owner"]
    stored = b"".join(path.read_bytes() for path in team.services.settings.state.glob("workyard.db*"))
    assert begun["secret"].encode() not in stored
    as_a_token = team.client({"Authorization": f"Bearer {begun['secret']}"})
    refused(await as_a_token.get("/me"), 401)


async def test_of_two_who_confirm_one_code_only_one_gets_the_computer(team):
    people, code = [team.owner, await team.add("member")], {"code": (await begin(team))["code"]}
    answers = await asyncio.gather(*(person.post("/pairings/confirm", json=code) for person in people))
    assert sorted(answer.status_code for answer in answers) == [200, 404]


async def test_a_code_that_was_declined_or_has_expired_pairs_nothing(team, clock):
    declined, late = await begin(team), await begin(team)
    ok(await team.owner.post("/pairings/decline", json={"code": declined["code"]}))
    assert (await poll(team, declined))["state"] == "declined"
    refused(await team.owner.post("/pairings/confirm", json={"code": declined["code"]}), 404)
    clock.advance(timedelta(minutes=CODE_MINUTES))
    assert "works once" in refused(
        await team.owner.post("/pairings/confirm", json={"code": late["code"]}), 404
    )
    assert (await poll(team, late))["state"] == "expired"
    assert [*await listed(team.owner)] == ["This server"]


async def test_guessing_codes_and_asking_for_them_are_both_limited(team, clock, monkeypatch):
    begun = [await begin(team) for _ in range(MAX_WAITING_PER_ADDRESS)]
    refused(await team.browser(address="198.51.100.7").post("/pairings", json=LAPTOP), 429)
    await begin(team, address="198.51.100.8")
    monkeypatch.setattr("workyard.computers.codes.MAX_WAITING", MAX_WAITING_PER_ADDRESS + 1)
    refused(await team.browser(address="198.51.100.9").post("/pairings", json=LAPTOP), 429)

    for guess in ["", "\0", "ß" * 40, *["BBBB-BBBB"] * (MAX_WRONG_CODES - 3)]:
        refused(await team.owner.post("/pairings/preview", json={"code": guess}), 404)
    right = {"code": begun[0]["code"]}
    assert "Too many wrong codes" in refused(await team.owner.post("/pairings/confirm", json=right), 429)
    ok(await (await team.add("member")).post("/pairings/confirm", json=right))
    clock.advance(timedelta(minutes=CODE_MINUTES))
    await pair(team, team.owner)


async def test_a_name_that_is_taken_or_is_not_one_plain_line_is_refused_and_the_code_stays_good(team):
    await pair(team, team.owner)
    code = {"code": (await begin(team))["code"]}
    for taken in ({}, {"name": "LAPTOP"}, {"name": "server"}, {"name": "This server"}):
        assert "another name" in refused(await team.owner.post("/pairings/confirm", json=code | taken), 409)
    ok(await team.owner.post("/pairings/confirm", json=code | {"name": "desk"}))
    for claims in ({"name": "a\x1b[2Jb"}, {"account": "root\u202e"}, {"system": "x" * 81}):
        refused(await team.browser().post("/pairings", json=LAPTOP | claims), 400)


async def test_a_viewer_pairs_nothing(team):
    viewer, code = await team.add("viewer"), {"code": (await begin(team))["code"]}
    assert "Your role" in refused(await viewer.post("/pairings/confirm", json=code), 404)


async def test_only_its_owner_and_the_platforms_see_a_computer_and_the_latter_can_only_revoke_it(team):
    member, admin = await team.add("member"), await team.add("admin")
    paired = await pair(team, member)
    path = f"/computers/{paired['id']}"
    assert await listed(member) == {"This server": ["use"], "laptop": ["use", "rename", "revoke"]}
    assert await listed(admin) == {"This server": ["use"]}
    assert await listed(team.owner) == {"This server": ["use", "rename"], "laptop": ["revoke"]}
    refused(await admin.delete(path), 404)
    refused(await team.owner.patch(path, json={"name": "mine"}), 404)
    refused(await team.owner.delete("/computers/server"), 404)

    assert ok(await member.patch(path, json={"name": "desk"}))["name"] == "desk"
    ok(await team.owner.delete(path))
    assert [*await listed(member)] == ["This server"]
    assert (await poll(team, paired))["state"] == "expired"
    await pair(team, member, "desk")


async def test_a_computer_can_end_its_own_pairing(team):
    kept, ended = await pair(team, team.owner, "kept"), await pair(team, team.owner, "ended")
    for secret in (ended["secret"], ended["secret"], kept["id"], ""):
        ok(await team.browser().post("/pairings/end", json={"secret": secret}))
    assert [*await listed(team.owner)] == ["This server", "kept"]
