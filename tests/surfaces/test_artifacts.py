import os
import time

from tests.support.team import ok, refused
from workyard.surfaces import passes
from workyard.surfaces.reader import MAX_TEXT_BYTES
from workyard.surfaces.serving import MAX_SERVED_BYTES, TOO_LARGE

PAGE = '<link rel=stylesheet href="look.css"><script src="js/my%20app.js"></script><p>Zoë'


async def test_each_kind_of_file_is_told_by_its_name(desk):
    kinds = {"a.md": "markdown", "a.py": "code", "Makefile": "code", "a.PNG": "image", "a.svg": "svg"}
    kinds |= {"a.pdf": "pdf", "a.csv": "table", "Zoë #1 & 50%?.html": "html", "a.canvas": "code"}
    desk.write(dict.fromkeys(kinds, "one") | {"a.bin": b"\1\0\2"})
    for name, kind in kinds.items():
        artifact = await desk.show(f"/{name}")
        assert (artifact["path"], artifact["kind"], artifact["warnings"]) == (name, kind, [])
        assert artifact["text"] == (None if kind in ("image", "pdf") else "one")
        if kind in ("image", "svg", "pdf", "html"):
            assert (await desk.load(artifact["url"].removesuffix("&wrap"))).text == "one"
    assert (await desk.show("a.bin"))["kind"] == "binary"
    assert (await desk.show("b.csv", {"b.csv": b"PK\3\4\0\0"}))["kind"] == "binary"
    assert (await desk.show("c.csv", {"c.csv": "a,b\nx\0\0,1\n"}))["table"]["rows"] == [["x\0\0", "1"]]


async def test_what_is_no_artifact_says_why(desk, team):
    desk.write({"docs/a.md": "", "docs/.canvas.json": "{}", "../secret.md": "private"})
    (desk.root / "out.md").symlink_to("../secret.md")
    assert "plain folder" in refused(await desk.ask("docs"), 400)
    assert "plain folder" in refused(await desk.ask("/"), 400)
    assert "does not exist" in refused(await desk.ask("gone.canvas"), 404)
    for path in ("../secret.md", "out.md"):
        assert "leads out" in refused(await desk.ask(path), 400)
    assert "no such workspace" in refused(await desk.ask("docs/a.md", by=await team.add("member")), 404)


async def test_long_text_is_cut_between_characters(desk):
    artifact = await desk.show("a.txt", {"a.txt": "é." * MAX_TEXT_BYTES})
    assert artifact["text"] == "é." * (MAX_TEXT_BYTES // 3)
    assert artifact["warnings"] == ["Only the first 1 MB is shown."]


async def test_a_file_too_large_to_show_is_neither_offered_nor_served(desk):
    url = (await desk.show("a.png", {"a.png": "one"}))["url"].removesuffix("&wrap")
    os.truncate(desk.root / "a.png", MAX_SERVED_BYTES + 1)
    artifact = await desk.show("a.png")
    assert (artifact["url"], artifact["warnings"]) == (None, [TOO_LARGE])
    assert (await desk.load(url)).status_code == 413


async def test_the_version_of_a_page_follows_its_parts_and_nothing_else(desk):
    files = {"site/index.html": PAGE, "site/look.css": "p { background: url(img/a.png) }"}
    first = await desk.show("site/index.html", files)
    assert await desk.show("site/index.html", {"site/other.css": "", "site/notes.md": ""}) == first
    versions = {first["version"]}
    for part in ("site/img/a.png", "site/js/my app.js", "site/look.css", "site/index.html"):
        versions.add((await desk.show("site/index.html", {part: "new"}))["version"])
    assert len(versions) == 5


async def test_a_pages_address_reaches_only_the_web_files_of_its_folder(desk):
    reached = ["site/look.css", "site/js/app.js", "site/font.woff2"]
    kept = ["site/.env", "site/.env.js", "site/.git/a.js", "site/.hidden/a.js", "site/data.json", "site/a.py"]
    kept += ["other.js", "site2/a.js"]
    desk.write(dict.fromkeys(reached + kept, "content"))
    (desk.root / "site/env.js").symlink_to(".env")
    (desk.root / "site/up").symlink_to("..")
    url = (await desk.show("site/index.html", {"site/index.html": PAGE.encode("utf-16")}))["url"]

    assert (await desk.load(url, "site/index.html")).text == PAGE
    for path in reached:
        assert (await desk.load(url, path, origin="null")).text == "content"
    kept += ["site/env.js", "site/up/other.js", "site/%2e%2e/other.js", "site/missing.js", "site/%00.js"]
    assert len({refused(await desk.load(url, path), 404) for path in kept}) == 1


async def test_markdown_reaches_the_workspaces_pictures_alone(desk):
    files = {"docs/a.md": "![](../img/a.svg)", "img/a.svg": "<svg/>", "docs/a.html": "", "docs/a.js": ""}
    artifact = await desk.show("docs/a.md", files)
    picture = await desk.load(artifact["url"], "img/a.svg")
    assert picture.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    for path in ("docs/a.html", "docs/a.js", "docs/a.md"):
        refused(await desk.load(artifact["url"], path), 404)
    assert (await desk.show("docs/a.md", {"img/a.svg": "<svg></svg>"}))["version"] != artifact["version"]


async def test_an_address_cannot_be_forged_and_expires(desk, monkeypatch):
    url = (await desk.show("a.png", {"a.png": "one", "b.png": "two"}))["url"]
    refused(await desk.load(url, "b.png"), 404)
    for token in ("x", "é", url.split("/")[2].swapcase()):
        refused(await desk.load(f"/artifacts/{token}/a.png"), 404)
    assert (await desk.load(url)).headers["referrer-policy"] == "no-referrer"
    later = int(time.time() // passes.PERIOD_SECONDS) + 2
    monkeypatch.setattr(passes, "_period", lambda: later)
    assert "expired" in refused(await desk.load(url), 404)


async def test_an_address_ends_with_the_session_that_asked_for_it(desk):
    url = (await desk.show("a.html", {"a.html": PAGE}))["url"]
    assert "x-frame-options" not in (await desk.load(url)).headers
    assert (await desk.ask("a.html")).headers["x-frame-options"] == "DENY"
    ok(await desk.owner.delete("/session"))
    assert "expired" in refused(await desk.load(url), 404)


async def test_a_page_built_for_the_root_of_a_site_finds_its_parts(desk):
    page = '<script src="/assets/a.js"></script><link href=/assets/a.css><a href="//example.com">A/B</a>'
    files = {"my dist/index.html": page, "my dist/assets/a.css": "p { background: url('/a.png') }"}
    first = await desk.show("my dist/index.html", files)
    url = first["url"].removesuffix("&wrap")
    top = url.rpartition("/")[0]
    assert (await desk.load(url)).text == page.replace("/assets", f"{top}/assets")
    assert f"url('{top}/a.png')" in (await desk.load(f"{top}/assets/a.css")).text
    assert (await desk.show("my dist/index.html", {"my dist/a.png": "new"}))["version"] != first["version"]
