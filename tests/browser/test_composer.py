"""Real key presses, pastes and commands. These share one server, each in a conversation of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import sharing
from tests.browser.chatting import button, card, composer, editor_is_up, send, start, timeline, visit
from tests.browser.conftest import DESKTOP
from tests.browser.settling import settled
from tests.browser.test_agents import png
from tests.support.scripted import call, hang, say
from tests.support.yard import eventually, of_type

COPY = """(kinds) => navigator.clipboard.write([new ClipboardItem(Object.fromEntries(
  Object.entries(kinds).map(([type, content]) =>
    [type, new Blob([Array.isArray(content) ? new Uint8Array(content) : content], { type })])))])"""
LOG = "\n".join(f"line {number}" for number in range(8))

model, yard, server = sharing.model, sharing.yard, sharing.server


@pytest.fixture(scope="module", autouse=True)
def things_to_complete(server, yard):
    (yard.root / "src").mkdir()
    for name in ("src/app.py", "src/apple.py", "my notes.md"):
        (yard.root / name).touch()
    skill = {"name": "review", "description": "Read it twice.", "instructions": "Look."}
    server.owner.ok("POST", f"/agents/{server.assistant}/skills", skill)


@pytest.fixture
def chat(server, page):
    """A conversation at rest, which `page` shows with the focus in its composer."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    conversation = server.owner.at_rest(start(server, say("Hello")))["id"]
    visit(page, server, conversation)
    expect(composer(page)).to_be_focused()
    settled(page)
    return conversation


def let_through(page, held):
    """Playwright hands over a held request only while it is being asked something."""
    eventually(lambda: page.title() and held)[0].continue_()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def paste(page, text=None, **others):
    kinds = {kind.replace("_", "/"): content for kind, content in others.items()}
    page.evaluate(COPY, kinds | ({"text/plain": text} if text else {}))
    press(page, "Control+v")


def sent(page, server, conversation):
    """Presses Enter, and returns the message once its turn has ended."""
    server.yard.model.then(say("Ok"))
    press(page, "Enter")
    expect(composer(page)).to_be_empty()
    server.owner.at_rest(conversation)
    return of_type(server.owner.events(conversation), "message_sent")[-1]


def test_completion_follows_the_caret(server, page, chat, axe):
    box, options, ghost = composer(page), page.get_by_role("option"), page.locator("[data-ghost]")
    page.keyboard.type("Read then stop")
    editor_is_up(page)
    expect(box).to_have_attribute("spellcheck", "false")
    press(page, *["ArrowLeft"] * 9)
    page.keyboard.type("@src/ap")
    expect(options).to_have_text(["@src/app.py", "@src/apple.py"])
    expect(ghost).to_have_attribute("data-ghost", "p.py ")
    axe(page)
    press(page, "ArrowDown")
    expect(ghost).to_have_attribute("data-ghost", "ple.py ")
    press(page, "Home")
    expect(options).to_have_count(0)
    expect(ghost).to_have_count(0)
    press(page, *["ArrowRight"] * 12)
    expect(options).to_have_count(2)
    press(page, "ArrowUp", "Enter")
    expect(box).to_have_text("Read @src/apple.py then stop")

    page.keyboard.type("/rev")
    expect(options).to_have_text(["/review Read it twice."])
    press(page, "Escape")
    page.keyboard.type("i")
    settled(page)
    expect(options).to_have_count(0)
    press(page, *["Backspace"] * 5)
    page.keyboard.type("/rev")
    expect(options).to_have_count(1)
    press(page, "Tab", "End")
    for word in (" and/r", " https://x.test/@src", " me@src"):
        page.keyboard.type(word)
        settled(page)
        expect(options).to_have_count(0)
    page.keyboard.type(" @notes")
    options.filter(has_text="my notes").click()
    message = sent(page, server, chat)
    assert message["text"].strip() == (
        'Read @src/apple.py /review then stop and/r https://x.test/@src me@src @"my notes.md"'
    )
    assert [skill["name"] for skill in message["skills"]] == ["review"]

    page.keyboard.type("Go on")
    press(page, "ArrowLeft", "ArrowLeft")
    page.keyboard.type("/gua")
    expect(options).to_have_count(1)
    press(page, "Enter")
    page.keyboard.type("au")
    expect(options).to_have_text(["auto"])
    press(page, "Enter")
    expect(button(page, "Guard: Auto")).to_be_visible()
    expect(box).to_have_text("Go on")
    page.keyboard.type("/goa")
    expect(options).to_have_count(1)
    press(page, "Tab")
    page.keyboard.type("Ship it")
    expect(options).to_contain_text(["/goal Ship it"])
    press(page, "Enter")
    expect(timeline(page)).to_contain_text("set the goal: Ship it")
    expect(box).to_have_text("Go on")
    page.keyboard.type("as /goal says ")
    assert sent(page, server, chat)["text"] == "Go as /goal says on"


