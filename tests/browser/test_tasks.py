import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.scripted import call, say


@pytest.mark.thorough
def test_a_task_is_written_assigned_read_and_deleted(server, yard, page, open_page, axe):
    page.goto("/tasks")
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    for title in ("Measure the load", "Compare <b>queues</b>"):
        page.get_by_label("New task").fill(title)
        page.get_by_label("New task").press("Enter")
    page.get_by_role("region", name="To do").get_by_role("link", name="Compare <b>queues</b>").click()
    sheet = page.get_by_role("dialog", name="Task", exact=True)
    sheet.get_by_label("Tier").select_option("High")
    expect(page.get_by_role("link", name="Compare <b>queues</b> High")).to_be_attached()

    sheet.get_by_role("button", name="Link a task").click()
    page.get_by_role("dialog", name="Link a task").get_by_role("button", name="Measure the load").click()
    expect(sheet.get_by_role("region", name="Links")).to_contain_text("Depends onMeasure the load")
    sheet.get_by_role("button", name="Edit links").click()
    links = page.get_by_role("dialog", name="Edit links")
    links.get_by_label("Source").fill("https://example.com/issues/7")
    links.get_by_role("button", name="Save").click()
    expect(sheet.get_by_role("link", name="https://example.com/issues/7")).to_be_visible()

    with page.expect_file_chooser() as chooser:
        sheet.get_by_role("button", name="Attach files").click()
    chooser.value.set_files({"name": "Zoë's #1.html", "mimeType": "text/html", "buffer": b"<b>Load</b>"})
    with page.expect_download() as download:
        sheet.get_by_role("link", name="Zoë's #1.html").click()
    assert Path(download.value.path()).read_bytes() == b"<b>Load</b>"
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['Dropped.'], 'notes.txt')); return d }"
    )
    sheet.get_by_role("region", name="Page").dispatch_event("drop", {"dataTransfer": dropped})
    expect(sheet.get_by_role("link", name="notes.txt")).to_be_visible()

    sheet.get_by_role("button", name="Edit page").click()
    editor = sheet.get_by_label("Page, in Markdown")
    editor.fill("We need **one**.")
    page.reload()
    expect(editor).to_have_value("We need **one**.")
    yard.model.then(call("task_page", content="Take the second."), say("Saved."))
    sheet.get_by_role("button", name="Quick assign").click()
    expect(sheet.get_by_role("region", name="Runs").get_by_role("img", name="Done")).to_be_visible()
    expect(sheet.get_by_label("Status")).to_have_value("review")
    assert "Dropped." in yard.model.requests[0].text
    expect(sheet.get_by_role("button", name="Save")).to_be_disabled()
    axe(page)
    sheet.get_by_role("button", name="Add it to my draft").click()
    sheet.get_by_role("button", name="Save").click()
    written = ["We need one.", "Take the second."]
    expect(sheet.get_by_role("region", name="Page").get_by_role("paragraph")).to_have_text(written)

    phone = open_page(server.invite("viewer"), phone=True, dark=True)
    phone.goto("/tasks")
    phone.get_by_label("Search tasks").fill("second")
    expect(phone.get_by_role("link", name=re.compile("Compare|Measure"))).to_have_count(1)
    phone.get_by_role("region", name="In review").get_by_role("link").click()
    read = phone.get_by_role("dialog", name="Task")
    expect(read.get_by_text("Take the second.")).to_be_visible()
    expect(read.get_by_role("button")).to_have_count(1)
    axe(phone)

    for tab in (page, phone):
        tab.expected_errors.append("status of 404 .*/tasks/")
    sheet.get_by_role("button", name="Delete task").click()
    page.get_by_role("dialog", name="Delete this task?").get_by_role("button", name="Delete task").click()
    expect(page).to_have_url(re.compile("/tasks$"))
    expect(page.get_by_role("link", name=re.compile("Compare|Measure"))).to_have_text([re.compile("Measure")])
    expect(read.get_by_text("There is no such task")).to_be_visible()
