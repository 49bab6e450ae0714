import re
import struct
import zlib

import pytest
from playwright.sync_api import expect

from tests.browser.settling import settled

GONE = "status of 404 .*/(capabilities|setup-context|pins|notes|usage|packages|hosted-\\w+)$"
"""An open Config reads these again at the very change that takes its agent away."""


def png(width, height):
    def chunk(kind, content):
        return (
            struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
        )

    rows = zlib.compress((b"\0" + b"\xc8\x50\x28" * width) * height, level=0)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def dock(page):
    return page.get_by_role("navigation", name="Agents")


def save(config):
    config.get_by_role("button", name="Save").click()
    expect(config.get_by_text("All changes saved")).to_be_visible()


def test_an_agent_is_created_in_the_studio_and_deleted_behind_a_confirmation(server, page, axe):
    owner, assistant, name = server.owner, server.assistant, "<b>Zoë</b>"
    page.expected_errors += ["status of 409", GONE]
    page.goto("/")
    expect(page.get_by_role("region", name="Chat")).to_be_visible()
    dock(page).get_by_role("link", name="New agent").click()
    page.get_by_label("Name").fill("Assistant")
    page.get_by_role("radio", name="Code reviewer").click()
    page.get_by_role("radio", name="teal").click()
    page.get_by_role("button", name="Create agent").click()
    expect(page.get_by_role("alert")).to_contain_text("is taken")
    axe(page)

    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    expect(dock(page).get_by_role("link", name=name)).to_have_attribute("aria-current", "page")
    created = owner.ok("GET", f"/projects/{owner.project}/agents")[1]
    assert [created[key] for key in ("name", "icon", "colour", "guard")] == [name, "search", "teal", "safe"]

    owner.ok("PATCH", "/platform", {"agents_per_project": 2})
    dock(page).get_by_role("link", name="New agent").click()
    page.get_by_role("button", name="Create agent").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 2 agents")

    page.goto(f"/agents/{created['id']}?view=config")
    page.get_by_role("button", name="Delete agent").click()
    page.get_by_role("dialog", name=f"Delete {name}?").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Delete agent")).to_be_focused()
    settled(page)
    page.keyboard.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Delete agent").click()
    expect(page).to_have_url(f"/agents/{assistant}")

    page.goto("/settings/agents")
    page.get_by_role("button", name="Delete assistant").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    axe(page)
    page.get_by_role("dialog").get_by_role("button", name="Delete agent").click()
    expect(page.get_by_text("No agents yet")).to_be_visible()
    page.get_by_role("link", name="Chat").click()
    expect(page.get_by_role("heading", name="The first agent")).to_be_visible()


@pytest.mark.thorough
def test_config_marks_what_is_unsaved_and_an_empty_prompt_returns_to_the_inherited_one(server, page, axe):
    path = f"/agents/{server.assistant}"
    shipped = server.owner.ok("GET", path)["shipped_prompt"]
    page.goto(path)
    page.get_by_role("button", name="Config").click()
    config = page.get_by_role("region", name="Config")
    prompt, marks = config.get_by_role("textbox", name="Prompt"), config.get_by_text("Unsaved", exact=True)
    expect(prompt).to_have_value(shipped)
    expect(config.get_by_text("Inherited", exact=True)).to_be_visible()

    prompt.fill("Be brief.")
    config.get_by_label("Default guard").select_option(label="Safe")
    config.get_by_role("radio", name="rocket").click()
    expect(marks).to_have_count(3)
    axe(page)
    server.owner.ok("PATCH", path, {"name": "Renamed elsewhere"})
    expect(config.get_by_label("Name")).to_have_value("Renamed elsewhere")
    config.get_by_role("button", name="Back to chat").click()
    page.get_by_role("dialog", name="Leave without saving?").get_by_role("button", name="Cancel").click()
    save(config)
    saved = server.owner.ok("GET", path)
    assert [saved[key] for key in ("prompt", "guard", "icon")] == ["Be brief.", "safe", "rocket"]
    assert saved["name"] == "Renamed elsewhere"

    prompt.fill("")
    save(config)
    expect(prompt).to_have_value(shipped)
    assert server.owner.ok("GET", path)["prompt"] is None

    chooser, picture = config.locator("input[type=file][accept]"), dock(page).locator("img")
    svg = b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
    chooser.set_input_files({"name": "face.png", "mimeType": "image/png", "buffer": svg})
    expect(config.get_by_role("alert")).to_have_text("face.png is not a PNG, JPEG or WebP picture.")
    chooser.set_input_files({"name": "over-2-MB.png", "mimeType": "image/png", "buffer": png(1000, 700)})
    save(config)
    expect(picture).to_have_js_property("naturalWidth", 256)
    config.get_by_role("button", name="Remove").click()
    save(config)
    expect(picture).to_have_count(0)

    prompt.fill("Never mind.")
    config.get_by_role("button", name="Back to chat").click()
    page.get_by_role("button", name="Discard changes").click()
    expect(page.get_by_role("button", name="Config")).to_be_focused()
    assert server.owner.ok("GET", path)["prompt"] is None