def test_nothing_is_lost_as_the_editor_arrives_and_an_input_methods_enter_is_its_own(server, page, chat):
    held, ime = [], page.context.new_cdp_session(page)
    page.route("**/assets/editing-*", lambda route: held.append(route))

    def compose(text):
        ime.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        )

    def enter(code):
        key = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": code}
        ime.send("Input.dispatchKeyEvent", key)

    size = composer(page).bounding_box()
    with page.expect_request("**/assets/editing-*"):
        page.keyboard.type("ad")
    press(page, "ArrowLeft")
    compose("にほん")
    settled(page)
    with page.expect_request_finished():
        let_through(page, held)
    settled(page)
    enter(13)
    ime.send("Input.insertText", {"text": "日本"})
    enter(229)  # Safari's order
    editor_is_up(page)
    assert composer(page).bounding_box() == size

    page.keyboard.type(" @src/")
    compose("ap")
    expect(page.get_by_role("option")).to_have_count(2)
    enter(13)
    ime.send("Input.insertText", {"text": "ap"})
    enter(229)
    page.keyboard.type("! ")
    compose("ご")
    enter(13)
    ime.send("Input.insertText", {"text": "語"})
    enter(229)
    press(page, "Shift+Enter")
    assert sent(page, server, chat)["text"] == "a日本 @src/ap! 語\nd"


def test_a_long_paste_is_a_chip_and_the_rest_of_a_draft_outlives_a_failure_and_a_reload(server, page, chat):
    box = composer(page)
    page.keyboard.type("<>")
    press(page, "ArrowLeft")
    paste(page, "bold", text_html="<b>bold</b>")
    paste(page, LOG)
    expect(box).to_have_text("<boldPasted text, ~14 tokens>")
    expect(box.locator("b, strong")).to_have_count(0)
    paste(page, "x" * 1000)
    expect(box).to_contain_text("~250 tokens")
    press(page, "Backspace")
    expect(box).not_to_contain_text("~250 tokens")
    paste(page, "x" * 500_001)
    expect(page.get_by_role("status").filter(has_text="over 500,000 characters")).to_be_visible()
    paste(page, LOG * 3)
    assert sent(page, server, chat)["text"] == f"<bold{LOG * 4}>"
    expect(card(page, "Message").last).to_contain_text(f"<bold{LOG * 4}>")

    paste(page, LOG)
    page.keyboard.type("Why?")
    press(page, "Shift+Enter", *"ok")
    page.expected_errors.append("net::ERR_FAILED")
    page.route("**/messages", lambda route: route.abort(), times=1)
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("was not sent")
    expect(box).to_have_text("Pasted text, ~14 tokensWhy?ok")
    page.reload()
    expect(box).to_have_text("Why?\nok", use_inner_text=True)
    expect(page.get_by_role("status").filter(has_text="dropped")).to_contain_text("Pasted text, ~14 tokens")
    editor_is_up(page)
    assert sent(page, server, chat)["text"] == "Why?\nok"
    assert len(of_type(server.owner.events(chat), "message_sent")) == 3


