from playwright.sync_api import expect

from tests.support.reviews import LINES, fill
from tests.support.scripted import call

WORK = """sed -i 's/line 2$/two/; s/line 28/<b>last/' a.txt; echo KEY=$((6*7))sesame > .env
    echo all: > Makefile; seq 1500 > long.txt"""


def test_a_diff_is_read_rejected_commented_on_downloaded_and_sent_to_a_follow_up(page, server, yard, axe):
    owner, file = server.owner, fill(yard.root, {"a.txt": LINES}) / "a.txt"
    yard.model.then(call("shell", command=WORK), call("ask", question="Enough?"))
    new = {"task": {"title": "Rename lines"}, "folder": str(yard.root)}
    run = owner.ok("POST", f"/projects/{owner.project}/runs", new)["id"]
    page.goto(f"/runs/{run}?tab=files")
    expect(page.get_by_text("4 files changed so far")).to_be_visible()
    owner.ok("POST", f"/runs/{run}/stop")

    text, secret, long = (page.get_by_role("region", name=name) for name in ("a.txt", ".env", "long.txt"))
    expect(text.get_by_text("<b>last")).to_be_visible()
    expect(page.get_by_role("region", name="Makefile")).to_contain_text("May run later")
    expect(page.get_by_text("no flag is no guarantee")).to_be_visible()
    expect(secret).not_to_contain_text("42sesame")
    secret.get_by_role("button", expanded=False).click()
    expect(secret).to_contain_text("42sesame")

    text.get_by_role("button", name="Reject file").click()
    expect(text.get_by_role("button", name="Restore file")).to_be_visible()
    assert file.read_bytes() == LINES
    text.get_by_role("button", name="Restore file").click()
    text.get_by_role("button", name="Reject hunk").last.click()
    expect(text).to_contain_text("1 hunk rejected")
    assert file.read_bytes() == LINES.replace(b"line 2\n", b"two\n")

    text.get_by_role("button", name="Comment on line 1", exact=True).focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    text.get_by_label("Your comment").fill("Use a digt")
    page.keyboard.press("Control+Enter")
    expect(text.get_by_role("button", name="Comment on line 2", exact=True)).to_be_focused()
    text.get_by_role("button", name="Edit comment").click()
    text.get_by_label("Your comment").fill("Use a digit")
    text.get_by_role("button", name="Save").click()
    expect(text.get_by_role("article")).to_contain_text("Use a digit")
    text.get_by_role("button", name="Comment on removed line 28").click()
    text.get_by_label("Your comment").fill("Never mind")
    text.get_by_role("button", name="Comment", exact=True).click()
    text.get_by_role("article").filter(has_text="Never mind").get_by_label("Delete comment").click()
    expect(text.get_by_role("article")).to_have_count(1)
    axe(page)

    long.get_by_role("button", expanded=False).click()
    long.get_by_text("Show more lines (500 left)").click()
    expect(long.get_by_label("Comment on line 1500")).to_be_attached()
    page.get_by_text("Fold all").click()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download patch").click()
    patch = download.value.path().read_text()
    assert ("+two" in patch, "last" in patch) == (True, False)

    page.get_by_role("button", name="Send to a follow-up").click()
    expect(page.get_by_text("It is sent 1 comment and 1 rejection.")).to_be_visible()
    page.get_by_label("Instructions (optional)").fill("Be brief.")
    page.get_by_role("button", name="Start the follow-up").click()
    page.wait_for_url(lambda url: run not in url)
    [follow_up] = owner.ok("GET", f"/runs/{run}")["follow_ups"]
    told = owner.ok("GET", f"/runs/{follow_up}")["instructions"]
    assert all(words in told for words in ("Be brief.", "two\n\nUse a digit", "+<b>last"))
