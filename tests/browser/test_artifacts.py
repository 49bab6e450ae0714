import json
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.chatting import button, card, composer, mark, send, start, visit
from tests.browser.settling import settled
from tests.browser.test_agents import png
from tests.support.scripted import call, calls, say
from tests.support.yard import eventually

STEALS_FOCUS = "<input><script>setInterval(() => { focus(); document.body.firstChild.focus() }, 5)</script>"
TALL = "<p style='margin: 3000px 0'>{}"
REPORT = """---
title: Q3
---
<!-- toc -->
<p align="center"><img src="../chart.png" width="60" alt="Logo"></p>

![Chart](../chart.png) <b>[Figures](../figures.csv) [Page](/page.html)
"""
CRASHED = "void (Storage.prototype.setItem = Storage.prototype.removeItem = () => {})"  # it tidies nothing
INKED = """(canvas) =>
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some((value) => value < 99)"""


def svg(words):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="360">'
        '<circle cx="120" cy="180" r="70" fill="teal"/>'
        f'<text x="230" y="195" font-size="48">{words}</text></svg>'
    )


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for words in pages:
        drawing = f"BT /F 32 Tf 72 740 Td ({words}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def write(path, content):
    return call("fs_write", path=path, content=content)


def replace(file, content):
    """In one step, since a file that is seen empty has no place to keep."""
    file.with_name("next").write_text(content)
    file.with_name("next").replace(file)


def show(path):
    return call("surface_open", path=path)


def widget(page):
    return page.get_by_role("region", name="Artifacts", exact=True)


def pane(page, name):
    return widget(page).get_by_role("region", name=name, exact=True)


def tabs(page):
    return page.get_by_role("navigation", name="Open artifacts").get_by_role("link")


def front(page):
    return tabs(page).and_(page.locator("[aria-current=page]"))


def reading(page, name):
    return widget(page).get_by_role("status", name=name, exact=True)


def rail(page, name):
    return page.get_by_role("navigation", name="Main").get_by_role("link", name=name)


@pytest.fixture
def proceed(model):
    """`proceed(*calls)` is the model's next step. Until then the turn stays under way."""
    given, steps = threading.Semaphore(0), []

    def answer(_):
        given.acquire()
        return steps.pop(0) if steps else say("Done.")

    def proceed(*replies):
        steps.append(calls(*replies))
        given.release()

    model.then(*[answer] * 20)
    yield proceed
    given.release(20)


