from playwright.sync_api import expect

from tests.agents.test_secrets import noise
from tests.browser.chatting import button, card, start, timeline, visit
from tests.support.scripted import say

SCRIPT = "echo 'Installing, café'\nexit 3"


def test_a_script_is_written_past_a_refusal_and_a_rival_and_then_shows_as_a_card(page, server, axe):
    page.expected_errors.append("status of 4")
    page.goto(f"/agents/{server.assistant}/capabilities")
    section = page.get_by_role("region", name="Init script")
    editor = section.get_by_role("textbox")

    editor.fill(leaky := f"export TOKEN=ghp_{noise(36)}")
    button(section, "Save script").click()
    expect(section.get_by_role("alert")).to_contain_text("Line 1 of the init script seems to hold a secret")
    expect(editor).to_have_value(leaky)

    editor.fill(SCRIPT)
    expect(section).to_contain_text("31 of 16,384 bytes")
    server.owner.ok("PATCH", f"/agents/{server.assistant}", {"init_script": "make theirs"})
    expect(section).to_contain_text("make theirs")
    expect(editor).to_have_value(SCRIPT)
    button(section, "Replace theirs").click()
    expect(section.get_by_text("Saved", exact=True)).to_be_visible()

    visit(page, server, start(server, say("Going on without it."), guard="safe"))
    button(card(page, "init script?"), "Allow once").click()
    expect(timeline(page)).to_contain_text("Going on without it.")
    expect(card(page, "Init script")).to_contain_text("Installing, café")
    expect(card(page, "Init script")).to_contain_text("Exit code 3")
    axe(page)
