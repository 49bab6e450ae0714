from playwright.sync_api import expect

from tests.support.scripted import say


def go(page, label):
    page.get_by_role("navigation", name="Settings").get_by_role("link", name=label).click()


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def test_a_person_manages_their_name_tokens_and_rules(server, yard, page, axe):
    owner = server.owner
    owner.ok("POST", f"/projects/{owner.project}/rules", {"pattern": "pytest *", "folder": str(yard.root)})
    page.goto("/settings")
    page.get_by_label("Your name").fill("Ada")
    press(page, "Save")
    expect(page.get_by_text("The name is saved.", exact=True)).to_be_visible()
    assert owner.ok("GET", "/me")["person"]["name"] == "Ada"

    go(page, "API tokens")
    press(page, "New token")
    page.get_by_label("Name").fill("Nightly build")
    press(page, "Create token")
    script = server.stranger()
    script.headers["Authorization"] = f"Bearer {page.get_by_label('Your token').input_value()}"
    press(page, "Done")
    axe(page)
    assert script.get("/me").status_code == 200
    press(page, "Revoke Nightly build", "Revoke")
    expect(page.get_by_text("No tokens")).to_be_visible()
    assert script.get("/me").status_code == 401

    go(page, "Always allowed")
    expect(page.get_by_text("Run in the sandbox · project")).to_be_visible()
    axe(page)
    press(page, "Remove pytest *")
    expect(page.get_by_text("No rules")).to_be_visible()


def test_an_owner_sets_up_the_platform_and_reads_its_audit_trail(server, model, page, axe):
    owner, host = server.owner, model.url.split("/")[2]
    for number in range(50):
        owner.ok("PATCH", "/me", {"name": f"Owner {number}"})
    page.goto("/settings/providers")
    press(page, "Add provider")
    page.get_by_role("radio", name="OpenAI-compatible server").check()
    page.get_by_label("Server URL").fill(model.url)
    axe(page)
    press(page, "Test and connect")
    expect(page.get_by_text("No key · 1 model")).to_be_visible()
    press(page, f"Change {host}")
    page.get_by_label("API key").fill("sk-shared")
    press(page, "Test and connect")
    expect(page.get_by_text("Key stored · 1 model")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()
    axe(page)

    go(page, "Personal keys")
    press(page, "Add key")
    page.get_by_role("radio", name=host).check()
    page.get_by_label("API key").fill("sk-mine")
    press(page, "Test and connect")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert [provider["personal"] for provider in owner.ok("GET", "/providers")] == [False, True]

    go(page, "Defaults and limits")
    page.get_by_label("Default guard").select_option("Safe")
    owner.ok("PATCH", "/platform", {"agents_per_project": 7})
    expect(page.get_by_label("Most agents")).to_have_value("7")
    axe(page)
    press(page, "Save")
    expect(page.get_by_text("The settings are saved.", exact=True)).to_be_visible()
    assert owner.ok("GET", "/platform").items() >= {"guard": "safe", "agents_per_project": 7}.items()

    go(page, "Usage")
    expect(page.get_by_text("Nothing was used in this period")).to_be_visible()
    page.get_by_label("To", exact=True).fill("9999-12-31")  # so that midnight cannot fall inside the test
    model.then(say("Hello.").using(12_300, 45))
    owner.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Hello"})
    page.get_by_role("tab", name="Model").click()
    expect(page.get_by_role("row", name="scripted 12.3K 45 Unknown")).to_be_visible()
    axe(page)
    go(page, "Agents")
    expect(page.get_by_role("button", name="Config of assistant")).to_be_visible()

    go(page, "Network list")
    page.get_by_label("Hosts").fill("localhost")
    page.expected_errors.append("status of 400")
    press(page, "Save")
    expect(page.get_by_text("localhost is this machine")).to_be_visible()
    page.get_by_label("Hosts").fill("https://Docs.Example/guide, *.example.com\n")
    press(page, "Save")
    expect(page.get_by_label("Hosts")).to_have_value("*.example.com\ndocs.example")

    go(page, "Platform audit")
    entries = page.get_by_role("region", name="Audit trail").get_by_role("listitem")
    expect(entries.first).to_contain_text("Changed setting guard: safe")
    expect(entries).to_have_count(50)
    axe(page)
    press(page, "Show older")
    expect(entries.last).to_contain_text("Created account")
