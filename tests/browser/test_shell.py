import re

from playwright.sync_api import expect

from tests.browser.settling import settled
from tests.support.scripted import call
from tests.support.yard import eventually


def rail(page, name):
    return page.get_by_role("navigation", name="Main").get_by_role("link", name=name)


def widget(page, name):
    return page.get_by_role("region", name=name, exact=True)


def command(page, typed, label):
    page.keyboard.press("Control+k")
    page.get_by_role("dialog", name="Command palette").get_by_role("combobox").fill(typed)
    expect(page.get_by_role("option", selected=True)).to_contain_text(label)
    page.keyboard.press("Enter")


def test_the_layout_is_kept_for_each_agent_and_a_phone_shows_one_widget(server, page, open_page, axe):
    owner, path = server.owner, f"/agents/{server.assistant}"
    owner.ok("POST", f"/projects/{owner.project}/agents", {"agents": [{"name": "Second"}]})

    def saved():
        return owner.ok("GET", f"{path}/layout")["value"]

    with page.expect_request("**/agents/*/packages*"):  # the Constellation's code has run
        page.goto("/")
    expect(widget(page, "Chat")).to_be_visible()
    fetched = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name).join()")
    assert not re.search("/assets/(markdown|timeline)-", fetched), "a new conversation needs neither"
    rail(page, "Files").click()
    expect(widget(page, "Files")).to_be_visible()
    page.get_by_role("separator", name="Resize widgets").press("ArrowLeft")
    eventually(lambda: saved() and saved()["sizes"] == {"chat": 55, "files": 45})
    axe(page)
    page.get_by_role("link", name="Second").click()
    expect(widget(page, "Files")).to_have_count(0)

    preloaded = re.findall(r"</assets/(\w+)-", page.goto(path).headers["link"])
    assert preloaded == ["index", "app", "workbench"]
    assert "/assets/timeline-" in page.request.get(f"{path}/c/c_1").headers["link"]
    expect(page.get_by_role("separator", name="Resize widgets")).to_have_attribute("aria-valuenow", "55")
    page.get_by_role("button", name="Close Chat").click()
    expect(widget(page, "Chat")).to_have_count(0)
    expect(page.get_by_role("button", name="Close Files")).to_have_count(0)
    eventually(lambda: saved()["open"] == ["files"])

    phone = open_page(owner, phone=True, dark=True)
    phone.goto(path)
    expect(widget(phone, "Chat")).to_be_visible()
    rail(phone, "Files").tap()
    expect(widget(phone, "Files")).to_be_visible()
    expect(widget(phone, "Chat")).to_be_hidden()
    expect(widget(phone, "Files").get_by_text("This folder is empty")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    axe(phone)

    upright = widget(phone, "Files").element_handle()
    phone.set_viewport_size({"width": 844, "height": 390})
    expect(widget(phone, "Chat").or_(phone.locator("[inert]"))).to_have_count(0)
    assert upright.is_visible(), "turning the phone drew the widget anew"


def test_the_widget_that_was_used_longest_ago_makes_way_even_after_a_reload(server, page):
    path = f"/agents/{server.assistant}"

    def saved():
        return server.owner.ok("GET", f"{path}/layout")["value"]

    server.owner.ok("PUT", f"{path}/layout", {"value": {"open": ["chat", "files", "calendar"]}})
    page.goto(path)
    widget(page, "Files").get_by_text("This folder is empty").click()
    page.get_by_role("separator", name="Resize widgets").first.press("ArrowRight")
    eventually(lambda: len(saved().get("sizes", ())) == 3)
    assert saved()["open"] == ["chat", "calendar", "files"]
    page.goto(f"{path}?view=artifacts")
    eventually(lambda: saved()["open"] == ["chat", "files", "artifacts"])
    expect(widget(page, "Files")).to_be_visible()
    expect(widget(page, "Calendar")).to_have_count(0)


def test_the_keyboard_alone_changes_theme_and_project_and_signs_out(server, page, axe):
    assistant, switcher = server.assistant, page.get_by_role("button", name="Project:")
    page.goto("/")
    expect(widget(page, "Chat")).to_be_visible()
    expect(switcher).to_have_count(0)
    command(page, "dark", "Dark theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    expect(widget(page, "Chat")).to_be_visible()
    page.keyboard.press("Control+k")
    expect(page.get_by_role("option", name="New agent")).to_be_visible()
    axe(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("textbox", name="Message")).to_be_focused()

    command(page, "project new", "New project")
    page.get_by_role("dialog").get_by_label("Name").fill("Garden")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The first agent of Garden")).to_be_visible()
    expect(switcher).to_have_accessible_name("Project: Garden")

    page.goto(f"/agents/{assistant}")
    expect(widget(page, "Chat")).to_be_visible()
    switcher.press("Enter")
    expect(page.get_by_role("menuitemradio", name="Default")).to_be_focused()
    page.get_by_role("menuitemradio", name="Garden").press("Enter")
    expect(page.get_by_role("heading", name="The first agent of Garden")).to_be_visible()

    page.expected_errors.append("status of 401")
    command(page, "sign", "Sign out")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    page.goto("/decisions")
    expect(page).to_have_url("/sign-in?next=%2Fdecisions")


def test_the_rail_counts_decisions_across_a_restart_and_leads_to_them(server, model, page, axe):
    owner, assistant = server.owner, server.assistant
    # The home page must not lead on to an agent while the page that was clicked is still loading.
    agents, scripts = [], []
    page.route("**/agents", lambda route: route.continue_() if agents else agents.append(route))
    page.route("**/assets/Decisions-*", lambda route: scripts.append(route))
    page.goto("/")
    rail(page, "Decisions").click()
    eventually(lambda: page.evaluate("true") and agents and scripts)  # routes are heard only during a call
    agents[0].continue_()
    expect(page.get_by_role("link", name="assistant")).to_be_visible()
    scripts[0].continue_()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    settled(page)
    page.unroute_all()
    page.expected_errors.append("net::ERR_")
    server.stop()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    server.start()

    model.then(call("shell", command="touch made"))
    owner.ok("PATCH", f"/agents/{assistant}", {"guard": "safe"})
    conversation = owner.ok("POST", f"/agents/{assistant}/conversations", {"text": "Make a file"})["id"]
    expect(rail(page, "Decisions")).to_have_accessible_name("Decisions 1 waiting")
    expect(page.get_by_text("Reconnecting")).to_have_count(0)
    axe(page)
    page.get_by_role("link", name="Run touch made").click()
    expect(page).to_have_url(re.compile(f"/agents/{assistant}/c/{conversation}$"))

    [decision] = owner.ok("GET", "/decisions")
    owner.ok("POST", f"/decisions/{decision['id']}/answer", {"answer": "denied"})
    expect(rail(page, "Decisions")).to_have_accessible_name("Decisions")
