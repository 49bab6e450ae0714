import re

from playwright.sync_api import expect

from tests.support.site import serving


def test_an_owner_sets_a_limit_and_tries_a_webhook(server, page, open_page, axe):
    member = server.invite()
    server.owner.at_rest(
        server.owner.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Hi"})["id"]
    )
    server.yard.sql("UPDATE spending SET day = '9999-12-31'")  # so that it counts even if the month ends now
    page.goto("/settings/spending")
    expect(page.get_by_role("listitem", name="The whole project")).to_contain_text("This monthUnknown")
    page.get_by_role("button", name="Change the limits for each member").click()
    page.get_by_label("Dollars a day").fill("0")
    page.get_by_label("Dollars a month").fill("1500")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("listitem", name="Member 1")).to_contain_text("$0.00 of $1,500.00")
    expect(page.get_by_role("dialog")).to_have_count(0)
    axe(page)

    theirs = open_page(member, phone=True)
    theirs.goto("/settings/spending")
    expect(theirs.get_by_text("Member 1 has reached their daily spending limit.")).to_be_visible()
    expect(theirs.get_by_role("region", name="Spending").get_by_role("listitem")).to_have_count(1)

    page.get_by_role("link", name="Webhook").click()
    with serving() as site:
        page.get_by_role("button", name="Add a webhook").click()
        page.get_by_label("URL", exact=True).fill(f"{site.url}/hooks/secret")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_label("Signing secret")).to_have_value(re.compile("^whsec_"))
        page.get_by_role("button", name="Done").click()
        page.get_by_role("button", name="Send test").click()
        expect(page.get_by_text("A test was delivered")).to_be_visible()
    page.get_by_role("button", name="Send test").click()
    expect(page.get_by_text("A test was not delivered")).to_be_visible()
    expect(page.get_by_text(site.url, exact=True)).to_be_visible()
    axe(page)
