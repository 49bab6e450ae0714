from pathlib import Path

import pytest
from playwright.sync_api import expect


def write(page, name, instructions):
    dialog = page.get_by_role("dialog", name="Write a skill")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_label("Description").fill("What to check, and <b>when</b>.")
    dialog.get_by_label("Instructions").fill(instructions)
    dialog.get_by_role("button", name="Save").click()
    return dialog


@pytest.mark.thorough
def test_a_skill_is_written_edited_invoked_linked_and_deleted(server, yard, page, axe):
    owner, project, agent = server.owner, server.owner.project, server.assistant
    page.goto(f"/agents/{agent}/capabilities")
    section = page.get_by_role("region", name="Skills")
    section.get_by_role("button", name="Write a skill").click()
    page.get_by_label("For", exact=True).select_option("project")
    page.expected_errors.append("status of 4.. .*/skills")
    dialog = write(page, "My Review", "Read it.")
    expect(dialog.get_by_role("alert")).to_contain_text("lower-case")
    axe(page)
    expect(write(page, "review", "Read it.")).to_be_hidden()
    expect(section.get_by_role("listitem", name="review")).to_contain_text("ProjectWhat to check, and <b>")

    section.get_by_role("button", name="Edit review").click()
    page.get_by_label("Instructions", exact=True).fill("Read it twice.")
    skills = owner.ok("GET", f"/agents/{agent}/capabilities")["skills"]
    [skill] = (each for each in skills if each["name"] == "review")
    theirs = {"name": "review", "description": "Theirs.", "instructions": "Skim it.", "version": 1}
    owner.ok("PUT", f"/skills/{skill['id']}", theirs)
    page.get_by_role("button", name="Replace theirs").click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.get_by_role("button", name="Back to chat").click()
    page.get_by_role("textbox", name="Message").fill("/review the diff")
    page.get_by_role("textbox", name="Message").press("Enter")
    expect(page.get_by_text("Done.", exact=True).first).to_be_visible()
    page.get_by_text("Loaded the skill review").click()
    expect(page.get_by_text("Read it twice.")).to_be_visible()
    assert "Read it twice." in yard.model.requests[0].text

    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()
    [workspace] = owner.ok("GET", f"/agents/{agent}/workspaces")
    page.goto("about:blank")  # or the chat would ask for the folder's files
    Path(workspace["root"]).rename(workspace["root"] + "-moved")
    page.goto(f"/agents/{agent}/capabilities?workspace={workspace['id']}")
    expect(section.get_by_role("alert")).to_contain_text("skills did not load")
    expect(section.get_by_role("listitem", name="review")).to_be_visible()

    task = owner.ok("POST", f"/projects/{project}/tasks", {"title": "Check"})["id"]
    page.goto(f"/tasks/{task}")
    section.get_by_role("button", name="Write a skill").click()
    expect(write(page, "checklist", "Tick each.")).to_be_hidden()
    section.get_by_role("button", name="Link skills").click()
    dialog = page.get_by_role("dialog", name="Link skills")
    dialog.get_by_role("checkbox", name="review").check()
    dialog.get_by_label("From the workspace").fill("build")
    dialog.get_by_role("button", name="Save").click()
    rows = ["checklistOn demand", "reviewLinkedProject", "buildLinkedNot found here"]
    expect(section.get_by_role("listitem")).to_contain_text(rows)
    axe(page)
    section.get_by_role("button", name="Delete checklist").click()
    page.get_by_role("dialog", name="Delete checklist?").get_by_role("button", name="Delete").click()
    expect(section.get_by_role("listitem")).to_have_count(2)
