import asyncio

import pytest

from tests.support.team import ok, refused


@pytest.mark.parametrize(
    ("role", "reach"),
    [
        ("manager", []),
        ("admin", ["viewer", "admin"]),
        ("owner", ["viewer", "admin", "owner"]),
    ],
)
async def test_can_says_exactly_whom_a_role_may_change_and_remove(team, role, reach):
    actor, path = await team.add(role, "actor"), f"/projects/{team.project}/members"
    for other in "viewer", "admin", "owner":
        await team.add(other, f"another-{other}")
    others = [row for row in ok(await actor.get(path)) if row["person"]["id"] != actor.id]
    assert len(others) == 4

    for row in others:
        within_reach = row["role"] in reach and not row["operator"]
        assert row["can"] == (["change_role", "remove"] if within_reach else [])
        changed = await actor.patch(f"{path}/{row['person']['id']}", json={"role": "member"})
        removed = await actor.delete(f"{path}/{row['person']['id']}")
        assert changed.is_success == removed.is_success == within_reach


async def test_an_admin_cannot_make_themselves_an_owner(team):
    admin = await team.add("admin")
    assert admin.me["projects"][0]["grantable_roles"] == ["viewer", "member", "manager", "admin"]
    refused(await admin.patch(f"/projects/{team.project}/members/{admin.id}", json={"role": "owner"}), 400)


async def test_someone_who_leaves_keeps_their_account_and_loses_the_project(team):
    viewer, path = await team.add("viewer"), f"/projects/{team.project}/members"
    ok(await viewer.delete(f"{path}/{viewer.id}"))
    assert ok(await viewer.get("/me"))["projects"] == []
    assert refused(await viewer.get(path), 404) == refused(await viewer.get("/projects/p_0/members"), 404)


async def test_when_both_owners_leave_at_once_one_stays(team):
    other = ok(await team.owner.post("/projects", json={"name": "Other"}))["id"]
    owners = team.owner, await team.add("owner", "partner", project=other)
    replies = await asyncio.gather(*(each.delete(f"/projects/{other}/members/{each.id}") for each in owners))
    assert sorted(reply.status_code for reply in replies) == [204, 409]


async def test_creating_a_project_takes_an_admin_and_gives_no_say_over_the_platform(team):
    manager, admin = await team.add("manager"), await team.add("admin")
    assert (manager.me["can"], admin.me["can"]) == ([], ["create_projects"])
    refused(await manager.post("/projects", json={"name": "Mine"}), 404)

    created = ok(await admin.post("/projects", json={"name": "Mine"}))

    assert created["role"] == "owner"
    assert "run_platform" not in ok(await admin.get("/me"))["can"]
    refused(await admin.get("/audit"), 404)
    ok(await admin.delete(f"/projects/{team.project}/members/{admin.id}"))
    assert "run_platform" not in ok(await admin.get("/me"))["can"]
    refused(await team.owner.get(f"/projects/{created['id']}/members"), 404)


async def test_the_audit_trail_says_who_did_what_and_by_which_way_in_a_page_at_a_time(team):
    project = f"/projects/{team.project}"
    bearer = {"Authorization": f"Bearer {ok(await team.owner.post('/tokens', json={'name': 'ci'}))['token']}"}
    viewer = await team.add("viewer")
    ok(await team.client(bearer).patch(project, json={"name": "Garden"}))
    cli = team.client(bearer | {"User-Agent": "workyard-cli/1"})
    ok(await cli.patch(f"{project}/members/{viewer.id}", json={"role": "member"}))
    refused(await viewer.patch(project, json={"name": "Refused"}), 404)

    first = ok(await team.owner.get(f"{project}/audit", params={"limit": 2}))
    second = ok(await team.owner.get(f"{project}/audit", params={"limit": 2, "before": first["next"]}))

    assert [
        (entry["person"]["name"], entry["via"], entry["action"], entry["subject"])
        for entry in first["entries"] + second["entries"]
    ] == [
        ("owner", "cli", "member.role_changed", "viewer (viewer@example.com) from viewer to member"),
        ("owner", "api", "project.renamed", "Default to Garden"),
        ("viewer", "web", "invitation.accepted", "Someone, as viewer, invited by owner (owner@example.com)"),
        ("owner", "web", "invitation.created", "Someone, as viewer"),
    ]
    assert ok(await team.owner.get(f"{project}/audit", params={"limit": 200}))["next"] is None