def test_files_are_chosen_dropped_and_pasted_at_the_caret_in_order(server, page, tmp_path, chat):
    box, picture = composer(page), png(40, 40)
    page.keyboard.type("See here")
    press(page, *["ArrowLeft"] * 4)
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    files = [("a.txt", "text/plain", b"A"), ("b.txt", "text/plain", b"B"), ("c.txt", "text/plain", b"C")]
    chooser.value.set_files([dict(zip(("name", "mimeType", "buffer"), one, strict=True)) for one in files])
    button(page, "Remove b.txt").click()
    paste(page, image_png=list(picture))
    expect(box).to_contain_text("image.png")

    (tmp_path / "d.txt").write_text("D")
    with (tmp_path / "huge.png").open("wb") as huge:
        huge.truncate(25_000_001)
    data = {
        "items": [],
        "files": [str(tmp_path / "huge.png"), str(tmp_path / "d.txt")],
        "dragOperationsMask": 1,
    }
    mouse, over = page.context.new_cdp_session(page), card(page, "Reply").bounding_box()
    for kind in ("dragEnter", "dragOver", "drop"):
        mouse.send(
            "Input.dispatchDragEvent", {"type": kind, "x": over["x"] + 9, "y": over["y"] + 9, "data": data}
        )
    expect(page.get_by_role("status").filter(has_text="huge.png")).to_contain_text("over 25 MB")
    expect(box).to_contain_text("d.txt")
    expect(box.locator("[aria-busy=true]")).to_have_count(0)
    page.reload()
    editor_is_up(page)
    expect(box).to_be_focused()

    message = sent(page, server, chat)
    assert message["text"] == "See [a.txt]  [c.txt] [image.png] [d.txt] here"
    bubble = card(page, "Message").last
    expect(bubble.get_by_role("link")).to_contain_text(["a.txt", "c.txt", "image.png", "d.txt"])
    expect(bubble.get_by_role("img", name="Attachment 1")).to_be_visible()
    assert page.request.get(bubble.get_by_role("link").last.get_attribute("href")).text() == "D"


def test_polish_keeps_chips_mentions_and_what_is_typed_meanwhile_and_is_undone(server, model, page, chat):
    box = composer(page)
    page.keyboard.type("lies @src/app.py ")
    paste(page, LOG)

    def polish(*reply):
        model.then(*reply)
        button(page, "Polish").click()
        page.get_by_label("Translate into").fill("English")
        page.get_by_role("button", name=re.compile("^Thorough")).click()
        expect(box).to_be_focused()

    page.expected_errors.append("status of 409")
    polish(say("Read it."))
    expect(page.get_by_role("status").filter(has_text="your draft is as it was")).to_be_visible()

    polish(say("⟦1⟧: read ") + hang() + say("@src/app.py."))
    page.keyboard.type(" Thanks")
    model.release()
    expect(box).to_have_text("Pasted text, ~14 tokens: read @src/app.py. Thanks")
    assert "English" in model.requests[-1].system
    assert "line 0" not in model.requests[-1].text
    page.keyboard.type("!")
    button(page, "Undo Polish").click()
    expect(box).to_be_focused()
    assert sent(page, server, chat)["text"] == f"lies @src/app.py {LOG} Thanks!"


def test_a_first_message_is_polished_by_the_picked_model_and_what_is_typed_meanwhile_follows_it(
    server, model, page
):
    page.goto(f"/agents/{server.assistant}")
    (picker := page.get_by_role("button", name="Model:")).click()
    page.get_by_role("combobox").fill("other")
    page.get_by_role("option", name="other").click()
    expect(picker).to_be_focused()
    composer(page).fill("helo")
    model.then(say("Hello"), say("Hi"))
    button(page, "Polish").click()
    page.get_by_role("button", name=re.compile("^Light")).click()
    expect(composer(page)).to_have_text("Hello")
    assert model.requests[-1].body["model"] == "other"

    held = []
    page.route("**/agents/*/conversations", lambda route: held.append(route), times=1)
    composer(page).press("Enter")
    page.keyboard.type("And th")
    let_through(page, held)
    expect(card(page, "Reply")).to_contain_text("Hi")
    expect(composer(page)).to_have_text("And th")
    page.keyboard.type("en")
    expect(composer(page)).to_have_text("And then")
    page.go_back()
    expect(composer(page)).to_be_empty()