def test_a_canvas_appears_mid_turn_and_grows_and_the_persons_own_navigation_wins(
    server, model, proceed, page, axe
):
    owner, agent = server.owner, f"/agents/{server.assistant}"
    page.expected_errors += ["status of 40[04] .*/(artifact|files|surface-hosts)"]
    page.goto(agent)
    with page.expect_response("**/surface-hosts/*"):
        send(page, "Draw a plan")
    settled(page)
    proceed(write("notes.md", "# Notes"), write("plan.canvas/a.svg", svg("One")), show("/plan.canvas"))
    board = pane(page, "Board")
    expect(board.get_by_role("img")).to_have_js_property("naturalWidth", 640)
    expect(composer(page)).to_be_focused()
    expect(button(page, "Stop")).to_be_visible()

    board.press("+")
    zoomed = reading(page, "Zoom").inner_text()
    manifest = {"editor": "board", "documents": [{"src": "a.svg"}, {"src": "lost.svg"}]}
    copy = call("shell", command="cp plan.canvas/a.svg plan.canvas/b.svg")
    proceed(
        write("plan.canvas/.canvas.json", json.dumps(manifest)), copy, show("none.md"), show("plan.canvas")
    )
    expect(board.get_by_role("figure")).to_have_text(["a.svg", "b.svg"])
    expect(widget(page).get_by_role("list", name="Warnings")).to_contain_text("lost.svg")
    expect(reading(page, "Zoom")).to_have_text(zoomed)
    expect(card(page, "Show plan.canvas")).to_have_count(1)
    button(page, "Fit").click()
    expect(board.get_by_role("img", name="b.svg")).to_be_in_viewport(ratio=0.99)
    expect(tabs(page)).to_have_text(["plan.canvas"])
    axe(page)

    card(page, "Write notes.md").get_by_role("link", name="Open notes.md").click()
    expect(front(page)).to_have_text("notes.md")
    proceed(write("plan.canvas/c.svg", svg("Three")), write("notes.md", "# Later"), show("plan.canvas"))
    expect(pane(page, "Contents")).to_have_text("Later")
    expect(mark(tabs(page), "New")).to_be_visible()
    expect(front(page)).to_have_text("notes.md")

    proceed(say("Drawn."))
    expect(card(page, "Reply")).to_have_text("Drawn.")
    expect(button(page, "Stop")).to_have_count(0)
    proceed(call("surface_list_open"), write("page.html", STEALS_FOCUS), show("page.html"))
    proceed(say("Shown."))
    settled(page)
    page.mouse.move(0, 0)
    send(page, "Now a page")
    expect(front(page)).to_have_text("page.html")
    expect(pane(page, "Page")).to_contain_text("This page was stopped")
    expect(composer(page)).to_be_focused()
    expect(card(page, "Reply").last).to_have_text("Shown.")
    listed = {"interactive": True, "active": "notes.md", "open": ["plan.canvas", "notes.md"]}
    assert listed in [json.loads(text) for text in model.requests[-1].results if text.startswith("{")]

    def saved():
        return owner.ok("GET", f"{agent}/layout")["value"]["desks"][0]

    button(page, "Close page.html").click()
    eventually(lambda: saved()["open"] == ["plan.canvas", "notes.md"])
    left_at = re.compile(re.search(r"/c/\w+", page.url)[0])
    settled(page)
    page.goto("/")
    expect(page).to_have_url(left_at)
    expect(card(page, "Show page.html")).to_be_visible()
    expect(pane(page, "Contents")).to_have_text("Later")
    settled(page)
    expect(tabs(page)).to_have_text(["plan.canvas", "notes.md"])

    workspace = owner.ok("GET", f"/workspaces/{saved()['workspace']}")
    page.goto("about:blank")
    server.yard.folder.joinpath(workspace["root"], "notes.md").unlink()
    page.goto("/")
    expect(widget(page).get_by_text(workspace["name"], exact=True)).to_be_visible()
    expect(tabs(page)).to_have_text(["plan.canvas"])
    tabs(page).click()
    expect(board.get_by_role("figure")).to_have_count(3)
    eventually(lambda: saved().get("active") == "plan.canvas")

    page.goto("about:blank")
    shutil.rmtree(workspace["root"])
    page.goto("/")
    expect(widget(page).get_by_text("See the work here")).to_be_visible()
    expect(page.get_by_role("heading", name="What should")).to_be_visible()


