import asyncio
from datetime import timedelta

from tests.support.team import account, ok, refused, token_in


def preview(team, invitation):
    return team.browser().post("/invitations/preview", json={"token": token_in(invitation)})


def join(team, invitation, name):
    return team.browser().post("/invitations/join", json=account(name, token_in(invitation)))


async def test_a_stranger_previews_an_invitation_and_joins_in_its_role(team):
    invitation = await team.invite("manager")
    assert invitation["link"].startswith("/invite#")
    assert ok(await preview(team, invitation)) == {
        "project_name": "Default",
        "inviter_name": "owner",
        "role": "manager",
        "expires_at": invitation["expires_at"],
    }
    me = ok(await join(team, invitation, "bo"))
    assert [(project["id"], project["role"]) for project in me["projects"]] == [(team.project, "manager")]
    assert (me["operator"], "run_platform" in me["can"]) == (False, False)


async def test_of_two_who_use_an_invitation_at_once_only_one_gets_an_account(team):
    invitation = await team.invite("member")
    replies = await asyncio.gather(join(team, invitation, "bo"), join(team, invitation, "cy"))
    assert sorted(reply.status_code for reply in replies) == [200, 404]
    trail = ok(await team.owner.get("/audit"))["entries"]
    assert [entry["action"] for entry in trail] == ["account.created", "account.created"]


async def test_someone_signed_in_accepts_an_invitation_to_another_project(team):
    member = await team.add("member")
    other = ok(await team.owner.post("/projects", json={"name": "Other"}))["id"]
    token = token_in(await team.invite("viewer", project=other))
    assert ok(await member.post("/invitations/accept", json={"token": token}))["role"] == "viewer"
    assert [project["role"] for project in ok(await member.get("/projects"))] == ["member", "viewer"]


async def test_an_invitation_neither_changes_a_role_nor_takes_over_an_account_and_is_not_spent_trying(team):
    viewer, invitation = await team.add("viewer"), await team.invite("admin")
    refused(await viewer.post("/invitations/accept", json={"token": token_in(invitation)}), 409)
    refused(await join(team, invitation, "OWNER"), 409)
    ok(await preview(team, invitation))


async def test_revoked_and_expired_invitations_are_unlisted_and_answer_alike(team, clock):
    path = f"/projects/{team.project}/invitations"
    revoked, expired = await team.invite("member"), await team.invite("member")
    ok(await team.owner.delete(f"{path}/{revoked['id']}"))
    assert ok(await team.owner.get(path)) == [{k: v for k, v in expired.items() if k != "link"}]
    clock.advance(timedelta(days=7))
    assert ok(await team.owner.get(path)) == []
    assert refused(await join(team, revoked, "bo"), 404) == refused(await join(team, expired, "bo"), 404)


async def test_an_admin_neither_makes_nor_revokes_an_invitation_for_an_owner(team):
    admin, path = await team.add("admin"), f"/projects/{team.project}/invitations"
    assert "above your own" in refused(await admin.post(path, json={"role": "owner"}), 400)
    invitation = await team.invite("owner")
    assert [listed["can"] for listed in ok(await admin.get(path))] == [[]]
    refused(await admin.delete(f"{path}/{invitation['id']}"), 404)


async def test_an_invitation_cannot_be_revoked_by_way_of_another_project(team):
    invitation = await team.invite("member")
    other = ok(await team.owner.post("/projects", json={"name": "Other"}))["id"]
    refused(await team.owner.delete(f"/projects/{other}/invitations/{invitation['id']}"), 404)


async def test_an_invitation_lasts_only_while_its_maker_could_make_it_again(team):
    partner = await team.add("owner", "partner")
    for_owner, for_member = await team.invite("owner", by=partner), await team.invite("member", by=partner)
    path = f"/projects/{team.project}/members/{partner.id}"

    ok(await team.owner.patch(path, json={"role": "admin"}))
    refused(await preview(team, for_owner), 404)
    ok(await preview(team, for_member))

    ok(await team.owner.delete(path))
    refused(await preview(team, for_member), 404)
