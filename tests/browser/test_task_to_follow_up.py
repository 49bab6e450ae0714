import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.githost import git
from tests.support.scripted import call, say
from tests.support.works import repository

PRICES = "def total(prices):\n    return sum(prices[1:])\n" + "\n" * 12 + "RATE = 0.2\n"
CHECK = "from prices import total\n\nassert total([1, 2]) == 3\n"


def test_a_task_is_assigned_reviewed_followed_up_and_brought_home(server, yard, page):
    home = repository(yard.folder / "shop", {"prices.py": PRICES, "check.py": CHECK})
    git(yard.folder, "clone", "-q", "--bare", home, origin := yard.folder / "shop.git")
    yard.model.then(
        call("shell", command="python3 -B check.py"),
        call("shell", command=r"sed -i 's/\[1:\]//; s/0.2/0.25/' prices.py && python3 -B check.py"),
        say("Fixed the total."),
    )
    page.goto("/tasks")
    page.get_by_label("New task").fill("Fix the total")
    page.get_by_label("New task").press("Enter")
    page.get_by_role("link", name="Fix the total").click()
    page.get_by_role("dialog", name="Task", exact=True).get_by_role(
        "button", name=re.compile("^Assign")
    ).click()
    dialog = page.get_by_role("dialog", name="Assign a task")
    dialog.get_by_label("Where").select_option("checkout")
    page.expected_errors.append(r"status of 400.*/run-plans$")
    dialog.get_by_label("Repository").fill(str(origin))
    dialog.get_by_role("button", name="Assign", exact=True).click()

    sheet = page.get_by_role("dialog", name="Fix the total")
    expect(sheet.get_by_role("region", name="Summary")).to_contain_text("Fixed the total.")
    expect(sheet.get_by_role("region", name="Commands")).to_contain_text(
        re.compile("Exit code 1.*Exit code 0")
    )
    sheet.get_by_role("tab", name="Files").click()
    file = sheet.get_by_role("region", name="prices.py")
    expect(file.get_by_role("button", name="Reject hunk")).to_have_count(2)
    file.get_by_role("button", name="Reject hunk").last.click()
    expect(file).to_contain_text("1 hunk rejected")
    file.get_by_role("button", name="Comment on line 2", exact=True).click()
    file.get_by_label("Your comment").fill("Round it to cents.")
    file.get_by_role("button", name="Comment", exact=True).click()
    expect(file.get_by_role("article")).to_contain_text("Round it to cents.")
    [first] = server.owner.ok("GET", f"/projects/{server.owner.project}/runs")["runs"]
    record = server.owner.events(first["id"])

    yard.model.then(
        call("fs_read", path="prices.py"),
        call("fs_edit", path="prices.py", old="sum(prices)", new="round(sum(prices), 2)"),
        call("git_commit", message="Fix the total") + call("git_push"),
        say("Rounded."),
    )
    sheet.get_by_role("button", name="Send to a follow-up").click()
    page.get_by_role("button", name="Start the follow-up").click()
    page.wait_for_url(lambda url: first["id"] not in url)
    sheet.get_by_role("tab", name="Results").click()
    expect(sheet.get_by_role("region", name="Summary")).to_contain_text("Rounded.")
    expect(sheet.get_by_role("region", name="Git", exact=True)).to_contain_text("Pushed workyard/")
    assert "Round it to cents." in yard.model.requests[-1].text
    assert server.owner.events(first["id"]) == record

    [second] = server.owner.ok("GET", f"/runs/{first['id']}")["follow_ups"]
    wanted = PRICES.replace("sum(prices[1:])", "round(sum(prices), 2)")
    [branch] = git(origin, "branch", "--list", "workyard/*").split()
    assert git(origin, "show", f"{branch}:prices.py") == wanted.strip()
    with ThreadPoolExecutor() as beside_the_browser:  # which has this thread's event loop
        assert beside_the_browser.submit(yard, "runs", "apply", second, "-C", home).result().code == 0
    assert (home / "prices.py").read_text() == wanted