def test_each_kind_keeps_its_place_as_it_changes_and_no_opening_is_replayed(
    server, yard, proceed, page, open_page, axe
):
    files = {
        "docs/report.md": REPORT,
        "page.html": TALL.format("Running"),
        "deck.canvas/thumbnail.svg": svg("Cover"),
        "figures.csv": "\ufeffName;Sum\r\n" + "".join(f"row {n};{n},5\r\n" for n in range(2000)),
        "deck.canvas/.canvas.json": '{"editor": "slides", "documents": [{"src": "2.svg", "skip": true}]}',
        **{f"deck.canvas/{n}.svg": svg(f"Slide {n}") for n in range(1, 5)},
        "paper.pdf": pdf("First page", "Second page", "Third page"),
    }
    for path, content in files.items():
        (yard.root / path).parent.mkdir(exist_ok=True)
        (yard.root / path).write_text(content)
    (yard.root / "chart.png").write_bytes(png(120, 80))
    conversation = start(server)
    phone = open_page(server.owner, phone=True, dark=True)
    with phone.expect_response("**/surface-hosts/*"):
        visit(phone, server, conversation)
    page.expected_errors += ["net::ERR_FAILED .*/stream", "status of 404 .*/artifact"]
    page.route("**/stream?*", lambda route: route.abort())
    visit(page, server, conversation)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    settled(phone)
    proceed(show("paper.pdf"))
    expect(rail(phone, "Artifacts")).to_have_accessible_name("Artifacts 1 waiting")
    page.unroute_all()

    expect(composer(phone)).to_be_visible()
    rail(phone, "Artifacts").tap()
    first = pane(phone, "Pages").get_by_role("figure", name="Page 1")
    expect(first).to_have_text("First page")
    eventually(lambda: first.locator("canvas").evaluate(INKED))
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    axe(phone)
    third = pane(phone, "Pages").get_by_role("figure", name="Page 3")
    third.scroll_into_view_if_needed()
    expect(third).to_have_text("Third page")
    replace(yard.root / "paper.pdf", pdf("First page", "Second page", "A new ending"))
    expect(third).to_have_text("A new ending")
    expect(third).to_be_in_viewport()
    settled(phone)
    phone.close()

    expect(card(page, "Show paper.pdf")).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    settled(page)
    proceed(show("docs/report.md"))
    expect(tabs(page)).to_have_text(["report.md"])
    contents = pane(page, "Contents")
    expect(contents.get_by_role("img", name="Chart")).to_have_js_property("naturalWidth", 120)
    expect(contents.get_by_role("img", name="Logo")).to_have_js_property("naturalWidth", 120)
    expect(contents).to_contain_text(re.compile(r"title: Q3\s*<b>Figures"))
    contents.get_by_role("link", name="Figures").click()
    expect(contents.get_by_role("columnheader")).to_have_text(["Name", "Sum"])
    contents.evaluate("(pane) => pane.scrollTo(0, 28 * 1000)")
    expect(contents.get_by_role("cell", name="row 1005", exact=True)).to_be_in_viewport()
    expect(contents.get_by_role("cell", name="row 1", exact=True)).to_have_count(0)
    (yard.root / "figures.csv").unlink()
    expect(widget(page).get_by_text("figures.csv is not here")).to_be_visible()
    replace(yard.root / "figures.csv", files["figures.csv"].replace("row", "line"))
    expect(contents.get_by_role("cell", name="line 1005", exact=True)).to_be_in_viewport()
    axe(page)

    rail(page, "Files").click()
    page.get_by_role("list", name="Folder").get_by_role("link", name="deck.canvas").click()
    expect(widget(page).get_by_alt_text("Cover")).to_have_js_property("naturalWidth", 640)
    pane(page, "Slides").press("ArrowRight")
    expect(reading(page, "Slide")).to_have_text("2 of 3")
    (yard.root / "deck.canvas/0.svg").write_text(svg("Slide 0"))
    expect(reading(page, "Slide")).to_have_text("3 of 4")
    expect(pane(page, "Slides").get_by_role("img")).to_have_accessible_name("3.svg")
    tabs(page).filter(has_text="figures.csv").click()
    expect(contents.get_by_role("cell", name="line 1005", exact=True)).to_be_in_viewport()

    tabs(page).filter(has_text="report.md").click()
    contents.get_by_role("link", name="Page").click()
    running = pane(page, "Page").frame_locator("iframe").frame_locator("iframe").get_by_text("Running")
    running.scroll_into_view_if_needed()
    running.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    replace(yard.root / "page.html", TALL.format("Running again"))
    expect(running).to_have_text("Running again")
    expect(running).to_be_in_viewport()
    axe(page)
    settled(page)
    page.evaluate(CRASHED)
    page.goto(f"/agents/{server.assistant}/c/{conversation}?artifact=/page.html")
    expect(pane(page, "Page")).to_contain_text("This page was not started")
    button(page, "Run it").click()
    expect(running).to_be_visible()
