import re
from datetime import UTC, date, datetime

from playwright.sync_api import expect

from tests.browser.chatting import button
from tests.support.scripted import hang

YEAR = datetime.now(UTC).year + 1
MARCH = f"{YEAR}-03"
SPRING = 14 - date(YEAR, 3, 14).isoweekday() % 7
"""Its second Sunday, which in New York has 23 hours."""


def test_a_workflow_is_written_moved_run_and_found_again_in_the_calendar(server, page, open_page, axe):
    owner = server.owner
    calendar, sheet = (
        page.get_by_role("region", name="Calendar"),
        page.get_by_role("dialog", name="Workflow", exact=True),
    )
    workflows = f"/projects/{owner.project}/workflows"

    def cell(day):
        return calendar.locator(f'[role=cell][data-date="{MARCH}-{day:02}"]')

    def launch(within):
        return within.get_by_role("button", name=re.compile("^Launch, "))

    def click_foot_of(day):
        box = cell(day).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] - 6)

    for name, minutes in (("Poll", 1), ("Digest", 1440)):
        trigger = {"kind": "interval", "minutes": minutes, "start": f"{MARCH}-01T00:00Z"}
        owner.ok(
            "POST", workflows, {"name": name, "instructions": "Go.", "trigger": trigger, "activate": True}
        )
    page.context.new_cdp_session(page).send(
        "Emulation.setTimezoneOverride", {"timezoneId": "America/New_York"}
    )
    # As WebKitGTK has it under the C locale.
    page.add_init_script("Object.defineProperty(navigator, 'language', { value: 'C' })")
    page.goto(f"/calendar?date={MARCH}-15")
    for day, fires, hour in ((SPRING - 1, 1440, 7), (SPRING, 1380, 8)):
        expect(cell(day).get_by_role("button", name="Poll")).to_contain_text(str(fires))
        expect(cell(day).get_by_role("button", name="Digest")).to_contain_text(f"{hour}:00")

    click_foot_of(3)
    editor = page.get_by_role("dialog", name="New workflow")
    expect(editor.get_by_label("Date and time")).to_have_value(f"{MARCH}-03T09:00")
    editor.get_by_label("Name").fill("Launch")
    editor.get_by_label("Instructions").fill("Announce it.")
    editor.get_by_role("tab", name="At set times").click()
    editor.get_by_label("Repeat").select_option("weekdays")
    editor.get_by_label("Time zone").fill("Asia/Tokyo")
    expect(editor).to_contain_text("Every weekday at 09:00 (Tokyo time)")
    page.expected_errors.append("status of 4.*trigger-previews")
    editor.get_by_label("Repeat").select_option("custom")
    editor.get_by_label("Expression").fill("0 25 * * *")
    expect(editor.get_by_role("alert")).to_contain_text("'25' is no hour")
    editor.get_by_role("tab", name="Once").click()
    editor.get_by_role("button", name="Model: Auto").click()
    page.get_by_role("option", name=re.compile("^scripted")).first.click()
    editor.get_by_role("radio", name="Unattended").check()
    button(editor, "More options").click()
    editor.get_by_label("Minutes").fill("2.5")
    editor.get_by_label("Tools off").focus()
    button(editor, "fs_*").click()
    axe(page)
    button(editor, "Activate").click()
    expect(sheet).to_contain_text(re.compile(r"Modelscripted.*Unattended.*200 steps · 2\.5 minutes.*fs_\*"))
    axe(page)
    button(sheet, "Close").click()

    launch(cell(3)).hover()
    page.mouse.down()
    target = cell(17).bounding_box()
    page.mouse.move(target["x"] + 30, target["y"] + 60, steps=4)
    with page.expect_response(lambda answer: answer.request.method == "PATCH"):
        page.mouse.up()
    expect(calendar).to_contain_text(re.compile(r"Launch is now at Mar 17, \d+, 9:00"))
    launch(cell(17)).focus()
    page.keyboard.press("Shift+ArrowDown")
    expect(launch(cell(24))).to_be_focused()
    [moved] = (found for found in owner.ok("GET", workflows) if found["name"] == "Launch")
    assert f"24 March {YEAR} at 09:00" in moved["schedule"]

    server.yard.model.then(hang())
    today = datetime.now(UTC).date()
    page.keyboard.press("Enter")
    expect(sheet).to_contain_text(moved["schedule"])  # it opens on the version that it last showed
    button(sheet, "Run now").click()
    expect(sheet.get_by_role("region", name="Latest firings")).to_contain_text("Working")
    button(sheet, "Close").click()
    button(calendar, "Today").click()
    button(calendar, "Week").click()
    expect(launch(calendar)).to_have_accessible_name(re.compile("Working"))
    axe(page)
    running = owner.ok("GET", f"/workflows/{moved['id']}")["running"]
    owner.ok("POST", f"/runs/{running['run']}/stop")
    expect(launch(calendar)).to_have_accessible_name(re.compile("Stopped"))
    launch(calendar).click()
    page.get_by_role("dialog", name="Launch").get_by_role("link", name="Workflow", exact=True).click()

    button(sheet, "Edit").click()
    page.get_by_role("tab", name="Webhook").click()
    button(page, "Save").click()
    expect(page.get_by_label("Secret")).to_have_value(re.compile("^whsec_"))
    button(page, "Done").click()
    expect(sheet.get_by_label("URL")).to_have_value(f"{server.url}/hooks/{moved['id']}")
    button(sheet, "Pause").click()
    expect(sheet).to_contain_text("Owner paused it.")

    phone = open_page(server.invite("viewer"), phone=True, dark=True)
    phone.goto(f"/calendar?date={today}")  # midnight may have passed since the firing
    expect(phone.get_by_role("button", name="Launch")).to_contain_text("Stopped")
    axe(phone)
    phone.get_by_label("Show").select_option("workflows")
    phone.get_by_role("link", name="Launch").tap()
    expect(phone.get_by_role("dialog")).to_contain_text("When its webhook is called")
    expect(
        phone.get_by_role("button", name=re.compile("New workflow|Activate|Run now|Edit|More"))
    ).to_have_count(0)

    for watching in (page, phone):
        watching.expected_errors.append(f"status of 404.*{moved['id']}")
    button(sheet, "More").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(page, "Delete workflow").click()
    expect(sheet).to_have_count(0)
    expect(phone.get_by_role("dialog")).to_contain_text("There is no such workflow")
