from playwright.sync_api import expect


def test_a_person_stores_a_git_token_and_removes_it(server, page, axe):
    page.expected_errors.append("status of 400")
    page.goto("/settings/git")
    page.get_by_role("button", name="Add token").click()
    token = page.get_by_label("Token", exact=True)
    token.fill("two words")
    token.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("with no spaces")
    axe(page)
    token.fill("ghp_sesame")
    token.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [each["origin"] for each in server.owner.ok("GET", "/git-tokens")] == ["https://github.com"]

    page.get_by_role("button", name="Remove github.com").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No Git tokens")).to_be_visible()
