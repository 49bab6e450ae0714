"""Packages and MCP servers as a person meets them, with the protocol's own reference server."""

import json
import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chatting import button, card, composer, editor_is_up, send, timeline
from tests.browser.conftest import PHONE
from tests.mcp.desk import ODD
from tests.mcp.test_http import remote  # noqa: F401
from tests.support.programs import PROGRAMS
from tests.support.scripted import call, say

EXAMPLE = Path(__file__).parents[2] / "examples" / "plain-writing"


def row(within, name):
    return within.get_by_role("listitem", name=name, exact=True)


def switch(within, name):
    return within.get_by_role("switch", name=name, exact=True)


def complete(page, typed, offered):
    composer(page).press_sequentially(typed)
    editor_is_up(page)
    expect(page.get_by_role("option").first).to_contain_text(offered)
    page.keyboard.press("Enter")


def test_servers_and_packages_from_settings_to_a_conversation(server, model, page, axe, remote):  # noqa: F811
    add_a_server_and_use_its_prompts_resources_and_tools(server, model, page, axe)
    add_packages_pick_a_source_and_switch_them_for_one_conversation(server, model, page, axe, remote)


def add_a_server_and_use_its_prompts_resources_and_tools(server, model, page, axe):
    dialog = page.get_by_role("dialog")
    page.goto("/settings/mcp")
    button(page, "Add server").click()
    dialog.get_by_label("Name", exact=True).fill("everything")
    dialog.get_by_role("radio", name="Command").click()
    dialog.get_by_label("Command line").fill(f'"{PROGRAMS}/mcp-server-everything" stdio')
    button(dialog, "Add a variable").click()
    page.keyboard.type("API_KEY")
    dialog.get_by_label("Value of variable 1").fill("canary-value")
    button(dialog, "Add").click()
    expect(row(page, "everything")).to_contain_text(re.compile("Working.*API_KEY.*stderr.*STDIO"))
    expect(page.get_by_role("list", name="Tools of everything").locator("code").first).to_have_text("echo")
    expect(page.get_by_role("list", name="Tools of everything")).to_contain_text("get-sum")
    assert "canary-value" not in page.content()
    axe(page)

    page.goto(f"/agents/{server.assistant}")
    complete(page, "/args-p", "/everything:args-prompt")
    page.get_by_role("textbox", name="City").press_sequentially("Oslo")
    page.keyboard.press("Enter")
    expect(composer(page)).to_be_focused()
    page.keyboard.type(" See ")
    complete(page, "@architec", "@everything:architecture.md")
    model.then(
        call("get-tiny-image") + call("get-structured-content", location="Chicago"),
        call("trigger-long-running-operation", duration=600, steps=3000),
    )
    page.keyboard.press("Enter")
    expect(timeline(page)).to_contain_text("What's weather in Oslo? See [architecture.md]")
    expect(card(page, "Use get-tiny-image").locator("img")).to_be_visible()
    card(page, "Use get-structured-content").get_by_role("button", name="Location: Chicago").click()
    expect(card(page, "Use get-structured-content").get_by_role("term").last).to_have_text("Humidity")
    expect(page.get_by_role("progressbar", name="Progress")).to_have_attribute("aria-valuemax", "3000")
    button(page, "Stop").click()
    expect(button(page, "Stop")).to_have_count(0)

    model.then(call("trigger-elicitation-request", note="a\u200bb"), say("Thank you."))
    send(page, "Ask me")
    approval = card(page, "Approval: Call trigger-elicitation-request on everything?")
    expect(approval).to_contain_text(re.compile(r"exactly this:noteaU\+200Bb.*everything/trigger-elicit"))
    axe(page)
    button(approval, "Allow once").click()
    page.get_by_label("Your answer").fill("Ada")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Send it").click()
    expect(timeline(page)).to_contain_text("Thank you.")
    card(page, "Use trigger-elicitation-request").get_by_role("button").click()
    expect(card(page, "Use trigger-elicitation-request")).to_contain_text("Name: Ada")

    complete(page, "/pack", "/packages")
    switch(dialog, "everything").click()
    page.keyboard.press("Escape")
    composer(page).press_sequentially("/p")
    expect(page.get_by_role("option", name="/packages")).to_be_visible()
    expect(page.get_by_role("option", name="/everything:")).to_have_count(0)

    task = server.owner.ok("POST", f"/projects/{server.owner.project}/tasks", {"title": "Read it"})
    page.goto(f"/tasks/{task['id']}")
    button(page, "Attach a resource").click()
    page.get_by_role("searchbox", name="Search resources").fill("features")
    page.get_by_role("button", name="features.md").click()
    expect(page.get_by_role("region", name="Attachments").get_by_role("link")).to_contain_text("features.md")


