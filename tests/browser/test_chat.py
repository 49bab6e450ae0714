"""These share one server, so each keeps to conversations of its own and changes no setting."""

from playwright.sync_api import expect

from tests.browser import sharing
from tests.browser.chatting import button, card, composer, mark, send, start, timeline, visit
from tests.browser.settling import settled
from tests.support.long_log import long_conversation
from tests.support.scripted import call, hang, say, think
from tests.support.yard import eventually

# Returns the most that a row on screen ever moved by more or less than was scrolled.
SCROLL_TO_THE_TOP = """async (box, pixels) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const top = (row) => row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  const loading = () => box.querySelector("[aria-label='Loading earlier messages']");
  let worst = 0, compared = 0;
  while (box.scrollTop > 0 || loading()) {
    const row = [...box.querySelectorAll("[data-index]")].find((row) => top(row) >= 0);
    const by = Math.min(pixels, box.scrollTop), expected = top(row) + by;
    box.scrollTop -= by;
    await painted();
    await painted();
    if (!row.isConnected) throw new Error(`This row was lost: ${row.textContent}`);
    if (box.scrollTop > 0) worst = Math.max(worst, Math.abs(top(row) - expected));
    compared++;
  }
  return { worst, compared };
}"""

model, yard, server = sharing.model, sharing.yard, sharing.server


def test_scrolling_up_fast_never_jumps_and_new_text_moves_only_a_reader_at_the_end(server, model, page):
    conversation, turns = long_conversation(server, 450)
    visit(page, server, conversation)
    expect(card(page, f"Evidence of turn {turns}")).to_be_in_viewport()

    model.then(say("line\n\n" * 40 + "Middle") + hang() + say("\n\nline" * 40 + "\n\nEnd"))
    send(page, "More")
    middle = timeline(page).get_by_text("Middle")
    expect(middle).to_be_in_viewport()
    expect(composer(page)).to_be_empty()  # a message that is accepted scrolls to the end
    settled(page)
    timeline(page).evaluate("box => box.scrollBy(0, -200)")
    expect(button(page, "Jump to latest")).to_be_visible()
    settled(page)
    place = middle.bounding_box()["y"]
    model.release()
    expect(card(page, f"Evidence of turn {turns + 1}")).to_be_attached()
    settled(page)
    assert middle.bounding_box()["y"] == place

    button(page, "Jump to latest").click()
    expect(card(page, f"Evidence of turn {turns + 1}")).to_be_in_viewport()
    settled(page)
    scrolled = timeline(page).evaluate(SCROLL_TO_THE_TOP, 600)
    assert scrolled["worst"] <= 1
    assert scrolled["compared"] > turns
    expect(card(page, "Message").first).to_have_text("Go")
    assert timeline(page).locator("[data-index]").count() < 30


def test_hostile_markdown_stays_text_and_fetches_nothing(server, site, page):
    there = f"http://127.0.0.1:{site.server_port}"
    markup = [
        f'<img src="{there}/a" onerror="alert(1)">',
        "<script>alert(1)</script>",
        f'<iframe src="{there}">',
    ]
    links = f"![chart]({there}/b) [script](javascript:alert(1)) [data](data:text/html,x) [inside](/api/v1/me)"
    hostile = "\n\n".join([*markup, links, f"[host](//127.0.0.1:{site.server_port})"])
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit(page, server, start(server, think(hostile) + say(hostile), text=hostile))
    button(page, "Thought").click()
    expect(card(page, "Evidence")).to_be_attached()
    for text in markup:
        expect(card(page, "Reply")).to_contain_text(text)
    expect(timeline(page).locator("img, script, iframe")).to_have_count(0)
    settled(page)
    assert timeline(page).locator("a").evaluate_all("all => all.map((a) => a.href)") == [f"{there}/b"] * 2
    assert [url for url in requested if not url.startswith(server.url)] == []


def test_cards_show_real_outcomes_and_a_plan_stays_collapsed(server, yard, page, axe):
    (yard.root / "a.txt").write_text("old\n")
    script = [
        call("fs_read", path="a.txt") + call("shell", command="ls"),
        call("todos", goal="Tidy", steps=["Edit it"], done_when=["It is new"]),
        call("todos", goal="Secret goal", steps=7),
        call("fs_edit", path="a.txt", old="old", new="new"),
        call("shell", command="seq 100 109\nexit 3"),
        say("Ok"),
    ]
    visit(page, server, start(server, *script))
    expect(card(page, "Evidence")).to_be_visible()
    expect(card(page, "Edit a.txt")).to_contain_text("1\N{MINUS SIGN}old1+new")
    shell = card(page, "Run seq")
    expect(mark(shell, "Failed")).to_be_visible()
    expect(shell).to_contain_text("seq 100 109 ↵ exit 3")
    expect(shell.locator("pre")).to_have_text("105 106 107 108 109")
    shell.get_by_role("button", name="Exit code 3").click()
    expect(shell.locator("pre")).to_contain_text("100 101")
    button(page, "Explored 1 file, 1 command").click()
    expect(mark(card(page, "Read a.txt"), "Done")).to_be_visible()
    expect(mark(card(page, "Plan").last, "Failed")).to_be_visible()
    expect(timeline(page)).not_to_contain_text("Secret goal")
    axe(page)

    plan = card(page, "Plan: Tidy")
    expect(plan.get_by_role("listitem")).to_have_text(["Edit it", "It is new"])
    plan.get_by_role("button").click()
    page.reload()
    expect(plan.get_by_role("button", expanded=False)).to_be_visible()


