import pytest

from tests.support.postgres import on_both
from tests.support.team import ok, refused


async def write(team, title="Mend the parser", by=None, project=None, **fields):
    path = f"/projects/{project or team.project}/tasks"
    return ok(await (by or team.owner).post(path, json={"title": title, **fields}))


async def listed(team, **query):
    return ok(await team.owner.get(f"/projects/{team.project}/tasks", params=query))


def link(team, task, other, kind="depends_on"):
    return team.owner.put(f"/tasks/{task['id']}/links/{other['id']}", json={"kind": kind})


def links(task):
    return [(each["kind"], each["title"]) for each in task["links"]]


async def test_a_task_is_tidied_and_owning_it_starts_nothing(team):
    [agent] = ok(await team.owner.get(f"/projects/{team.project}/agents"))
    task = await write(
        team,
        "  Mend the parser ",
        page="\ufeff# Why\r\n\r\nIt breaks.",
        owner=agent["id"],
        repository="https://a-token@Example.com/a/b.git/",
        source="",
        skills=["review", " review", "tests"],
    )
    assert (task["title"], task["page"], task["status"]) == ("Mend the parser", "# Why\n\nIt breaks.", "todo")
    assert (task["repository"], task["source"]) == ("https://example.com/a/b.git", None)
    assert (task["owner_name"], task["skills"]) == (agent["name"], ["review", "tests"])
    assert ok(await team.owner.get(f"/projects/{team.project}/runs"))["runs"] == []


async def test_what_cannot_be_stored_is_refused_with_its_cause(team):
    member, task = await team.add("member"), await write(team)
    for fields, cause in [
        ({"title": " "}, "at least 1"),
        ({"title": "x" * 201}, "at most 200"),
        ({"title": "Two\nlines"}, "one line"),
        ({"page": "x" * 100_001}, "at most 100000"),
        ({"page": "a\0b"}, "NUL"),
        ({"repository": "https://me:hunter2@example.com/a.git"}, "holds a password"),
        ({"repository": "/srv/repository"}, "Only the operator"),
        ({"source": "javascript:alert(1)"}, "http or https"),
        ({"source": "https://me:hunter2@example.com/1"}, "no user name or password"),
        ({"skills": [str(number) for number in range(21)]}, "at most 20"),
    ]:
        creating = await member.post(f"/projects/{team.project}/tasks", json={"title": "A task"} | fields)
        changing = await member.patch(f"/tasks/{task['id']}", json={"page_version": 1} | fields)
        for error in (refused(creating, 400), refused(changing, 400)):
            assert cause in error
            assert "hunter2" not in error
    assert ok(await team.owner.get(f"/tasks/{task['id']}")) == task


async def test_a_change_touches_only_what_it_names_and_is_audited(team, tmp_path):
    member = await team.add("member")
    task = await write(team, page="Words", source="https://example.com/1", repository=str(tmp_path))
    change = {"title": None, "status": "done", "source": None, "repository": task["repository"]}
    changed = ok(await member.patch(f"/tasks/{task['id']}", json=change))
    assert {name for name in task if task[name] != changed[name]} == {"status", "source", "updated_at", "can"}
    entry = ok(await team.owner.get(f"/projects/{team.project}/audit"))["entries"][0]
    assert (entry["action"], entry["subject"]) == ("task.changed", "Mend the parser: status, source")


async def test_a_page_that_was_saved_meanwhile_is_not_overwritten(team):
    path = f"/tasks/{(await write(team, page='First'))['id']}"
    ok(await team.owner.patch(path, json={"tier": "high"}))
    assert ok(await team.owner.patch(path, json={"page": "Theirs", "page_version": 1}))["page_version"] == 2
    stale = {"page": "Mine", "page_version": 1, "tier": "low"}
    assert "since you opened it" in refused(await team.owner.patch(path, json=stale), 409)
    assert "page_version" in refused(await team.owner.patch(path, json={"page": "Mine"}), 400)
    task = ok(await team.owner.get(path))
    assert (task["page"], task["tier"]) == ("Theirs", "high")


