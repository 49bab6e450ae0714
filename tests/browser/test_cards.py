import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chatting import button, card, composer, start, timeline, visit
from tests.browser.settling import settled
from tests.browser.test_agents import png
from tests.browser.test_hostile_artifact import listener  # noqa: F401
from tests.support.gadget import write_gadget
from tests.support.programs import PROGRAMS
from tests.support.scripted import call, calls, say
from tests.support.yard import eventually

ROOT = Path(__file__).parents[2]
OFFICIAL = PROGRAMS / "mcp-server-basic-vanillajs"
ESSAY = "Some of it is short. " + "In order to be long, this goes on" + " and on" * 12 + "."
BUDGET, HEARTBEAT_MS, GOODBYE_MS = 6, 20_000, 5_000
GOODBYES = "SELECT 1 FROM events WHERE type = 'call_requested' AND json LIKE '%goodbye%'"
TOP, END = 0, 10**6
CALL = "(_, name) => ask('tools/call', { name })"
# Straight to Workyard's window and to every other frame's, as if from the wrappers.
FORGE = """() => {
  const message = { id: 99, method: "tools/call", params: { name: "count" } };
  const others = Array.from({ length: top.length }, (_, index) => top[index]);
  for (const to of [parent, top, ...others]) tell(message, to);
}"""


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def inside(place):
    return place.frame_locator("iframe").frame_locator("iframe")


def enter(place):
    """A page is inert until the pointer comes to it."""
    place.get_by_role("region").hover()
    expect(place.locator("iframe")).not_to_have_attribute("inert", "")
    return inside(place)


def scroll(page, to):
    """Rows are measured as they come into view, so it takes several tries."""
    arrived = "(box, to) => [box.scrollTop, (box.scrollTop = to, box.scrollTop)]"
    eventually(lambda: settled(page) or len(set(timeline(page).evaluate(arrived, to))) == 1)


def install(server, folder):
    server.owner.ok("POST", f"/projects/{server.owner.project}/packages/install", {"folder": str(folder)})


def test_the_official_app_is_used_and_keeps_its_state_out_of_sight(server, page, axe):
    clock = {"name": "clock", "spec": {"command": str(OFFICIAL), "args": ["--stdio"]}}
    server.owner.ok("POST", f"/projects/{server.owner.project}/mcp-servers", clock)
    install(server, ROOT / "examples/plain-writing")
    filler = [say(f"Step {n}." + "\n\nMore." * 12) + call("fs_glob", pattern=f"{n}*") for n in range(8)]
    script = [call("get-time"), *filler, call("measure_prose", text=ESSAY), call("ask", question="Enough?")]
    conversation = start(server, *script, say("Done."))
    page.clock.install()
    visit(page, server, conversation)
    streams = []
    page.on("request", lambda request: "/stream" in request.url and streams.append(request))
    button(timeline(page), "Allow once").click()
    expect(card(page, "Question")).to_be_visible()
    expect(inside(region(page, "Card from Plain writing")).locator("body")).to_contain_text(
        "37 words in 2 sentences, 1 over 25 words."
    )

    place = region(page, "App from clock")
    scroll(page, TOP)
    expect(place).to_contain_text("It opens when this turn ends")
    assert server.yard.sql("SELECT * FROM app_leases") == []
    [question] = server.owner.ok("GET", "/decisions")
    server.owner.ok("POST", f"/decisions/{question['id']}/answer", {"answer": "answered", "text": "Yes"})
    time = inside(place).locator("#server-time")
    expect(time).to_have_text(re.compile(r"^\d{4}-"))
    first, [lease] = time.inner_text(), server.yard.sql("SELECT id FROM app_leases")

    enter(place).get_by_role("button", name="Get Server Time").click()
    expect(place).to_contain_text("asks for this, not the agent")
    expect(button(place, "Allow once")).to_be_in_viewport()
    axe(page)
    page.get_by_role("link", name="Decisions").click()
    button(page.get_by_role("dialog"), "Show me").click()
    button(place, "Allow once").click()
    expect(time).not_to_have_text(first)
    expect(time).to_have_text(re.compile(r"^\d{4}-"))
    second = time.inner_text()
    enter(place).locator("#message-text").fill("Kept while away")

    scroll(page, END)
    expect(timeline(page).get_by_text("Done.", exact=True)).to_be_in_viewport()
    expect(timeline(page).get_by_text("Step 0.")).to_have_count(0)
    scroll(page, TOP)
    expect(place).to_be_in_viewport()
    expect(time).to_have_text(second)
    enter(place).get_by_role("button", name="Send Message").click()
    button(place, "Add to my draft").click()
    expect(composer(page)).to_have_text("Kept while away")
    assert server.yard.sql("SELECT id FROM app_leases") == [lease]
    assert len(streams) <= 1

    expiry = server.yard.sql("SELECT expires_at FROM app_leases")
    page.clock.fast_forward(HEARTBEAT_MS)
    eventually(lambda: server.yard.sql("SELECT expires_at FROM app_leases") > expiry)
    page.get_by_role("link", name="Settings").click()
    eventually(lambda: server.yard.sql("SELECT * FROM app_leases") == [])