def test_in_focus_mode_it_is_one_line_that_queues_steers_and_keeps_what_is_typed_during_a_send(server, page):
    conversation = start(server, call("shell", command="sleep 600"))
    visit(page, server, conversation)
    button(page, "Focus mode").click()
    expect(page.get_by_role("button", name="Guard")).to_be_hidden()
    line = composer(page).bounding_box()
    for name in ("Stop", "Attach files", "Polish", "Send after this turn"):
        assert 0 <= button(page, name).bounding_box()["y"] - line["y"] < line["height"] / 2

    held = []
    page.route("**/messages", lambda route: held.append(route), times=1)
    page.keyboard.type("Later")
    press(page, "Enter", "Enter")
    page.keyboard.type("Now")
    let_through(page, held)
    expect(composer(page)).to_have_text("Now")
    button(page, "Steer").click()
    expect(composer(page)).to_be_empty()
    messages = of_type(server.owner.events(conversation), "message_sent")[1:]
    assert [(one["text"], one["delivery"]) for one in messages] == [("Later", "queue"), ("Now", "steer")]
    button(page, "Stop").click()
    server.owner.at_rest(conversation)


def run(page, command, says=None):
    """Ctrl+Enter passes by the completions. The command leaves the draft once it has run."""
    send(page, command, steer=True)
    if says:
        expect(page.get_by_text(says, exact=True)).to_be_visible()
    expect(composer(page)).not_to_contain_text(command)


def test_a_person_steers_the_context_with_the_meter_and_commands_then_works_in_focus_mode(server, page, axe):
    model, meter = server.yard.model, page.get_by_role("button", name=re.compile("^Context: "))
    server.owner.ok("PATCH", f"/agents/{server.assistant}", {"guard": "safe"})
    page.goto(f"/agents/{server.assistant}")
    run(page, "/guard auto")
    expect(button(page, "Guard: Auto")).to_be_visible()
    model.then(call("fs_write", path="plan.md", content="Plan\n"), say("abc " * 2_000))
    send(page, "Make a plan")
    expect(card(page, "Evidence of turn 1")).to_be_visible()

    meter.click()
    panel = page.get_by_role("dialog", name="Context")
    panel.get_by_role("slider", name="Summarize at").press("ArrowLeft")
    panel.get_by_role("textbox", name="Summary focus").fill("the schema")
    button(panel, "Save").click()
    expect(timeline(page)).to_contain_text("summarize at 75% of the context and to focus on “the schema”")
    axe(page)
    meter.click()
    expect(meter).to_be_focused()

    run(page, "/goal Ship by Friday", "The goal is set.")
    expect(timeline(page)).to_contain_text("set the goal: Ship by Friday")
    run(page, "/compact", "There is no old tool output to prune.")
    send(page, "/undo", steer=True)
    button(page.get_by_role("dialog", name="Undo turn 1?"), "Undo").click()
    expect(timeline(page)).to_contain_text("undid the changes of turn 1")
    expect(page.get_by_role("dialog")).to_be_hidden()

    model.then(hang() + say("The plan is written."))
    send(page, "/summarize the plan", steer=True)
    expect(page.get_by_text("Summarizing the earlier history…")).to_be_visible()
    expect(button(page, "Stop")).to_be_visible()
    model.release()
    bar = page.get_by_role("region", name="Summary")
    fold = bar.get_by_role("button", name="What was kept")
    expect(composer(page)).to_be_empty()
    fold.click()
    expect(bar).to_contain_text(re.compile("The plan is written.*Ship by Friday.*Make a plan", re.DOTALL))
    axe(page)

    page.set_viewport_size({"width": 800, "height": 400})
    page.get_by_role("button", name=re.compile("^Todos")).click()
    composer(page).fill("\n".join("abcdef"))
    for control in (fold, button(page, "Send")):
        expect(control).to_be_in_viewport(ratio=0.9)
    page.set_viewport_size(DESKTOP)

    tabs = page.get_by_role("navigation", name="Open conversations")
    icon = page.get_by_role("button", name="show the tabs")
    run(page, "/focus")
    expect(tabs).to_be_hidden()
    expect(fold).to_have_attribute("aria-expanded", "false")
    icon.click()
    expect(tabs).to_be_visible()
    expect(fold).to_have_attribute("aria-expanded", "false")
    run(page, "/focus")
    page.reload()
    expect(icon).to_be_visible()
