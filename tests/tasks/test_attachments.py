import pytest

from tests.support.team import ok, refused
from workyard.tasks.attachments import MAX_ATTACHMENT_BYTES

PNG = b"\x89PNG\r\n\x1a\n" + bytes(30)


@pytest.fixture
async def task(team):
    return ok(await team.owner.post(f"/projects/{team.project}/tasks", json={"title": "A task"}))["id"]


def attach(by, task, name, content=b"words"):
    return by.post(f"/tasks/{task}/attachments", params={"name": name}, content=content)


def stored(team):
    return [path for path in team.services.settings.attachments.rglob("*") if path.is_file()]


async def test_a_file_is_typed_by_its_bytes_and_only_a_picture_is_shown(team, task):
    for name, content, kind, served in [
        ("picture.txt", PNG, "image/png", "image/png"),
        ("page.png", b"<script>alert(1)</script>", "text/plain", "application/octet-stream"),
        ("Zoë's #1 & 50%.pdf", b"%PDF-1.7", "application/pdf", "application/octet-stream"),
        ("archive.md", b"PK\0\0", "application/octet-stream", "application/octet-stream"),
    ]:
        added = ok(await attach(team.owner, task, name, content))
        assert (added["name"], added["media_type"], added["bytes"]) == (name, kind, len(content))
        got = await team.owner.get(f"/attachments/{added['id']}")
        assert (got.content, got.headers["content-type"]) == (content, served)
        assert got.headers["content-disposition"].startswith("inline" if content is PNG else "attachment")


async def test_a_name_that_is_taken_gets_a_number(team, task):
    names = [ok(await attach(team.owner, task, "notes.txt"))["name"] for _ in range(3)]
    assert names == ["notes.txt", "notes-2.txt", "notes-3.txt"]


async def test_what_is_refused_leaves_no_file(team, task, monkeypatch):
    monkeypatch.setattr("workyard.tasks.attachments.MAX_ATTACHMENTS", 1)
    for name in ("../up", "..", "a\\b", "two\nlines", "exe.\u202etxt", "é" * 101, ""):
        assert refused(await attach(team.owner, task, name), 400).startswith("name: ")
    assert "25 MB" in refused(await attach(team.owner, task, "big", bytes(MAX_ATTACHMENT_BYTES + 1)), 413)
    ok(await attach(team.owner, task, "one"))
    assert "the limit" in refused(await attach(team.owner, task, "two"), 400)
    assert len(stored(team)) == 1


async def test_a_viewer_only_downloads_and_an_outsider_finds_nothing(team, task):
    elsewhere = ok(await team.owner.post("/projects", json={"name": "Elsewhere"}))["id"]
    viewer, outsider = await team.add("viewer"), await team.add("member", project=elsewhere)
    path = f"/attachments/{ok(await attach(team.owner, task, 'notes.txt'))['id']}"
    assert (await viewer.get(path)).content == b"words"
    refused(await viewer.delete(path), 404)
    refused(await attach(viewer, task, "mine"), 404)
    assert refused(await outsider.get(path), 404) == refused(await outsider.get("/attachments/none"), 404)


async def test_the_bytes_go_with_the_attachment_or_with_the_task(team, task):
    first, second = [ok(await attach(team.owner, task, name)) for name in "ab"]
    ok(await team.owner.delete(f"/attachments/{first['id']}"))
    assert ok(await team.owner.get(f"/tasks/{task}"))["attachments"] == [second]
    assert [path.name for path in stored(team)] == [second["id"]]
    ok(await team.owner.delete(f"/tasks/{task}"))
    assert stored(team) == []
