import re

import pytest
from playwright.sync_api import expect

from tests.browser.settling import settled
from tests.support.server import PASSWORD
from tests.support.yard import eventually


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label.replace("_", " ")).fill(value)
    page.keyboard.press("Enter")


def signed_in_as(page):
    expect(page.get_by_role("region", name="Chat")).to_be_visible()  # where the app's redirects end
    expect(page.get_by_role("button", name="Account menu")).to_be_visible()
    return page.request.get("/api/v1/me").json()


def history(page):
    entries = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    return [entry["url"] for entry in entries]


def test_an_invitation_link_makes_a_member_once(server, page, open_page, axe):
    page.goto("/settings/project")
    page.get_by_role("button", name="Invite").click()
    page.get_by_label("Who it is for").fill("Zoë")
    axe(page)
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Invitation link").input_value()
    axe(page)
    page.get_by_role("button", name="Done").click()

    guest = open_page(phone=True)
    guest.goto(link)
    expect(guest.get_by_text("Owner has invited you")).to_be_visible()
    expect(guest).to_have_url("/invite")
    axe(guest)
    fill(guest, Your_name="<i>Zoë</i>", Email="zoë@example.com", Password=PASSWORD)
    assert [project["role"] for project in signed_in_as(guest)["projects"]] == ["member"]
    home = f"{server.url}/agents/{server.assistant}"
    eventually(lambda: history(guest) == ["about:blank", home])  # the link is in no entry

    expect(page.get_by_text("No open invitations")).to_be_visible()
    page.get_by_role("button", name="Role of <i>Zoë</i>: Member").click()
    page.get_by_role("menuitemradio", name="Viewer").click()
    expect(page.get_by_role("button", name="Role of <i>Zoë</i>: Viewer")).to_be_visible()
    axe(page)

    guest.expected_errors.append("status of 404")
    guest.goto(link)
    expect(guest.get_by_text("has expired, or was used")).to_be_visible()
    axe(guest)
    guest.goto("/settings/project")
    expect(guest.get_by_role("button", name="Leave Default")).to_be_visible()
    pages = guest.get_by_label("Page").get_by_role("option")
    expect(pages).to_contain_text(["Account", "API tokens", "Personal keys", "Project and members", "Agents"])
    expect(pages.filter(has_text=re.compile("Platform|Providers|Audit"))).to_have_count(0)
    expect(guest.get_by_role("main").get_by_role("button")).to_have_count(1)


@pytest.mark.thorough
def test_someone_with_an_account_resets_their_password_signs_in_and_joins_another_project(
    server, open_page, axe
):
    owner, member, page = server.owner, server.invite(), open_page()
    page.goto(owner.ok("POST", "/password-resets", {"email": member.email})["link"])
    expect(page).to_have_url("/reset")
    expect(page.get_by_label("New password")).to_be_visible()
    axe(page)
    fill(page, New_password="a second password")
    assert signed_in_as(page)["person"]["id"] == member.id

    page.goto("about:blank")  # an open page would notice, and leave for sign-in by itself
    page.context.clear_cookies()
    page.expected_errors.append("status of 401")
    page.goto("/settings/account")
    fill(page, Email=member.email, Password=PASSWORD)
    expect(page.get_by_role("alert")).to_contain_text("do not match an account")
    axe(page)
    fill(page, Password="a second password")
    expect(page).to_have_url("/settings/account")
    expect(page.get_by_label("Current password")).to_be_visible()
    settled(page)

    fill(page, Current_password="a second password", New_password="a third password")
    expect(page.get_by_text("Your password is changed.", exact=True)).to_be_visible()
    axe(page)

    project = owner.ok("POST", "/projects", {"name": "Research"})["id"]
    page.goto(owner.ok("POST", f"/projects/{project}/invitations", {"role": "manager"})["link"])
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="Sign in").click()
    fill(page, Email=member.email, Password="a third password")
    expect(page.get_by_text("You are signed in as Member 1")).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Join project").click()
    expect(page.get_by_role("heading", name="The first agent of Research")).to_be_visible()