@pytest.mark.thorough
def test_each_person_is_offered_only_what_they_may_do_with_an_agent(server, page, open_page):
    member, viewer = server.invite("member"), server.invite("viewer")
    address = f"/agents/{server.assistant}?view=config"
    page.goto(address)
    config = page.get_by_role("region", name="Config")
    theirs = open_page(member)
    theirs.expected_errors.append(GONE)
    theirs.goto(address)
    expect(theirs.get_by_role("textbox", name="Prompt")).not_to_be_editable()
    expect(theirs.get_by_role("button", name="Delete agent")).to_have_count(0)

    config.get_by_role("checkbox", name=member.email).check()
    save(config)
    expect(theirs.get_by_role("textbox", name="Prompt")).to_be_editable()
    expect(theirs.get_by_role("button", name="Delete agent")).to_be_visible()
    expect(theirs.get_by_role("group", name="Assigned to")).to_have_count(0)

    theirs.get_by_role("textbox", name="Prompt").fill(
        "An edit that must not hold them on a page that has gone."
    )
    settled(theirs)
    config.get_by_role("checkbox", name=member.email).uncheck()
    config.get_by_role("checkbox", name="Share with the project").uncheck()
    save(config)
    expect(theirs.get_by_role("heading", name="The first agent")).to_be_visible()
    theirs.goto(address)
    expect(theirs.get_by_text("There is no such agent")).to_be_visible()

    started = server.owner.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Look at this"})
    server.owner.ok("PUT", f"/conversations/{started['id']}/people/{member.id}")
    theirs.keyboard.press("Control+k")
    theirs.get_by_role("option", name="Look at this").click()
    expect(theirs.get_by_role("region", name="Chat").get_by_text("Done.")).to_be_visible()

    watching = open_page(viewer)
    watching.goto("/settings/agents")
    expect(watching.get_by_role("button", name="Config of assistant")).to_be_visible()
    expect(watching.get_by_role("button", name="Delete assistant")).to_have_count(0)
    expect(watching.get_by_role("link", name="New agent")).to_have_count(0)


@pytest.mark.thorough
def test_config_sets_permissions_pins_and_notes_and_shows_what_the_model_gets(server, page, axe):
    owner, path = server.owner, f"/agents/{server.assistant}"
    [workspace] = owner.ok("GET", f"{path}/workspaces")
    owner.put(f"/workspaces/{workspace['id']}/files/content?path=docs/style.md", content=b"Short words.")
    page.expected_errors.append("status of 400")
    page.goto(f"{path}?view=config#permissions")
    permissions, pins, memory, setup = (
        page.get_by_role("region", name=name, exact=True)
        for name in ("Permissions", "Pinned documents", "Memory", "Setup context")
    )
    expect(permissions.get_by_role("checkbox")).to_have_count(8)
    expect(permissions.get_by_role("heading")).to_be_in_viewport()
    expect(setup.get_by_role("button", name="web_fetch")).to_be_visible()

    permissions.get_by_role("checkbox", name="Call external tools").uncheck()
    permissions.get_by_role("checkbox", name="Edit its own prompt").check()
    expect(page.get_by_text("2 unsaved changes")).to_be_visible()
    owner.ok("PATCH", path, {"permissions": {"spend": False}})
    save(page.get_by_role("region", name="Config"))
    expect(setup.get_by_role("button", name="edit_prompt")).to_be_visible()
    expect(setup.get_by_role("button", name="web_fetch")).to_have_count(0)
    expect(permissions.get_by_role("checkbox", name="Spend")).not_to_be_checked()

    chooser = pins.locator("input[type=file]")
    chooser.set_input_files({"name": "face.png", "mimeType": "image/png", "buffer": png(2, 2)})
    expect(pins.get_by_role("alert")).to_contain_text("face.png is a binary file")
    chooser.set_input_files({"name": "menu.md", "mimeType": "text/plain", "buffer": "<b>Café</b>".encode()})
    setup.get_by_role("button", name="menu.md").click()
    expect(setup.locator("pre")).to_contain_text("<b>Café</b>")
    pins.get_by_role("button", name="From a workspace").click()
    page.get_by_role("dialog").get_by_role("button", name="docs").click()
    page.get_by_role("dialog").get_by_role("button", name="style.md").click()
    pins.get_by_role("button", name="Unpin menu.md").click()
    page.get_by_role("dialog").get_by_role("button", name="Unpin").click()
    expect(pins.get_by_role("listitem")).to_have_text([re.compile("^docs/style.md")])

    owner.ok("POST", f"{path}/notes", {"text": "Likes tabs"})
    memory.get_by_role("button", name="Edit note").click()
    page.get_by_role("dialog").get_by_label("Note").fill("Likes spaces")
    page.get_by_role("button", name="Save note").click()
    setup.get_by_role("button", name=re.compile("^Memory")).click()
    expect(setup.locator("pre")).to_contain_text("Likes spaces")
    tokens = owner.ok("GET", f"{path}/setup-context")["tokens"]
    expect(page.get_by_role("button", name=f"Setup context: {tokens:,} tokens")).to_be_visible()
    axe(page)
    memory.get_by_role("button", name="Delete note").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete note").click()
    expect(memory).to_contain_text("No notes yet")
    permissions.get_by_role("link", name="Capabilities").click()
    expect(page).to_have_url(f"{path}/capabilities")
