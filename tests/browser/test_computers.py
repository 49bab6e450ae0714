import re

import pytest
from playwright.sync_api import expect

from tests.support.engines import ScriptedEngine
from tests.support.scripted import call, say
from tests.support.wires import Laptop


@pytest.fixture
def yard(yard):
    yard.env["WORKYARD_SANDBOX"] = "none"
    return yard


@pytest.fixture
def member(server, model):
    server.owner.ok("POST", "/providers", {"kind": "compatible", "url": model.url})
    server.owner.ok("PATCH", "/platform", {"model": {"name": "scripted", "base_url": model.url}})
    return server.invite()


@pytest.fixture
def laptop(server, member):
    laptop = Laptop(server, member)
    laptop.start(server.url, "--name", "laptop")
    yield laptop
    laptop.stop()


def assign(page, title):
    page.get_by_role("button", name="Assign", exact=True).first.click()
    dialog = page.get_by_role("dialog", name="Assign a task")
    dialog.get_by_label("Title").fill(title)
    return dialog


def test_on_a_server_with_no_sandbox_a_member_pairs_a_computer_works_there_and_revokes_it(
    server, model, member, laptop, open_page, axe
):
    page = open_page(member)
    page.expected_errors += [r"status of 404.*/pairings/preview", r"status of 400.*/run-plans$"]
    page.goto("/runs")
    expect(page.get_by_text("Your runs cannot run commands on this server.")).to_be_visible()
    page.get_by_role("link", name="Pair a computer").click()
    expect(page.get_by_text(f"workyard pair {server.url}")).to_be_visible()

    ScriptedEngine(laptop)
    code, field = laptop.until("waiting")["code"], page.get_by_label("Then type the code")
    field.fill("BBBB-BBBB")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No computer is waiting with that code.")
    field.fill(code.lower())
    field.press("Enter")
    expect(page.get_by_role("heading", name="Is this your computer?")).to_be_visible()
    axe(page)
    page.get_by_label("Name").fill("<b>desk")
    page.get_by_role("button", name="Pair this computer").click()
    expect(page.get_by_text("Online")).to_be_visible()
    expect(page.get_by_text("No folder is allowed there yet.")).to_be_visible()
    (laptop.root / "src").mkdir()
    more = ("--git", "github.com/acme", "--host", "localhost:5432")
    with laptop.spawn("paired", "allow", str(laptop.root), "--write", "--run", *more) as allowing:
        assert allowing.wait() == 0
    expect(page.get_by_role("list", name="Allowed there").get_by_role("listitem")).to_have_text(
        [f"{laptop.root}Read, write, run", "github.com/acmeYour Git sign-in", "localhost:5432Private address"]
    )

    page.get_by_role("link", name="Go to Runs").click()
    dialog = assign(page, "Tidy up")
    dialog.get_by_role("button", name="Model").click()
    with page.expect_response("**/engines/scripted/check"):
        page.get_by_role("tab", name="Engines").click()
    page.get_by_role("option", name=re.compile("Scripted.s default")).click()
    expect(dialog.get_by_label("Runs on").locator("option:checked")).to_have_text("<b>desk")
    expect(dialog.get_by_role("option", name="This server (no Scripted)")).to_be_disabled()
    dialog.get_by_role("button", name="Cancel").click()

    dialog = assign(page, "Tidy up")
    dialog.get_by_label("Runs on").select_option(label="<b>desk")
    expect(dialog.get_by_label("Folder", exact=True)).to_have_value(str(laptop.root))
    dialog.get_by_role("button", name="Browse").click()
    page.get_by_role("button", name="src").click()
    expect(page.get_by_text("No folders inside this one.")).to_be_visible()
    page.get_by_role("button", name="Use this folder").click()
    expect(dialog).to_contain_text(f"works in place in {laptop.root}/src. It runs on <b>desk")
    laptop.stop()
    expect(dialog).to_contain_text("<b>desk is offline, so the run will wait for it.")
    axe(page)
    model.then(call("shell", command="echo private > made.txt"), say("Tidied."))
    dialog.get_by_role("button", name="Assign", exact=True).click()
    expect(page).to_have_url(re.compile(r"/runs/r_\w+"))
    expect(page.get_by_role("region", name="Up next")).to_contain_text("<b>desk is offline.")
    laptop.start()
    expect(page.get_by_text("Tidied.")).to_be_visible()
    assert (laptop.root / "src/made.txt").read_text() == "private\n"

    operators = open_page(server.owner, phone=True, dark=True)
    operators.goto(page.url)
    expect(operators.get_by_text("own computer, so its words, commands and diffs")).to_be_visible()
    expect(operators.get_by_text("made.txt")).to_be_visible()
    expect(operators.get_by_text("Tidied.")).to_have_count(0)

    page.goto("/settings/computers")
    expect(page.get_by_role("listitem", name="<b>desk")).to_contain_text("Online")
    axe(page)
    page.get_by_role("button", name="Revoke <b>desk").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No paired computers")).to_be_visible()
    assert laptop.child.wait() == 1
