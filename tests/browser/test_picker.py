import pytest
from playwright.sync_api import expect

from tests.support.scripted import say
from tests.support.searchers import searching


@pytest.fixture
def web():
    with searching() as searchers:
        yield searchers


@pytest.mark.thorough
def test_tiers_modes_remedies_and_web_search(server, model, page, axe, web):
    owner = server.owner
    model.models = ["gpt-6.1-sol", "gpt-4o"]
    provider = owner.ok("POST", "/providers", {"kind": "openai", "url": model.url, "key": "sk-canary"})["id"]
    owner.ok("POST", f"/providers/{provider}/check")
    menu = page.get_by_role("dialog", name="Choose a model")

    page.goto("/settings/platform")
    tier = page.get_by_role("group", name="max tier")
    tier.get_by_role("button").click()
    menu.get_by_role("tab", name="OpenAI").click()
    expect(menu.get_by_role("option", name="scripted")).to_have_count(0)
    menu.get_by_role("option", name="gpt-6.1-sol $2 / $10 · 272K").click()
    expect(tier.get_by_role("button")).to_be_focused()
    tier.get_by_role("button").click()
    menu.get_by_role("checkbox", name="Long context").check()
    expect(menu.get_by_role("radio")).to_have_count(4)
    axe(page)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The settings are saved.", exact=True)).to_be_visible()
    assert owner.ok("GET", "/platform")["tiers"]["max"]["long_context"]

    page.goto("/")
    picker = page.get_by_role("button", name="Model:")
    picker.click()
    menu.get_by_role("option", name="gpt-6.1-sol").click()
    expect(picker).to_be_focused()
    picker.click()
    menu.get_by_role("radio", name="High").check()
    menu.get_by_role("checkbox", name="Fast mode").check()
    page.keyboard.press("Escape")

    def ask(answer):
        expect(picker).to_be_focused()  # the menu hands the focus back as it closes
        model.then(say(answer))
        page.get_by_role("textbox", name="Message").fill("Hello")
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text(answer, exact=True)).to_be_visible()
        body = model.requests[-1].body
        return body.get("reasoning", {}).get("effort"), body.get("service_tier")

    assert ask("Quickly.") == ("high", "priority")
    picker.click()
    for control, words in (
        (menu.get_by_role("radio", name="Default"), "gpt-6.1-sol · fast"),
        (menu.get_by_role("checkbox", name="Fast mode"), "gpt-6.1-sol"),
    ):
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            control.click()
        expect(picker).to_have_text(words)
    page.keyboard.press("Escape")
    assert ask("Slowly.") == (None, None)

    owner.ok("DELETE", f"/providers/{provider}")
    picker.click()
    expect(menu.get_by_role("alert")).to_contain_text("OpenAI is not set up. Add a key in Settings")
    expect(menu.get_by_role("option")).to_contain_text(["gpt-6.1-sol", "scripted"])
    expect(menu.get_by_role("tab", name="OpenAI")).to_have_count(0)
    axe(page)

    page.expected_errors.append("status of 400")
    page.goto("/settings/search")
    page.get_by_role("button", name="Set up search").click()
    page.get_by_label("Server URL").fill(web.url)
    page.get_by_role("button", name="Test and save").click()
    expect(page.get_by_role("alert")).to_contain_text("SearXNG has no search at this address")
    axe(page)
    page.get_by_label("Server URL").fill(f"{web.url}/searxng/")
    page.get_by_role("button", name="Test and save").click()
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_text("SearXNG answers, and found 1 page.", exact=True)).to_be_visible()
