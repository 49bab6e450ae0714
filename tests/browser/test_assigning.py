import re

import pytest
from playwright.sync_api import expect

from tests.browser.settling import settled
from tests.support.scripted import say
from tests.support.works import repository
from tests.support.yard import eventually


def assigned(page, owner):
    """The run that the dialog led to, once it has ended."""
    expect(page).to_have_url(re.compile(r"/runs/r_\w+"))
    run = re.search(r"r_\w+", page.url)[0]
    return eventually(lambda: (found := owner.ok("GET", f"/runs/{run}"))["ended_at"] and found)


def open_dialog(page):
    page.goto("/runs")
    page.get_by_role("button", name="Assign", exact=True).first.click()
    return page.get_by_role("dialog", name="Assign a task")


@pytest.mark.thorough
def test_a_refusal_loses_nothing_and_the_run_can_be_continued(server, model, page, axe, tmp_path):
    owner, folder = server.owner, repository(tmp_path / "shop", {"README.md": "Shop\n"}).resolve()
    page.expected_errors.append(r"status of 400.*/(run-plans|runs)$")

    dialog = open_dialog(page)
    expect(dialog.get_by_label("Title")).to_be_focused()
    page.keyboard.type("Tidy <the> shop")
    dialog.get_by_label("Description").fill("Keep it **short**.")
    expect(dialog).to_contain_text("Research: assistant works in a scratch workspace")
    dialog.get_by_role("button", name="More options").click()
    dialog.get_by_label("Instructions for this attempt").fill("Start at the top.")
    expect(dialog.get_by_label("Git level")).to_have_count(0)

    dialog.get_by_label("Where").select_option(label="A folder of my own")
    dialog.get_by_label("Folder", exact=True).fill(str(folder))
    expect(dialog).to_contain_text(f"assistant works in place in {folder}. It may commit, and never pushes.")
    dialog.get_by_label("Git level").select_option(label="Push")
    expect(dialog.get_by_role("alert")).to_contain_text("needs somewhere to push to")
    with page.expect_response(lambda got: got.request.method == "POST" and got.url.endswith("/runs")):
        dialog.get_by_role("button", name="Assign", exact=True).click()
    expect(dialog.get_by_role("button", name="Assign", exact=True)).to_be_enabled()
    axe(page)

    dialog.get_by_label("Git level").select_option(label="No commits")
    expect(dialog.get_by_role("alert")).to_have_count(0)
    dialog.get_by_role("radio", name="Ask", exact=True).check()
    dialog.get_by_label("Mark the task done").check()
    model.then(say("Tidied."))
    dialog.get_by_label("Tool calls").fill("7")
    page.keyboard.press("Control+Enter")
    first = assigned(page, owner)
    settings, task = first["settings"], owner.ok("GET", f"/tasks/{first['task']}")
    assert (task["title"], task["page"], task["status"]) == ("Tidy <the> shop", "Keep it **short**.", "done")
    assert (first["folder"], first["instructions"]) == (str(folder), "Start at the top.")
    assert (settings["mode"], settings["git"], settings["budget"]["tool_calls"]) == ("ask", "local", 7)

    dialog = open_dialog(page)
    dialog.get_by_label("Where").select_option("earlier")
    expect(dialog.get_by_role("radio", name="Ask", exact=True)).to_be_checked()
    expect(dialog.get_by_label("Agent", exact=True)).to_be_disabled()
    model.then(say("Swept."))
    dialog.get_by_label("Title").fill("Sweep up")
    page.keyboard.press("Enter")
    second = assigned(page, owner)
    assert (second["title"], second["continues"], second["settings"]) == ("Sweep up", first["id"], settings)


@pytest.mark.thorough
def test_profiles_are_kept_from_the_dialog_and_settings_and_the_default_assigns(
    server, model, open_page, axe
):
    owner = server.owner
    [scout] = owner.ok("POST", f"/projects/{owner.project}/agents", {"agents": [{"name": "scout"}]})
    page = open_page(owner, phone=True)

    dialog = open_dialog(page)
    dialog.get_by_label("Agent", exact=True).select_option(label="scout")
    dialog.get_by_role("radio", name="Ask", exact=True).check()
    dialog.get_by_role("button", name="Save as a run profile").click()
    page.get_by_label("Name", exact=True).fill("Careful")
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("Run profile", exact=True).locator(":checked")).to_have_text(
        "Careful (default)"
    )
    expect(dialog).to_contain_text("Research: scout works")
    dialog.get_by_label("Run profile", exact=True).select_option(label="Quick")
    expect(dialog.get_by_role("radio", name="Review only")).to_be_checked()

    page.goto("/settings/profiles")
    rows = page.get_by_role("region", name="Run profiles").get_by_role("listitem")

    def change(name, how):
        page.get_by_role("button", name=f"Change {name}").click()
        page.get_by_role("menuitem", name=how).click()

    expect(rows.last).to_contain_text("scout · Model by tier · Ask · Git: Full")
    page.get_by_role("button", name="Star Quick as the default").click()
    expect(rows.first).to_contain_text("Default")
    change("Careful", "Rename")
    expect(page.get_by_role("menu")).to_have_count(0)
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.insert_text("Slow")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Change Slow", exact=True)).to_be_visible()

    settled(page)
    owner.ok("DELETE", f"/agents/{scout['id']}")
    expect(rows.last).to_contain_text("Its agent was deleted")
    change("Slow", "Edit")
    axe(page)
    page.get_by_label("Agent", exact=True).select_option(label="assistant")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(rows.last).to_contain_text("assistant · Model by tier")
    expect(rows.last).not_to_contain_text("was deleted")
    change("Slow", "Delete")
    page.get_by_role("button", name="Delete profile").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(rows).to_have_count(1)

    task = owner.ok("POST", f"/projects/{owner.project}/tasks", {"title": "Look around"})
    model.then(say("Looked."), say("Looked again."))
    page.goto(f"/tasks/{task['id']}")
    page.get_by_role("button", name="Quick assign · Quick").click()
    expect(
        page.get_by_text("“Look around” is assigned to assistant, with Quick.", exact=True)
    ).to_be_visible()
    page.get_by_role("button", name=re.compile("^Assign")).click()
    expect(dialog.get_by_role("button", name="Assign", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    assert assigned(page, owner)["task"] == task["id"]
