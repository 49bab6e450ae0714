import signal

from playwright.sync_api import expect

from tests.browser.chatting import button, card, composer, mark, send, start, timeline, visit
from tests.browser.settling import settled
from tests.support.scripted import call, fail, hang, say
from tests.support.yard import of_type


def test_an_approval_outlives_kill_9_and_a_turn_that_is_cut_off_says_so(server, yard, model, page, axe):
    def crash():
        server.stop(signal.SIGKILL)
        server.start()

    page.expected_errors.append("net::ERR_")
    command = "echo once >> log\u202e\u200b"
    visit(page, server, conversation := start(server, call("shell", command=command), guard="safe"))
    approval = card(page, "Approval")
    expect(approval.locator("pre")).to_have_text("echo once >> logU+202EU+200B")
    for words in ("Sandboxed", str(yard.root), "may do more than read"):
        expect(approval).to_contain_text(words)
    axe(page)
    server.owner.at_rest(conversation)

    crash()
    page.reload()
    model.then(say("Before the cut") + hang(), say("After the cut") + hang(), say("All done."))
    with page.expect_request("**/ports"):  # the page has the code that it fetches after a first command
        button(approval, "Allow once").click()
    expect(mark(card(page, "Run echo once"), "Done")).to_be_visible()
    expect(timeline(page)).to_contain_text("Before the cut")

    crash()
    expect(page.get_by_role("status").filter(has_text="it recovered")).to_be_visible()
    expect(timeline(page)).to_contain_text("After the cut")
    expect(timeline(page)).not_to_contain_text("Before the cut")

    crash()
    button(page.get_by_role("status").filter(has_text="second time"), "Continue").click()
    expect(timeline(page)).to_contain_text("All done.")
    assert (yard.root / "log\u202e\u200b").read_text() == "once\n"


def test_two_people_watch_one_turn_and_only_one_may_act_in_it(server, model, page, open_page):
    member = server.invite()
    theirs = open_page(member)
    conversation = start(server, say("Half") + hang() + say(" and whole.") + call("ask", question="Which?"))
    visit(page, server, conversation)
    expect(timeline(page)).to_contain_text("Half")
    button(page, "Conversation actions").click()
    page.get_by_role("menuitem", name="Invite people").click()
    button(page, "Invite Member 1").click()
    expect(button(page, "Remove Member 1")).to_be_visible()

    visit(theirs, server, conversation)
    expect(card(theirs, "Reply")).to_have_text("Half")
    model.release()
    expect(card(theirs, "Reply")).to_have_text("Half and whole.")
    expect(card(theirs, "Question")).to_contain_text("Waiting for someone")
    expect(theirs.get_by_role("region", name="Chat").get_by_role("textbox")).to_have_count(0)

    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    settled(page)
    expect(card(page, "Reply")).to_have_text("Half and whole.")
    model.then(say("Thanks."))
    page.get_by_role("textbox", name="Your answer").fill("The second")
    button(page, "Answer").click()
    expect(card(theirs, "Question")).to_contain_text("Answered by Owner: The second")

    theirs.expected_errors.append("status of 404")
    server.owner.ok("DELETE", f"/conversations/{conversation}/people/{member.id}")
    expect(theirs.get_by_text("This conversation is not here")).to_be_visible()


def test_on_a_phone_a_task_is_started_denied_with_a_reason_and_always_allowed(server, model, open_page, axe):
    page = open_page(server.owner, phone=True, dark=True)
    wide = "wide" * 60
    model.then(
        call("fs_write", path="a.txt", content=wide),
        call("shell", command=f"touch {wide}"),
        say(f"```python\nprint('{wide}')\n```\n\n| {wide} |\n|-|\n\n- [x] {wide}"),
    )
    page.goto("/")
    button(page, "Guard: Balanced").click()
    page.get_by_role("menuitemradio", name="Safe").click()
    expect(button(page, "Guard: Safe")).to_be_focused()
    composer(page).fill("Make a file")
    axe(page)
    button(page, "Send").tap()

    expect(card(page, "Approval: Create this file?")).to_contain_text(wide)
    button(page, "Deny…").tap()
    page.get_by_role("textbox", name="Reason").fill("Use touch")
    button(page, "Deny").tap()
    expect(mark(card(page, "Write a.txt"), "Denied")).to_be_visible()
    approval = card(page, "Approval: Run this command?")
    expect(button(approval, "Always allow")).to_be_in_viewport()
    offered = approval.get_by_role("definition").locator("code").all_inner_texts()
    button(approval, "Always allow").tap()

    expect(card(page, "Evidence of turn 1")).to_be_in_viewport()
    expect(page.locator(".hljs-string")).to_have_text(f"'{wide}'")
    assert "Use touch" in model.requests[1].results[0]
    assert [rule["pattern"] for rule in server.owner.ok("GET", "/rules")] == offered
    assert timeline(page).evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    axe(page)


def test_a_turn_is_steered_stopped_and_continued_through_a_failure(server, model, page):
    visit(page, server, conversation := start(server, call("shell", command="sleep 600; touch late")))
    expect(mark(card(page, "Run sleep"), "Running")).to_be_visible()
    send(page, "And hurry", steer=True)
    expect(timeline(page)).to_contain_text("Not read yet")
    button(page, "Guard: Balanced").click()
    page.get_by_role("menuitemradio", name="Auto").click()
    expect(timeline(page)).to_contain_text("Owner chose the Auto guard.")
    expect(button(page, "Guard: Auto")).to_be_visible()

    button(page, "Stop").click()
    expect(mark(card(page, "Run sleep"), "Stopped")).to_be_visible()
    model.then(fail(400, "Out of order"), say("Finished."))
    button(page.get_by_role("status").filter(has_text="Stopped"), "Continue").click()
    button(page.get_by_role("alert").filter(has_text="Out of order"), "Continue").click()
    expect(card(page, "Reply")).to_have_text("Finished.")
    expect(button(page, "Continue")).to_have_count(0)
    expect(timeline(page)).not_to_contain_text("Not read yet")
    assert len(of_type(server.owner.events(conversation), "tool_started")) == 1
    assert server.owner.ok("GET", f"/agents/{server.assistant}")["guard"] == "auto"
