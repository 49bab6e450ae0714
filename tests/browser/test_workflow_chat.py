import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import button, card, send, start, timeline, visit
from tests.browser.test_runs import ended, link, part
from tests.support.scripted import call, fail, hang, say
from tests.support.yard import eventually

NAME = "Morning digest"
HOUR = (datetime.now(UTC).hour + 18) % 24
"""It is hours away in UTC and in Tokyo, so nothing fires unless the test makes it."""
WISH = {"instructions": "Sum up what changed overnight.", "cron": f"0 {HOUR} * * MON-FRI", "colour": "teal"}


def workflow(action, name=NAME, **arguments):
    return call("workflow", action=action, name=name, **arguments)


def workflows(server):
    return server.owner.ok("GET", f"/projects/{server.owner.project}/workflows")


def fall_due(server, made):
    """Its due time becomes the moment of its creation. Any change to it then wakes the server."""
    server.yard.sql("UPDATE workflows SET next_due = created_at")
    server.owner.ok("PATCH", f"/workflows/{made['id']}", {"keep_runs": 50})


def test_a_workflow_is_asked_for_approved_seen_to_fire_read_and_at_last_pauses_itself(server, page, axe):
    model = server.yard.model
    model.then(workflow("create", **WISH), say("It is set up."), hang() + say("Nothing changed."))
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    page.goto(f"/agents/{server.assistant}")
    send(page, "Every weekday, sum up what changed")
    asked = card(page, f"Approval: Create the workflow “{NAME}”?")
    expect(asked).to_contain_text(f"Every weekday at {HOUR:02}:00 (Tokyo time)")
    expect(asked).to_contain_text(re.compile(f"Will be active.*{WISH['instructions']}"))
    expect(asked.get_by_role("list", name="The coming week")).to_contain_text(f"{HOUR:02}:00")
    axe(page)
    assert workflows(server) == []

    button(asked, "Allow once").click()
    expect(timeline(page)).to_contain_text("It is set up.")
    [made], created = workflows(server), card(page, f"Create the workflow {NAME}")
    link(created, "Open in Calendar").click()
    expect(page.get_by_text("Next fires")).to_be_visible()
    page.keyboard.press("Escape")
    calendar = page.get_by_role("region", name="Calendar")

    fall_due(server, made)
    expect(calendar.get_by_role("button", name=re.compile(f"^{NAME}, .*: Working"))).to_be_visible()
    expect(button(created, "Stop run")).to_be_visible()
    eventually(lambda: len(model.requests) == 3)
    model.release()
    expect(created.get_by_role("list", name="Latest runs")).to_contain_text("Done")
    expect(button(created, "Stop run")).to_have_count(0)
    link(created, "Transcript").click()
    expect(timeline(page)).to_contain_text("Nothing changed.")
    expect(timeline(page)).to_contain_text(re.compile(f"{WISH['instructions']}.*notes from Workyard"))
    expect(timeline(page)).not_to_contain_text("<workyard>")

    for _ in range(3):
        model.then(fail(401, "The key was revoked"))
        ended(server, server.owner.ok("POST", f"/workflows/{made['id']}/firings")["run"])
    page.keyboard.press("Escape")
    rail, needs_you = page.get_by_role("navigation", name="Main"), part(page, "Needs you")
    expect(needs_you).to_contain_text("It failed 3 times in a row.")
    expect(link(rail, "Runs")).to_contain_text("1")
    axe(page)
    button(needs_you, "Dismiss").click()
    expect(needs_you).to_contain_text("Nothing is waiting for you.")

    link(rail, "Chat").click()
    button(page, "History").click()
    runs = page.get_by_role("article", name=NAME)
    for origin, count in (("Runs", 0), ("Workflows", 4)):
        page.get_by_role("combobox", name="Origin").select_option(label=origin)
        expect(runs).to_have_count(count)
    link(runs.first, NAME).first.click()
    expect(link(page, "Its workflow")).to_have_attribute("href", f"/calendar?workflow={made['id']}")


@pytest.mark.thorough
def test_each_viewer_has_their_own_buttons_and_a_card_outlasts_its_workflow(server, page, open_page, axe):
    member, model = server.invite("member"), server.yard.model
    server.owner.ok("POST", "/providers", {"kind": "compatible", "url": model.url})
    script = [workflow("create", **WISH), say("It is a draft.")]
    chat = start(server, *script, by=member, guard="auto", model="scripted", base_url=model.url)
    theirs = open_page(member, phone=True, dark=True)
    visit(theirs, server, chat)
    draft = card(theirs, "Create the workflow")
    expect(draft).to_contain_text(re.compile("Created a workflow.*Draft.*Not activated. A member cannot"))
    expect(timeline(theirs)).to_contain_text("It is a draft.")
    expect(link(draft, "Open in Calendar")).to_be_visible()
    expect(button(draft, "Activate")).to_have_count(0)
    visit(page, server, chat)
    button(card(page, "Create the workflow"), "Activate").click()
    expect(draft.get_by_text("Active", exact=True)).to_be_visible()
    expect(draft).not_to_contain_text("Not activated")

    def ask(*script):
        before = len(model.requests)
        model.then(*script)
        member.ok("POST", f"/conversations/{chat}/messages", {"text": "Go on"})
        eventually(lambda: len(model.requests) == before + len(script))

    ask(workflow("change", cron="30 */2 * * *", instructions="Sum up."), say("Changed."))
    changed = card(theirs, "Change the workflow")
    expect(changed.get_by_role("figure", name="Before")).to_contain_text(re.compile("weekday.*Active"))
    expect(changed.get_by_role("figure", name="After")).to_contain_text(
        re.compile("2 hours.*Draft.*12\u00d7")
    )
    expect(card(page, "Create the workflow")).to_contain_text("It has been changed since.")

    def by_who_asks(request):
        return say("It runs.") if "workflow" in request.tools else hang()

    ask(workflow("run"), by_who_asks, by_who_asks)
    ran = card(theirs, "Run the workflow")
    expect(ran).to_contain_text(re.compile(f"{NAME}.*Working"))
    button(ran, "Stop run").click()
    button(theirs.get_by_role("alertdialog").or_(theirs.get_by_role("dialog")), "Stop run").click()
    expect(ran).to_contain_text("Stopped")

    ask(workflow("read"), workflow("list", ""), workflow("run", "Evening digest"), say("That is all."))
    expect(card(page, "Read the workflow").get_by_role("list", name="Latest runs")).to_contain_text("Stopped")
    expect(card(page, "List the workflows").get_by_role("link", name=NAME)).to_be_visible()
    expect(card(page, "Run the workflow Evening")).to_contain_text(re.compile(f"Did you mean “{NAME}”\\?$"))
    axe(theirs)

    link(card(page, "Read the workflow"), "Open in Calendar").click()
    sheet = page.get_by_role("dialog", name="Workflow", exact=True)
    button(sheet, "More").click()
    expect(button(sheet, "Edit")).to_have_count(0)
    page.get_by_role("menuitem", name="Take over").click()
    button(page, "Take over").click()
    expect(sheet).to_contain_text(re.compile("Edit.*Runs asOwner"))
    button(sheet, "Close").click()

    for each in (page, theirs):
        each.expected_errors.append("status of 404")
    server.owner.ok("DELETE", f"/workflows/{workflows(server)[0]['id']}")
    expect(card(page, "Read the workflow")).to_contain_text(re.compile(f"{NAME}.*has since been deleted"))
    expect(card(page, "List the workflows")).to_contain_text("Deleted")
    expect(link(card(page, "Read the workflow"), "Open in Calendar")).to_have_count(0)
