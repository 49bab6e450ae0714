"""A stray key, a click too many or a look elsewhere loses nothing, and does nothing twice."""

import pytest
from playwright.sync_api import expect

from tests.browser import sharing
from tests.browser.chatting import button, card, start, visit
from tests.browser.test_assigning import open_dialog
from tests.support.reviews import LINES, fill
from tests.support.scripted import call, say
from tests.support.yard import eventually

model, yard, server = sharing.model, sharing.yard, sharing.server


def second_click(control):
    """That of a double click, which lands on whatever has taken the place of the first one's target."""
    control.hover()
    control.page.mouse.down(click_count=2)
    control.page.mouse.up(click_count=2)


def test_a_dialog_asks_before_it_drops_what_was_typed(page):
    dialog, asking = open_dialog(page), page.get_by_role("dialog", name="Discard your changes?")
    dialog.get_by_label("Description").fill("A long brief.")
    page.mouse.click(5, 5)
    page.keyboard.press("Control+k")
    dialog.get_by_label("Description").press("Escape")
    button(asking, "Cancel").click()
    expect(dialog.get_by_label("Description")).to_have_value("A long brief.")
    button(dialog, "Close").click()
    button(asking, "Discard").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_network_list_asks_before_it_is_left_and_keeps_a_colleagues_change(page, server):
    route, hosts = f"/projects/{server.owner.project}/network-list", page.get_by_label("Hosts")
    server.owner.ok("PUT", route, {"hosts": ["kept.example", "risky.example"]})
    page.goto("/settings/network")
    hosts.fill("kept.example\nrisky.example\nmine.example")
    server.owner.ok("PUT", route, {"hosts": ["kept.example", "theirs.example"]})
    button(page, "Save").click()
    expect(page.get_by_text("The network list is saved.", exact=True)).to_be_visible()
    assert sorted(server.owner.ok("GET", route)["hosts"]) == [
        "kept.example",
        "mine.example",
        "theirs.example",
    ]

    hosts.fill("other.example")
    page.get_by_role("link", name="Runs").click()
    button(page.get_by_role("dialog", name="Leave without saving?"), "Cancel").click()
    expect(hosts).to_have_value("other.example")


def test_an_answer_outlasts_its_card_and_a_double_click_answers_only_once(page, server):
    script = call("ask", question="Which?"), call("shell", command="touch made"), say("Done.")
    conversation = start(server, *script, guard="safe")
    visit(page, server, conversation)
    page.get_by_label("Your answer").fill("The second, because")
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("region", name="Runs")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Your answer")).to_have_value("The second, because")
    button(page, "Answer").click()

    second_click(button(card(page, "Run this command?"), "Allow once"))
    button(page, "Deny…").click()
    button(page, "Deny").click()
    expect(card(page, "Evidence of turn 1")).to_be_visible()
    assert not (server.yard.root / "made").exists()


@pytest.mark.thorough
def test_a_comment_that_is_half_written_outlasts_escape_and_another_tab(page, server, yard):
    owner = server.owner
    fill(yard.root, {"a.txt": LINES})
    yard.model.then(call("shell", command="echo more >> a.txt"), say("Added."))
    new = {"task": {"title": "Add a line"}, "folder": str(yard.root)}
    run = owner.ok("POST", f"/projects/{owner.project}/runs", new)["id"]
    eventually(lambda: owner.ok("GET", f"/runs/{run}")["ended_at"])
    page.goto(f"/runs/{run}?tab=files")
    page.get_by_role("button", name="Comment on line").last.click()
    comment = page.get_by_label("Your comment")
    comment.fill("Why this?")
    comment.press("Escape")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_role("region", name="Summary")).to_be_visible()
    page.get_by_role("tab", name="Files").click()
    expect(comment).to_have_value("Why this?")

    button(page, "Comment").click()
    expect(comment).to_have_count(0)
    page.get_by_role("button", name="Comment on line").last.click()
    expect(comment).to_have_value("")


@pytest.mark.thorough
def test_a_workflow_that_was_changed_meanwhile_can_still_be_saved_with_both_changes(page, server):
    owner, editor = server.owner, page.get_by_role("dialog", name="Edit workflow")
    new = {"name": "Poll", "instructions": "Go.", "trigger": {"kind": "interval", "minutes": 60}}
    workflow = owner.ok("POST", f"/projects/{owner.project}/workflows", new)["id"]
    page.goto(f"/calendar?show=workflows&workflow={workflow}")
    button(page, "Edit").click()
    editor.get_by_label("Instructions").fill("Go further.")
    owner.ok("PATCH", f"/workflows/{workflow}", {"name": "Digest"})
    button(editor, "Save anyway").click()
    expect(editor).to_have_count(0)
    saved = owner.ok("GET", f"/workflows/{workflow}")
    assert (saved["name"], saved["instructions"]) == ("Digest", "Go further.")
