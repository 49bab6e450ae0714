import pytest
from playwright.sync_api import expect

from tests.support.scripted import say
from tests.support.server import PASSWORD


@pytest.fixture
def yard(yard):
    """No model is chosen, and the environment holds a key that has stopped working."""
    yard.env |= {"WORKYARD_MODEL": None, "WORKYARD_BASE_URL": None}
    yard.env |= {"ANTHROPIC_API_KEY": "sk-stale", "ANTHROPIC_BASE_URL": yard.model.url}
    yard.model.key, yard.model.models = "sk-canary", ["large", "scripted", "small"]
    return yard


def test_first_start_to_first_answer(server, model, open_page, axe):
    page = open_page()
    page.expected_errors.append("status of 400")
    page.goto(server.owner_link)
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Email").fill("ada@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    expect(page).to_have_url("/welcome")
    axe(page)
    page.get_by_role("button", name="Create account").click()

    expect(page.get_by_text("Found ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY")).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Use Anthropic").click()
    expect(page.get_by_role("alert")).to_contain_text("refused the key")
    page.get_by_role("radio", name="OpenAI-compatible server").check()
    page.get_by_label("Server URL").fill(model.url)
    page.get_by_role("button", name="Test and connect").click()
    expect(page.get_by_text("wants an API key")).to_be_visible()
    axe(page)
    assert page.request.get("/api/v1/providers").json() == []
    page.get_by_label("API key").fill(" sk-canary ")
    page.keyboard.press("Enter")

    expect(page.get_by_text("which has 3 models")).to_be_visible()
    page.get_by_role("button", name="Model: large").click()
    page.get_by_role("combobox").fill("SCRIPT")
    expect(page.get_by_role("option")).to_contain_text(["scripted", "Use “SCRIPT”"])
    expect(page.get_by_role("option", selected=True)).to_have_text("scripted")
    axe(page)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Start chatting").click()

    model.then(say("Hello, Ada."))
    page.get_by_role("textbox", name="Message").fill("Say hello")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Hello, Ada.", exact=True)).to_be_visible()
    assert model.requests[-1].body["model"] == "scripted"
    assert model.requests[-1].headers["authorization"] == "Bearer sk-canary"


def test_an_empty_picker_leads_to_set_up_which_takes_the_environments_key(server, model, page):
    model.key = "sk-stale"
    page.goto(server.owner_link)  # it is spent, and leads the owner in
    expect(page.get_by_role("region", name="Chat")).to_be_visible()
    page.get_by_role("link", name="New agent").click()
    expect(page.get_by_role("heading", name="New agent")).to_be_visible()  # the chat has a picker too
    page.get_by_role("button", name="Model:").click()
    page.get_by_role("link", name="Set up a model").click()
    page.get_by_role("button", name="Use Anthropic").click()
    page.get_by_role("button", name="Model: Large").click()
    page.get_by_role("combobox").fill("unreleased")
    page.get_by_role("option", name="Use “unreleased”").click()
    page.get_by_role("button", name="Start chatting").click()
    expect(page.get_by_role("region", name="Chat")).to_be_visible()
    assert server.owner.ok("GET", "/models")["default"]["name"] == "anthropic:unreleased"