def test_tabs_are_remembered_closed_reopened_and_deleted(server, page):
    owner, tabs = (
        server.owner,
        page.get_by_role("navigation", name="Open conversations").get_by_role("listitem"),
    )
    first, second = (owner.at_rest(start(server, say("Ok"), text=text))["id"] for text in ("First", "Second"))
    visit(page, server, first)
    expect(tabs).to_have_text(["First"])
    visit(page, server, second)
    expect(tabs).to_have_text(["First", "Second"])
    button(page, "Close Second").click()
    expect(tabs).to_have_text(["First"])
    expect(card(page, "Message")).to_have_text("First")

    button(page, "History").click()
    page.get_by_role("region", name="History").get_by_role("link", name="Second").click()
    expect(card(page, "Message")).to_have_text("Second")
    button(page, "Conversation actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    settled(page)
    button(page, "Delete conversation").click()
    expect(tabs).to_have_text(["First"])
    eventually(lambda: owner.get(f"/conversations/{second}").status_code == 404)


def test_undo_shows_what_it_will_do_spares_a_later_edit_and_can_be_taken_back(server, yard, page, axe):
    ours, theirs = yard.root / "ours.txt", yard.root / "theirs.txt"
    ours.write_text("before\n")
    conversation = start(server, call("shell", command="echo after | tee ours.txt theirs.txt"), say("Ok"))
    visit(page, server, conversation)
    server.owner.at_rest(conversation)
    evidence, dialog = card(page, "Evidence of turn 1"), page.get_by_role("dialog")
    expect(evidence).to_contain_text("2 files changed")
    theirs.write_text("by hand\n")

    button(evidence, "Undo").click()
    expect(dialog.get_by_role("status").filter(has_text="changed these since")).to_contain_text("theirs.txt")
    dialog.get_by_role("button", name="ours.txt").click()
    expect(dialog).to_contain_text("+before")
    axe(page)
    assert ours.read_text() == "after\n"
    button(dialog, "Undo the rest").click()
    expect(evidence).to_contain_text("Undone")
    assert (ours.read_text(), theirs.read_text()) == ("before\n", "by hand\n")

    button(timeline(page), "Redo").click()
    button(dialog, "Redo").click()
    expect(button(evidence, "Undo")).to_be_visible()
    assert ours.read_text() == "after\n"


def test_a_chosen_folder_and_access_hold_and_a_refusal_leads_to_a_fork(server, yard, model, page):
    (folder := yard.user / "code").mkdir()
    write = call("fs_write", path="note.txt", content="hello\n")
    model.then(write, say("I cannot."), write, say("Written."))
    page.goto(f"/agents/{server.assistant}")
    page.get_by_role("button", name="Workspace: ").click()
    page.get_by_role("menuitem", name="Choose a folder").click()
    button(page, "code").click()
    button(page, "Use this folder").click()
    expect(button(page, "Workspace: code")).to_be_visible()
    settled(page)
    button(page, "Workspace access").click()
    page.get_by_role("combobox", name="Files").select_option("Read-only")
    page.keyboard.press("Escape")
    expect(button(page, "Read-only access")).to_be_focused()
    send(page, "Write a note")

    expect(mark(card(page, "Write note.txt"), "Refused")).to_be_visible()
    expect(button(page, f"Access: Read-only, in {folder.name}")).to_be_visible()
    button(page, "Go on with more access").click()
    expect(page.get_by_role("dialog").get_by_role("definition")).to_have_text(["Workspace"])
    button(page, "Go on in a fork").click()
    expect(card(page, "Reply")).to_have_text(["I cannot.", "Written."])
    expect(timeline(page)).to_contain_text("Owner went on from here with the Balanced guard")
    expect(button(page, f"Access: Workspace, in {folder.name}")).to_be_visible()
    assert (folder / "note.txt").read_text() == "hello\n"
    page.get_by_role("link", name="New conversation").click()
    expect(button(page, "Workspace: code")).to_be_visible()


def test_usage_follows_the_stream_warns_anywhere_and_keeps_its_last_reading(server, page, axe):
    def warning(percent):
        provider = server.yard.model.url.removeprefix("http://").removesuffix("/v1")
        return page.get_by_text(f"{provider} (Plan) has reached {percent}% of its 5-hour window.", exact=True)

    def spend(reply):
        start(server, reply, model="metered", base_url=server.yard.model.url)

    page.goto("/runs")
    expect(page.get_by_role("region", name="Runs")).to_be_visible()
    settled(page)
    spend(say("One.").using(1_200, 30).with_window(0.83).with_window(0.2, "7d"))
    expect(warning(80)).to_be_visible()

    page.goto(f"/agents/{server.assistant}")
    button(page, "Config").click()
    usage = page.get_by_role("region", name="Usage")
    expect(usage).to_contain_text("estimates at list prices")
    expect(usage.get_by_role("row", name="metered 1.2K 30 Unknown")).to_be_visible()
    expect(usage.get_by_role("meter", name="Plan, 7-day window")).to_have_attribute("value", "20")
    axe(page)

    spend(say("Two.").using(300, 5).with_window(0.91))
    expect(warning(90)).to_be_visible()
    expect(warning(80)).to_have_count(0)

    page.expected_errors.append("status of 503")
    page.route("**/api/v1/**/usage", lambda route: route.fulfill(status=503))
    spend(say("Three.").using(500, 5).with_window(0.96))
    expect(warning(95)).to_be_visible()
    expect(usage.get_by_role("meter", name="Plan, 5-hour window")).to_have_attribute("value", "96")
    expect(usage.get_by_role("row", name="metered 2K 40 Unknown")).to_be_visible()

    button(page, "Refresh").click()
    expect(usage).to_contain_text("It is the last reading")
    expect(usage.get_by_role("row", name="metered 2K 40 Unknown")).to_be_visible()
    page.unroute_all()
    button(usage, "Retry").click()
    expect(usage).not_to_contain_text("last reading")
