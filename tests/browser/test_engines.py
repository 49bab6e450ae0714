import re

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import button, card, send, timeline
from tests.support.engines import ScriptedEngine

NOTICE = "The commands that Scripted runs can read its own sign-in."


@pytest.mark.thorough
def test_an_engine_is_signed_in_to_and_picked_for_a_chat_and_a_tier(server, yard, page, axe):
    engine = ScriptedEngine(yard, terminal=["true"])
    with (yard.home / "engines.toml").open("a") as entry:
        entry.write('\nkeys = { SCRIPTED_KEY = "" }')
    engine.on(
        "Greet",
        {"borrow": "ask", "question": "Whom?", "options": ["World", "Moon"]},
        {"write": "hello.txt", "text": "Hello\n"},
        {"run": "cat hello.txt | tee copy.txt", "asks": False},
        {"say": "Greeted."},
    )
    picker, menu = (
        page.get_by_role("button", name="Model:"),
        page.get_by_role("dialog", name="Choose a model"),
    )

    page.goto("/")
    picker.click()
    menu.get_by_role("tab", name="Engines").click()
    expect(menu.get_by_role("region", name="Engines to set up")).to_contain_text("engines sign-in scripted")
    axe(page)
    menu.get_by_role("link", name="Manage engines").click()
    row = page.get_by_role("listitem", name="Scripted")
    button(row, "Use a key").click()
    expect(page.get_by_role("dialog")).to_contain_text(NOTICE)
    page.get_by_label("Key or token").fill("canary-key")
    button(page, "Sign in").click()
    expect(row).to_contain_text("Ready")

    page.goto("/")
    picker.click()
    menu.get_by_role("tab", name="Engines").click()
    expect(menu.get_by_role("group", name="Scripted 5-hour limit: 40% used")).to_be_visible()
    menu.get_by_role("option", name="Large").click()
    expect(picker).to_have_text("Scripted · Large")
    expect(page.get_by_text(NOTICE)).to_be_visible()
    page.get_by_role("button", name="Guard").click()
    page.get_by_role("menuitemradio", name="Safe").click()
    send(page, "Greet")
    card(page, "Question").get_by_role("button", name="Moon").click()
    expect(card(page, "Approval")).to_contain_text("As the engine describes it")
    card(page, "Approval").get_by_role("button", name="Allow").first.click()
    expect(timeline(page)).to_contain_text("The person answered: Moon")
    expect(card(page, "Run cat")).to_contain_text(re.compile("Hello.*The engine did not ask first"))
    evidence = card(page, "Evidence of turn 1")
    evidence.get_by_role("button", name="Done").click()
    expect(evidence).to_contain_text(re.compile("Reported by the engine.*cat hello.txt"))
    axe(page)
    send(page, "/model scripted")
    expect(picker).not_to_contain_text("Large")

    page.goto("/settings/platform")
    tier = page.get_by_role("group", name="medium tier")
    tier.get_by_role("button").click()
    menu.get_by_role("option", name=re.compile("Scripted.s default")).click()
    expect(tier).to_contain_text(NOTICE)
    button(page, "Save").click()
    expect(page.get_by_text("The settings are saved.", exact=True)).to_be_visible()

    engine.on("Count", {"run": "echo 1 > count.txt; false"}, {"say": "Counted."})
    run = server.owner.ok("POST", f"/projects/{server.owner.project}/runs", {"task": {"title": "Count"}})
    page.goto(f"/runs/{run['id']}")
    sheet = page.get_by_role("dialog", name="Count")
    expect(sheet.get_by_role("region", name="Summary")).to_contain_text("Counted.")
    commands = sheet.get_by_role("region", name="Commands")
    expect(commands).to_contain_text(re.compile("Reported by the engine.*Exit code 1"))
    button(sheet, "More").click()
    page.get_by_role("menuitem", name="Open in a terminal").click()
    dialog = page.get_by_role("dialog", name="Open in a terminal")
    folder = server.owner.ok("GET", f"/runs/{run['id']}")["folder"]
    expect(dialog).to_contain_text(f"workyard engines open scripted -C {folder}")
    expect(dialog).to_contain_text("gate and sandbox do not apply")

    page.goto("/settings/engines")
    button(row, "Sign out").click()
    button(page.get_by_role("dialog"), "Sign out").click()
    expect(row).to_contain_text("Signed out")
