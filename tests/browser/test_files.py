import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_agents import png
from tests.support.scripted import call, say
from workyard.workspaces.files import MAX_UPLOAD_BYTES

MARKUP = "<script>document.title = 'run'</script>\n<b>bold?</b>\n"
AWKWARD = "Zoë's #1 & 50%?.html"


@pytest.fixture
def files(page):
    return page.get_by_role("region", name="Files")


@pytest.fixture
def workspace(server, yard):
    return server.owner.ok("POST", f"/agents/{server.assistant}/workspaces", {"folder": str(yard.root)})["id"]


def upload(files, *chosen):
    with files.page.expect_file_chooser() as chooser:
        files.get_by_role("button", name="Upload").click()
    chooser.value.set_files(chosen)


def drop(files, name, text):
    script = (
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }"
    )
    dropped = files.page.evaluate_handle(script, [name, text])
    files.get_by_role("list", name="Folder").dispatch_event("drop", {"dataTransfer": dropped})


@pytest.mark.thorough
def test_files_are_uploaded_opened_and_downloaded(server, yard, workspace, page, files, axe):
    folder, outside = yard.root / "2024", yard.user
    folder.mkdir()
    (yard.root / "latest").symlink_to("2024")
    (outside / AWKWARD).write_text(MARKUP, encoding="utf-8-sig", newline="\r\n")
    (outside / "chart.png").write_bytes(png(120, 80))
    (outside / "huge.bin").write_bytes(bytes(MAX_UPLOAD_BYTES + 1))
    page.goto(f"/agents/{server.assistant}?view=files")
    expect(files.get_by_text("This folder is empty")).to_be_visible()
    axe(page)
    files.get_by_role("button", name="Workspace:").click()
    page.get_by_role("menuitemradio", name="project").click()
    page.expected_errors += ["status of 400 .*artifact"]
    files.get_by_role("link", name="latest").click()
    expect(page).to_have_url(re.compile("folder=latest"))
    expect(files.get_by_text("This folder is empty")).to_be_visible()

    upload(files, outside / "huge.bin", outside / AWKWARD, outside / "chart.png")
    expect(files.get_by_role("alert")).to_contain_text(
        f"huge.bin is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB"
    )
    expect(files.get_by_role("listitem")).to_contain_text(["chart.png", AWKWARD])
    axe(page)

    files.get_by_role("link", name=AWKWARD).click()
    shown = page.get_by_role("region", name="Artifacts", exact=True)
    shown.get_by_role("button", name="Source").click()
    expect(shown.get_by_role("region", name="Contents")).to_contain_text(MARKUP)
    axe(page)
    with page.expect_download() as download:
        shown.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == (outside / AWKWARD).read_bytes()

    for answer, kept in (("Cancel", True), ("Replace", False)):
        drop(files, AWKWARD, "newer")
        expect(page.get_by_role("dialog")).to_contain_text(f"already has {AWKWARD}")
        page.get_by_role("button", name=answer).click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert ((folder / AWKWARD).read_bytes() == b"newer") is not kept

    files.get_by_role("link", name="chart.png").click()
    expect(shown.get_by_role("img", name="2024/chart.png")).to_have_js_property("naturalWidth", 120)
    axe(page)


def test_files_follows_the_open_conversations_work(server, model, workspace, page, files):
    owner = server.owner
    model.then(say("Hello."), call("fs_write", path="notes.md", content="Hello"), say("Written."))
    first = {"workspace": workspace, "text": "Hello"}
    conversation = owner.ok("POST", f"/agents/{server.assistant}/conversations", first)["id"]
    owner.at_rest(conversation)
    page.goto(f"/agents/{server.assistant}/c/{conversation}?view=files")
    expect(files.get_by_role("button", name="Workspace: project")).to_be_visible()
    expect(files.get_by_text("This folder is empty")).to_be_visible()
    owner.ok("POST", f"/conversations/{conversation}/messages", {"text": "Write notes"})
    expect(files.get_by_role("link", name="notes.md 5 B")).to_be_visible()