def add_packages_pick_a_source_and_switch_them_for_one_conversation(server, model, page, axe, site):
    dialog = page.get_by_role("dialog")
    [workspace] = server.owner.ok("GET", f"/agents/{server.assistant}/workspaces")
    manifest = Path(shutil.copytree(EXAMPLE, f"{workspace['root']}/writing")) / "workyard.toml"
    page.goto("/settings/packages")
    button(page, "Add package").click()
    expect(dialog.get_by_label("Workspace", exact=True)).to_have_value(workspace["id"])
    dialog.get_by_label("Folder").fill("writing")
    button(dialog, "Add").click()
    expect(row(page, "Plain writing")).to_contain_text("plain-edit")
    manifest.write_text(manifest.read_text().replace("height = 220", 'height = "tall"'))
    page.expected_errors.append("status of 4.*/reload")
    button(page, "Reload Plain writing").click()
    expect(row(page, "Plain writing")).to_contain_text(re.compile("workyard.toml.*measure_prose.height"))
    axe(page)

    page.get_by_role("link", name="MCP servers", exact=True).click()
    button(page, "Import").click()
    odd = {"command": sys.executable, "args": ["-S", str(ODD)], "env": {"ODD_LOG": "${LOG_FILE}"}}
    servers = {"remote": {"url": f"{site.url}/mcp"}, "odd": odd, "bad": {"url": "nowhere"}}
    dialog.get_by_label("JSON").fill(json.dumps({"mcpServers": servers}))
    button(dialog, "Import").click()
    expect(row(dialog, "bad")).to_contain_text("Not added")
    dialog.get_by_label("Value of LOG_FILE").fill(str(server.yard.folder / "odd.log"))
    button(dialog, "Import the rest").click()
    expect(row(dialog, "odd")).to_contain_text("AddedWorking")
    expect(row(dialog, "remote")).to_contain_text("AddedNeeds your sign-in")
    button(dialog, "Done").click()
    button(row(page, "remote"), "Sign in").click()
    expect(row(page, "remote")).to_contain_text(re.compile("Working.*Sign out"))

    page.goto(f"/agents/{server.assistant}/capabilities")
    source = page.get_by_label("Source of read_file", exact=True)
    expect(source).to_have_value("mcp:remote")
    with page.expect_response("**/source") as picked:
        source.select_option("mcp:odd")
    assert [tool["source"] for tool in picked.value.json()["tools"] if tool["name"] == "read_file"] == [
        "mcp:odd"
    ]

    page.goto(f"/agents/{server.assistant}")
    expect(button(page, "Files package, on")).to_be_visible()
    expect(composer(page)).to_be_focused()
    for key in ("Shift+Tab", "Shift+Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="Plain writing")).to_contain_text("plain-edit")
    expect(dialog.get_by_role("switch")).to_be_focused()
    page.keyboard.press("Space")
    axe(page)
    page.keyboard.press("Escape")
    expect(button(page, "Plain writing package, off, with a problem")).to_be_focused()
    page.set_viewport_size(PHONE)  # the switch outlasts a change of layout
    model.then(say("Hello."), say("Hello again."))
    send(page, "Hello")
    expect(timeline(page)).to_contain_text("Hello.")
    assert {"measure_prose", "fs_read"} & {*model.requests[-1].tools} == {"fs_read"}

    complete(page, "/pack", "/packages")
    switch(dialog, "Plain writing").click()
    switch(dialog, "Files").click()
    axe(page)
    page.keyboard.press("Escape")
    expect(timeline(page)).to_contain_text("chose to go without these packages: Files.")
    send(page, "Again")
    expect(timeline(page)).to_contain_text("Hello again.")
    assert {"measure_prose", "fs_read"} & {*model.requests[-1].tools} == {"measure_prose"}
    page.go_back()
    expect(button(page, "Files package, on")).to_be_visible()