@on_both
async def test_the_list_is_paged_filtered_and_searched_and_holds_no_pages(team):
    first = await write(team, "Cut 50% of the logs")
    await write(team, "Mend the parser", page="See the LOGS.")
    await write(team, "Ship 500 units")
    ok(await team.owner.patch(f"/tasks/{first['id']}", json={"status": "done"}))

    async def titles(**query):
        return [task["title"] for task in (await listed(team, **query))["tasks"]]

    page = await listed(team, limit=2)
    assert [task["title"] for task in page["tasks"]] == ["Ship 500 units", "Mend the parser"]
    assert "page" not in page["tasks"][0]
    assert await titles(before=page["next"]) == await titles(status="done") == ["Cut 50% of the logs"]
    assert await titles(search="50%") == ["Cut 50% of the logs"]
    assert await titles(search="logs mend") == ["Mend the parser"]
    assert await titles(search=".") == ["Mend the parser"]
    await write(team, "Été (C++)", page="ΟΔΟΣ a\\b [é] Straße")
    for search in ("éTÉ", "οδος", "(c++)", "A\\B", "[É]", "STRAßE"):
        assert await titles(search=search) == ["Été (C++)"]
    counts = (await listed(team, search="logs", status="done"))["counts"]
    assert counts == {"todo": 1, "in_progress": 0, "review": 0, "done": 1, "cancelled": 0}


async def test_a_viewer_only_reads_and_nothing_crosses_projects(team):
    task, viewer = await write(team), await team.add("viewer")
    path = f"/tasks/{task['id']}"
    assert ok(await viewer.get(path))["can"] == []
    refused(await viewer.patch(path, json={"status": "done"}), 404)
    refused(await viewer.post(f"/projects/{team.project}/tasks", json={"title": "Mine"}), 404)

    elsewhere = ok(await team.owner.post("/projects", json={"name": "Elsewhere"}))["id"]
    far = await write(team, "Far", project=elsewhere)
    refused(await viewer.get(f"/tasks/{far['id']}"), 404)
    refused(await viewer.get(f"/projects/{elsewhere}/tasks"), 404)
    refused(await viewer.put(f"{path}/links/{far['id']}", json={"kind": "related"}), 404)
    assert "another project" in refused(await link(team, task, far), 400)
    [agent] = ok(await team.owner.get(f"/projects/{team.project}/agents"))
    owning = await team.owner.patch(f"/tasks/{far['id']}", json={"owner": agent["id"]})
    assert "another project" in refused(owning, 400)


@on_both
async def test_links_show_on_both_tasks_and_make_no_circle(team):
    a, b, c = [await write(team, title) for title in "ABC"]
    ok(await link(team, a, b))
    assert links(ok(await link(team, b, c))) == [("depends_on", "C"), ("needed_by", "A")]
    assert "itself" in refused(await link(team, a, a, "related"), 400)
    for later in (b, c):
        assert "already depends on this task" in refused(await link(team, later, a), 400)
    assert links(ok(await link(team, b, a, "related"))) == [("depends_on", "C"), ("related", "A")]
    ok(await link(team, c, a))
    assert links(ok(await team.owner.delete(f"/tasks/{a['id']}/links/{b['id']}"))) == [("needed_by", "C")]
    ok(await team.owner.delete(f"/tasks/{c['id']}"))
    assert links(ok(await team.owner.get(f"/tasks/{a['id']}"))) == []


@pytest.mark.parametrize("outward", [True, False])
async def test_links_are_limited_at_either_end(team, monkeypatch, outward):
    monkeypatch.setattr("workyard.tasks.links.MAX_LINKS", 1)
    a, b, c = [await write(team, title) for title in "ABC"]
    ok(await link(team, a, b))
    assert "“A” has 1" in refused(await link(team, *((a, c) if outward else (c, a))), 400)
    assert links(ok(await link(team, a, b, "related"))) == [("related", "B")]