def test_a_hostile_package_gets_nothing(server, yard, page, site, listener):  # noqa: F811
    workspace = server.owner.ok("POST", f"/agents/{server.assistant}/workspaces", {"folder": str(yard.root)})
    (yard.root / "dot.png").write_bytes(png(7, 7))
    download = f"/api/v1/workspaces/{workspace['id']}/files/content?path=dot.png"
    html, attempts, spy = (
        Path(__file__)
        .with_name(name)
        .read_text()
        .replace("LISTENER", listener.host)
        .replace("DOWNLOAD", download)
        for name in ("hostile.html", "hostile.js", "spy.js")
    )
    html += f"<script>{spy}</script>"
    files = {
        "site/other.html": html,
        "site/hostile.js": attempts,
        "site/dot.png": png(7, 7),
        "private.js": "",
    }
    files["app.html"] = files["site/dial.html"] = f'{html}<script type="module">{attempts}</script>'
    files["site/card.html"] = f'<img alt="own" src="dot.png"><script>{spy}</script>'
    allowed = f"localhost:{site.server_port}"
    declared = [server.url, f"http://localhost:{server.port}", f"http://{listener.host}", f"http://{allowed}"]
    csp = dict.fromkeys(("connectDomains", "resourceDomains"), declared)
    install(server, write_gadget(yard.folder / "gadget", files, csp=csp))
    script = calls(call("fs_write", path="a.txt", content="canary"), call("show"), call("chart", n="own"))
    hosts = [allowed, f"127.0.0.1:{server.port}", f"localhost:{server.port}"]
    conversation = start(server, script, say("Done."), hosts=hosts)
    server.owner.at_rest(conversation)
    page.expected_errors.append(".")
    page.set_viewport_size({"width": 1440, "height": 1600})
    page.clock.install()
    page.goto(f"/agents/{server.assistant}/c/{conversation}?view=gadget/dial")
    app, widget = region(page, "App from gadget:box").first, region(page, "Dial")
    foreign, own = (region(page, "Card from Gadget").nth(index) for index in (0, 1))

    def run(place, script, argument=None):
        """Not in the blank page that a frame holds until its own arrives."""
        return inside(place).locator("body:has(script)").evaluate(script, argument)

    for place in (foreign, app, widget):
        enter(place).get_by_role("button", name="Try everything").click()
        expect(inside(place).locator("output")).to_have_text("Got: nothing")
    expect(inside(own).get_by_alt_text("own")).to_have_js_property("naturalWidth", 7)
    for place in (foreign, own, widget):
        run(place, FORGE)
    reach = "(_, url) => fetch(url, { mode: 'no-cors' }).then(() => true, () => false)"
    assert [run(app, reach, url) for url in declared] == [False, False, False, True]

    # Nothing that was forged has run, and each page has been told only its own.
    assert run(app, CALL, "count")["result"]["structuredContent"]["called"][2:] == ["count"]
    assert "that an app may call" in run(app, CALL, "private")["error"]["message"]
    assert "that an app may call" in run(app, CALL, "fs_read")["error"]["message"]
    film = run(app, "(_, uri) => ask('resources/read', { uri })", "gadget://films/1")["result"]
    assert film == {"contents": [{"uri": "gadget://films/1", "mimeType": "video/mp4", "blob": "/wA="}]}
    heard = {place: run(place, "() => heard") for place in (foreign, own, widget, app)}
    assert heard[foreign][-1]["call"] == {"tool": "fs_write", "status": "withheld"}
    assert heard[own][-1]["call"]["structured"]["given"] == {"n": "own"}
    [[lease]] = server.yard.sql("SELECT id FROM app_leases")
    assert not re.search(f"canary|{lease}", json.dumps([*heard.values()]))
    expect(card(page, "Write a.txt")).to_contain_text("canary")
    for link in ("javascript:alert(1)", f"{server.url}/settings"):
        assert run(app, "(_, url) => ask('ui/open-link', { url })", link)["result"] == {"isError": True}
    strip = region(page, "Changes & Actions")
    expect(strip.get_by_role("button")).to_have_text(["Changes 2", "Actions 1"])

    run(app, "() => tell({ id: 'x', method: 'tools/call', params: { name: 'save' } })")
    expect(button(app, "Allow once")).to_be_visible()
    run(app, "() => tell({ method: 'notifications/cancelled', params: { requestId: 'x' } })")
    expect(button(app, "Allow once")).to_have_count(0)

    server.yard.sql("UPDATE app_leases SET expires_at = '2000-01-01 00:00:00'")
    assert "lease has ended" in run(app, CALL, "count")["error"]["message"]
    button(app, "Reconnect").click()
    expect(button(app, "Reconnect")).to_have_count(0)
    assert run(app, CALL, "count")["result"]["structuredContent"]["called"][2:] == ["count", "count"]

    for place in (foreign, widget):
        run(place, "() => void setTimeout(() => document.links[0].click())")
        expect(inside(place).locator("output")).to_have_count(0)

    # The app is the oldest, but outlasts the budget while it waits for an approval. A second one does not.
    run(app, "() => void ask('tools/call', { name: 'save' })")
    expect(button(app, "Allow once")).to_be_visible()
    page.set_viewport_size({"width": 1440, "height": 700})
    for n in range(BUDGET):
        yard.model.then(call("chart" if n else "show", n=n), say(f"Chart {n}."))
        server.owner.ok("POST", f"/conversations/{conversation}/messages", {"text": "Another"})
        scroll(page, END)
        expect(timeline(page).get_by_text(f"Chart {n}.")).to_be_in_viewport()
        newest = region(page, "Card from Gadget" if n else "App from gadget:box").nth(-1 if n else 1)
        eventually(lambda newest=newest: run(newest, "() => window.heard?.length > 0"))
    expect(timeline(page).locator("iframe")).to_have_count(BUDGET)
    assert len(run(app, "() => heard")) > len(heard[app])
    eventually(lambda: server.yard.sql("SELECT count(*) FROM app_leases") == [(1,)])
    assert len(server.yard.sql(GOODBYES)) == 1
    run(app, "() => void setTimeout(() => document.links[0].click())")
    expect(inside(app).locator("output")).to_have_count(0)

    # One that the person walks away from has its goodbye too. One that no longer answers goes all the same.
    yard.model.then(call("show", n="last"), say("The last."))
    server.owner.ok("POST", f"/conversations/{conversation}/messages", {"text": "Another"})
    scroll(page, END)
    expect(timeline(page).get_by_text("The last.")).to_be_in_viewport()
    last = region(page, "App from gadget:box").last
    eventually(lambda: run(last, "() => window.heard?.length > 1"))
    page.get_by_role("link", name="Settings").click()
    button(page.get_by_role("dialog"), "Leave anyway").click()
    eventually(lambda: len(server.yard.sql(GOODBYES)) == 2)
    page.clock.fast_forward(GOODBYE_MS)
    expect(page.locator("iframe")).to_have_count(0)
    eventually(lambda: server.yard.sql("SELECT * FROM app_leases") == [])
    assert not any(listener.heard)
