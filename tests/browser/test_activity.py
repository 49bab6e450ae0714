import signal

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import button, card, composer, mark, send, start, timeline, visit
from tests.browser.settling import settled
from tests.support.casting import cast
from tests.support.scripted import call, calls, hang, say

PAGE_OF_CALLS = 100


def strip(page):
    return page.get_by_role("region", name="Changes & Actions")


def panel(page, name):
    return strip(page).get_by_role("region", name=name, exact=True)


@pytest.mark.thorough
def test_the_strip_and_the_queue_stay_true_through_a_stop_an_undo_and_a_page_boundary(
    server, model, page, axe
):
    script = [
        call("todos", goal="Tidy", steps=[{"text": "Write it", "status": "done"}, "Check it"]),
        call("todos", goal="Refused", steps=7),
        call("fs_write", path="a.txt", content="one\n"),
        call("fs_read", path="a.txt"),
        call("ask", question="Which?"),
    ]
    visit(page, server, conversation := start(server, *script))
    expect(card(page, "Question")).to_be_visible()
    queued = panel(page, "Queue").get_by_role("listitem")
    for count, text in enumerate(["First", "Second", "Third", "Fourth"], 1):
        send(page, text)
        expect(queued).to_have_count(count)
        settled(page)
    expect(card(page, "Message")).to_have_text(["Do it"])

    up = button(queued.filter(has_text="Third"), "Move up")
    up.press("Enter")
    expect(queued).to_have_text(["First", "Third", "Second", "Fourth"])
    expect(up).to_be_enabled()
    page.keyboard.press("Enter")
    expect(queued).to_have_text(["Third", "First", "Second", "Fourth"])
    button(queued.filter(has_text="First"), "Remove").click()
    expect(queued).to_have_count(3)
    button(queued.filter(has_text="Second"), "Edit").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Second, reworded")
    button(page, "Save").click()
    expect(queued).to_have_text(["Third", "Second, reworded", "Fourth"])
    axe(page)

    model.then(call("ask", question="And now?"))
    button(queued.last, "Steer now").click()
    expect(card(page, "Question").last).to_contain_text("And now?")
    expect(card(page, "Message").last).to_have_text("Fourth")
    button(page, "Stop").click()
    expect(button(strip(page), "Queue 2 · held")).to_be_visible()
    expect(card(page, "Evidence of turn 1")).to_be_visible()
    server.owner.at_rest(conversation)

    button(strip(page), "Changes 1").click()
    panel(page, "Changes").get_by_role("button", name="a.txt").click()
    expect(panel(page, "Changes")).to_contain_text("+one")
    axe(page)
    server.owner.ok("POST", f"/conversations/{conversation}/undo", {"apply": True})
    expect(strip(page).get_by_role("button", name="Changes")).to_have_count(0)
    server.owner.ok("POST", f"/conversations/{conversation}/undo", {"apply": True})
    expect(button(strip(page), "Changes 1")).to_be_visible()

    searches = (call("fs_glob", pattern=f"*.{number}") for number in range(PAGE_OF_CALLS))
    model.then(calls(*searches), say("Searched."), say("Done."))
    button(strip(page), "Queue 2 · held").click()
    button(page, "Go on with the queue").click()
    expect(card(page, "Evidence of turn 3")).to_be_visible()
    server.owner.at_rest(conversation)

    held = []
    page.route("**/events?before=*", lambda route: held.append(route))
    with page.expect_request("**/events?before=*"):
        page.reload()
    expect(timeline(page).get_by_role("img", name="Loading a message")).to_be_visible()
    expect(button(strip(page), f"Actions {PAGE_OF_CALLS}+")).to_be_visible()
    button(strip(page), "Changes").click()
    expect(panel(page, "Changes")).to_contain_text("not counted yet")
    button(strip(page), "Todos 1/2").click()
    expect(panel(page, "Todos")).to_have_text("TidyWrite itCheck it")
    held[0].continue_()
    expect(card(page, "Message").last).to_have_text("Second, reworded")
    expect(button(strip(page), "Changes 1")).to_be_visible()

    button(strip(page), f"Actions {PAGE_OF_CALLS + 3}").click()
    for _ in range(2):
        button(panel(page, "Actions"), "Show more").click()
    button(panel(page, "Actions"), "Read a.txt Done").click()
    expect(timeline(page).locator(":focus")).to_have_text("Read a.txt")
    expect(card(page, "Read a.txt")).to_be_in_viewport()


def test_delegates_are_watched_answered_after_kill_9_and_stopped_in_a_chat_and_a_run(
    server, yard, model, page, axe
):
    def delegate(task, **more):
        return call("delegate", task=task, **more)

    page.expected_errors += ["net::ERR_", "Failed to fetch dynamically imported module"]
    looks = calls(*(call("fs_glob", pattern=f"secret{number}") for number in range(7)))
    cast(
        model,
        Lead=[delegate("Fix it"), delegate("Watch it", background=True), say("It goes on.")],
        Fix=[call("shell", command="echo once >> log"), say("Fixed.")],
        Assign=[call("assign_task", title="Errand")],
        Errand=[delegate("Fix it")],
        Watch=[looks, say("Still watching") + hang()],
    )
    visit(page, server, conversation := start(server, text="Lead", guard="safe"))
    approval = card(page, "Approval: Run this command?")
    expect(approval).to_contain_text("echo once >> log")
    server.owner.at_rest(conversation)

    server.stop(signal.SIGKILL)
    server.start()
    page.reload()
    button(strip(page), "Delegates 1 · needs you").click()
    expect(button(panel(page, "Needs approval"), "Allow once")).to_be_visible()
    axe(page)
    button(approval, "Allow once").click()
    expect(card(page, "Delegate: Fix it")).to_contain_text("Fixed.")
    assert (yard.root / "log").read_text() == "once\n"

    frames = card(page, "Delegate: Watch it").get_by_role("listitem")
    expect(frames).to_have_text(["Earlier steps are trimmed", *["fs_glob"] * 5, "Still watching"])
    expect(card(page, "Evidence of turn 1")).to_be_visible()
    expect(panel(page, "Done").get_by_role("listitem")).to_have_text("Fix it 2 steps")
    button(panel(page, "Running"), "Stop Watch it").click()
    expect(mark(card(page, "Background report"), "Stopped")).to_be_visible()
    expect(card(page, "Message")).to_have_count(1)
    axe(page)

    button(strip(page), "Actions 2").click()
    expect(panel(page, "Actions")).to_have_text("Delegate Fix itshell \N{MULTIPLICATION SIGN}1")
    button(strip(page), "Changes 1").click()
    panel(page, "Changes").get_by_role("button", name="log").click()
    expect(panel(page, "Changes")).to_contain_text("+once")

    card(page, "Delegate: Fix it").get_by_role("link", name="Open the transcript").click()
    expect(card(page, "Run echo once")).to_contain_text("Allowed once by Owner")
    expect(card(page, "Task from its parent")).to_contain_text("Fix it")
    expect(composer(page)).to_have_count(0)
    page.get_by_role("link", name="Back to its parent").click()
    expect(card(page, "Background report")).to_be_visible()

    visit(page, server, start(server, text="Assign", guard="safe"))
    button(page, "Allow once").click()
    page.get_by_role("link", name="Open the run").click()
    sheet = page.get_by_role("dialog", name="Errand")
    expect(sheet).to_contain_text("From the delegate Fix it")
    sheet.get_by_role("tab", name="Traces").click()
    button(approval, "Allow once").click()
    expect(card(page, "Delegate: Fix it")).to_contain_text("Fixed.")
