import re

from playwright.sync_api import expect

from tests.browser.chatting import button, send, start, timeline, visit
from tests.browser.settling import settled
from tests.support.scripted import call, say
from tests.support.yard import eventually, of_type


def switch(page, tool):
    return page.get_by_role("switch", name=tool, exact=True)


def row(page, tool):
    return page.get_by_role("region", name="Tools").get_by_role("listitem", name=tool, exact=True)


def own_lists(page):
    return page.get_by_role("region", name="own lists")


def grant(server, scope, **lists):
    """For a scope that nobody has changed yet."""
    server.owner.ok("PUT", f"/grants/{scope}", {"version": 0, **lists})


def test_tools_are_granted_by_an_agents_editor_and_from_above(server, model, page, open_page, axe):
    a_tool_that_is_switched_off_leaves_the_request_and_is_refused_until_a_reset(server, model, page, axe)
    upper_scopes_are_edited_in_settings_and_a_member_only_sees_their_effect(server, page, open_page, axe)


def a_tool_that_is_switched_off_leaves_the_request_and_is_refused_until_a_reset(server, model, page, axe):
    conversation = start(server, say("Hello."))
    server.owner.at_rest(conversation)
    visit(page, server, conversation)
    expect(timeline(page)).to_contain_text("Hello.")
    every = model.requests[-1].tools

    page.keyboard.press("Control+k")
    page.get_by_role("option", name="Capabilities").click()
    switch(page, "fs_write").click()
    expect(row(page, "fs_write")).to_contain_text("It is switched off.")
    axe(page)

    button(page, "Back to chat").click()
    model.then(call("fs_write", path="note.txt", content="Forced"), say("I cannot write."))
    send(page, "Write a note")
    expect(timeline(page)).to_contain_text("I cannot write.")
    assert model.requests[-1].tools == [name for name in every if name != "fs_write"] != every
    assert of_type(server.owner.events(conversation), "tool_finished")[-1]["outcome"] == "refused"
    assert not (server.yard.root / "note.txt").exists()
    expect(timeline(page)).to_contain_text("Refused")

    page.goto(f"/agents/{server.assistant}/capabilities")
    button(own_lists(page), "Reset to inherited").click()
    button(page.get_by_role("dialog"), "Reset").click()
    expect(switch(page, "fs_write")).to_be_checked()
    server.owner.at_rest(start(server, say("Hello again.")))
    eventually(lambda: model.requests[-1].tools == every)

    # Switches made while the first is still on its way show at once, and none is lost.
    held = []
    page.route("**/tools", lambda route: held.append(route), times=1)
    with page.expect_request("**/tools"):
        button(page, "All off in Files").click()
    expect(switch(page, "fs_read")).not_to_be_checked()
    switch(page, "fs_read").click()
    page.get_by_role("radio", name="Selected").click()
    expect(page.get_by_role("list", name="files").get_by_role("switch", checked=True)).to_have_count(1)
    eventually(lambda: page.evaluate("true") and held)[0].continue_()
    expect(own_lists(page)).to_contain_text(re.compile("Only ?fs_read"))
    expect(row(page, "fs_grep")).to_contain_text("It is switched off.")

    # Someone else saves first.
    def overtake(route):
        server.owner.ok("PUT", f"/grants/{server.assistant}", {"version": 5, "deny": ["fs_*"]})
        route.continue_()

    settled(page)
    page.expected_errors.append("status of 409")
    page.route("**/tools", overtake, times=1)
    switch(page, "ask").click()
    expect(page.get_by_role("alert")).to_contain_text("Your change was not saved. Someone else has changed")
    expect(switch(page, "ask")).to_be_checked()
    expect(switch(page, "fs_read")).to_be_disabled()
    button(row(page, "fs_read"), "Reset to inherited").click()
    button(page.get_by_role("dialog"), "Reset").click()
    expect(switch(page, "fs_read")).to_be_checked()

    page.get_by_role("link", name="Change in Config").click()
    expect(page).to_have_url(re.compile(r"\?view=config#permissions$"))


def upper_scopes_are_edited_in_settings_and_a_member_only_sees_their_effect(server, page, open_page, axe):
    owner = server.owner
    grant(server, "instance", deny=["web_*"])
    page.goto("/settings/grants")
    project, dialog = page.get_by_role("region", name="Project"), page.get_by_role("dialog")
    expect(project).to_contain_text("Inherits")
    button(project, "Edit").click()
    dialog.get_by_role("radio", name="Grant nothing").click()
    button(dialog, "Save").click()
    expect(project).to_contain_text("Grants nothing")
    expect(dialog).to_be_hidden()

    button(project, "Edit").click()
    dialog.get_by_role("radio", name="Only those listed").click()
    dialog.get_by_role("textbox", name="Allowed tools").fill("Web_Fetch\nfs")
    button(dialog, "Add fs_* to allowed tools").click()
    owner.ok("PUT", f"/grants/{owner.project}", {"version": 1, "deny": ["todos"]})
    expect(dialog).to_contain_text(re.compile("Someone else has changed these grants.*Deniestodos"))
    expect(button(dialog, "Save")).to_be_disabled()
    axe(page)
    button(dialog, "Replace theirs").click()
    expect(project).to_contain_text("web_fetch: It grants nothing, since the instance rules it out.")

    member = open_page(server.invite(), phone=True, dark=True)
    member.goto(f"/agents/{server.assistant}/capabilities")
    expect(row(member, "web_fetch")).to_contain_text("Denied by the instance")
    expect(row(member, "ask")).to_contain_text("The project does not list it as allowed.")
    expect(row(member, "fs_read").get_by_text("On", exact=True)).to_be_visible()
    expect(member.get_by_role("switch")).to_have_count(0)
    axe(member)

    private = owner.ok("POST", f"/projects/{owner.project}/agents", {"agents": [{"name": "private"}]})[0]
    member.expected_errors.append("status of 404")
    member.goto(f"/agents/{private['id']}/capabilities")
    expect(member.get_by_text("There is no such agent")).to_be_visible()
