import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import button, card, timeline
from tests.browser.conftest import PHONE
from tests.browser.settling import settled
from tests.support.scripted import call, hang, say
from tests.support.works import repository
from tests.support.yard import eventually

KEEP_NOTIFICATIONS = """window.notified = [];
window.Notification = class extends Notification {
  static permission = "granted";  // Chromium's headless shell has no notifications to grant
  static requestPermission = async () => "granted";
  constructor(...given) {
    super(...given);
    notified.push(this);
  }
};"""


def assign(server, title=None, *script, **fields):
    server.yard.model.then(*script)
    body = {"task": title and {"title": title}, **fields}
    return server.owner.ok("POST", f"/projects/{server.owner.project}/runs", body)["id"]


def ended(server, run):
    return eventually(lambda: (found := server.owner.ok("GET", f"/runs/{run}"))["ended_at"] and found)


def part(within, name):
    return within.get_by_role("region", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name)


def notifications(tab):
    return tab.evaluate("notified.map(({ title }) => title)")


def test_the_queue_is_managed_and_answered_in_place_and_announced_once(server, page, axe):
    page.context.add_init_script(KEEP_NOTIFICATIONS)
    needs_you, up_next, history = (part(page, name) for name in ("Needs you", "Up next", "History"))
    page.goto("/workspace")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    button(page, "0 of 3 slots in use").click()
    page.get_by_label("Runs at a time").select_option("1")
    expect(button(page, "0 of 1 slot in use")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Pause all").click()
    expect(button(page, "Resume")).to_be_enabled()
    settled(page)
    with page.expect_response(re.compile(r"/runs\?ended")):
        page.get_by_role("button", name="Notify me").click()
    settled(page)
    other_tab = page.context.new_page()
    other_tab.goto("/decisions")

    script = call("fs_write", path="long.txt", content="line\n" * 3000 + "the last line"), say("Written.")
    first = assign(server, "Write the notes", *script, mode="ask")
    expect(up_next).to_contain_text("The queue is paused.")
    button(page, "Resume").click()
    expect(needs_you.get_by_role("article", name="Create this file?")).to_contain_text("the last line")
    assign(server, "Never mind")
    expect(up_next).to_contain_text("It waits for a free slot.")
    expect(link(other_tab, "long.txt")).to_have_attribute("href", f"/runs/{first}")
    page.wait_for_function("() => notified.length === 2")
    axe(page)
    button(up_next, "Stop").click()
    button(page, "Stop run").click()
    expect(history).to_contain_text("Stopped")
    button(needs_you, "Allow once").click()
    expect(link(history, "Write the notes")).to_contain_text("1 file")

    page.wait_for_function("() => notified.length === 4")
    assert sorted(title.partition(":")[0] for title in notifications(page)) == [
        "Done",
        "Needs you",
        "Notifications are on",
        "Stopped",
    ]
    assert notifications(other_tab) == []
    other_tab.close()
    page.evaluate("notified.find(({ title }) => title.startsWith('Done')).dispatchEvent(new Event('click'))")
    sheet = page.get_by_role("dialog", name="Write the notes")
    sheet.get_by_label("Add a tag").fill("2026")
    page.keyboard.press("Enter")
    button(sheet, "Close").click()
    history.get_by_label("Tag").select_option("2026")
    expect(history.get_by_role("listitem")).to_have_text([re.compile("Write the notes")])
    history.get_by_label("Search runs").fill("never")
    button(history, "Clear filters").click()
    history.get_by_label("Outcome").select_option("Stopped")
    expect(history.get_by_role("listitem")).to_have_text([re.compile("Never mind")])

    folder = Path(ended(server, first)["folder"])
    moved = folder.rename(folder.with_name("moved"))
    assign(server, None, say("Went on."), continues=first)
    expect(needs_you).to_contain_text("is missing or has moved")
    expect(link(page, "Decisions")).to_have_accessible_name("Decisions 1 waiting")
    moved.rename(folder)
    button(needs_you, "Resume").click()
    history.get_by_label("Outcome").select_option("Done")
    expect(link(history, "Follow-up")).to_be_visible()


@pytest.mark.thorough
def test_the_sheet_keeps_evidence_apart_from_the_models_words(server, model, site, page, open_page, axe):
    origin = repository(server.yard.folder / "origin", {"Makefile": "all:\n"})
    host = f"127.0.0.1:{site.server_port}"
    script = (
        hang() + call("shell", command="echo test: >> Makefile; exit 3"),
        call("shell", command="until rm go; do sleep 0.05; done"),
        call("ask", question="Tabs or spaces?", options=["Tabs", "Spaces"], recommended="Tabs")
        + call("web_fetch", url=f"http://{host}/")
        + call("git_commit", message="Add a target"),
        say("All tests passed."),
    )
    run = assign(server, "Add tests", *script, repository=str(origin), mode="unattended")
    eventually(lambda: model.requests)
    page.goto(f"/agents/{server.assistant}/c/{run}")
    sheet = page.get_by_role("dialog", name="Add tests")
    expect(part(sheet, "Commands")).to_contain_text("No command has run.")
    model.release()
    expect(part(sheet, "Commands")).to_contain_text("Exit code 3")
    Path(server.owner.ok("GET", f"/runs/{run}")["folder"], "go").touch()
    expect(part(sheet, "Summary")).to_contain_text(re.compile("The model's own words.*All tests passed."))
    expect(part(sheet, "Flags")).to_contain_text("Makefile")
    expect(part(sheet, "Changed files")).to_contain_text("no flag is no guarantee")
    expect(part(sheet, "Git")).to_contain_text(re.compile("Committed .*: Add a target"))
    expect(part(sheet, "Assumptions")).to_contain_text("recommendation stood: Tabs")
    axe(page)

    edge = sheet.get_by_role("separator", name="Resize")
    edge.press("ArrowLeft")
    sheet.get_by_role("tab", name="Traces").click()
    expect(card(page, "Evidence of turn")).to_be_visible()
    expect(timeline(page).get_by_role("button", name=re.compile("Undo|more access"))).to_have_count(0)
    page.reload()
    expect(card(page, "Commit Add a target")).to_contain_text("Committed")
    expect(edge).to_have_attribute("aria-valuenow", "65")
    edge.drag_to(link(page.get_by_role("navigation", name="Main"), "Runs"))
    expect(edge).to_have_attribute("aria-valuenow", "95")
    button(sheet, "Full screen").click()
    expect(sheet).to_have_css("width", "1440px")

    model.then(call("web_fetch", url=f"http://{host}/"), say("Fetched it."))
    sheet.get_by_role("tab", name="Results").click()
    button(sheet, "Allow and retry").click()
    expect(part(sheet, "Summary")).to_contain_text("Fetched it.")
    assert site.visits == [(host, "/")]
    sheet.get_by_role("tab", name="Traces").click()
    expect(timeline(page)).to_contain_text("Fetched it.")
    expect(timeline(page)).not_to_contain_text("All tests passed.")
    expect(link(sheet, "See the earlier traces")).to_have_attribute("href", f"/runs/{run}?tab=traces")

    # A list of hosts can name private ones, so this follow-up is the operator's business.
    [retry] = ended(server, run)["follow_ups"]
    phone = open_page(server.invite("viewer"), phone=True, dark=True)
    phone.goto(f"/runs/{retry}")
    theirs = phone.get_by_role("dialog", name="Add tests")
    expect(theirs).to_contain_text("Only names and counts are shown.")
    expect(theirs).not_to_contain_text("Fetched it.")
    expect(theirs).to_have_css("width", f"{PHONE['width']}px")
    axe(phone)
    button(theirs, "Close").click()

    button(sheet, "More").click()
    page.get_by_role("menuitem", name="Delete").click()
    page.expected_errors.append("status of 404")
    button(page, "Delete run").click()
    expect(page).to_have_url("/runs")
    expect(part(phone, "History").get_by_role("listitem")).to_have_count(1)
