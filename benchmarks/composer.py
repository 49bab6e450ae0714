"""The composer: how long a keystroke takes while a reply streams into a long conversation.

A keystroke is timed from the browser's own stamp on the key until the frame with its letter is drawn. That
includes waiting for the display's next tick, up to a frame on any page, so it is also given without that
wait. Any wait behind the timeline's work counts in both. The first ones, during which the editor arrives,
are given apart.
"""

import time
from collections.abc import Iterator
from statistics import quantiles

from playwright.sync_api import expect

from benchmarks.browser import EVENTS
from benchmarks.figures import Figure
from benchmarks.stage import chromium, new_yard, signed_in
from tests.browser.chatting import card, composer, editor_is_up, visit
from tests.support.long_log import long_conversation
from tests.support.scripted.replies import Reply, Say
from tests.support.server import Server

WORDS_A_SECOND, KEY_GAP_MS, FRAME_MS = 50, 60, 16.7
TEXT = "Please look at the failing test, and tell me what you find there. " * 4
WORDS = ("Some **streamed** words with `code` in them. " * 6 + "\n\n").split(" ") * 60

WATCH = """{
  window.keystrokes = [];
  let pressed, handled;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  for (const type of ["beforeinput", "input"]) addEventListener(type, () => (handled = performance.now()));
  addEventListener("beforeinput", () => {
    const since = pressed;
    requestAnimationFrame((tick) => {
      const waited = Math.min(Math.max(tick - handled, 0), 1000 / 60);
      const record = () => keystrokes.push([performance.now() - since, waited]);
      scheduler.postTask(record, { priority: "user-blocking" });
    });
  }, true);
}"""


class Paced(tuple[str, ...]):
    def __iter__(self) -> Iterator[str]:
        for word in super().__iter__():
            time.sleep(1 / WORDS_A_SECOND)
            yield f"{word} "


def measure(scale: int) -> Iterator[Figure]:
    with (
        new_yard() as yard,
        Server(yard) as server,
        chromium() as browser,
        signed_in(browser, server) as context,
    ):
        conversation, _ = long_conversation(server, EVENTS * scale, summarized=True)
        yield Figure("Events", server.owner.ok("GET", f"/conversations/{conversation}")["seq"])
        context.add_init_script(WATCH)
        visit(page := context.new_page(), server, conversation)
        yard.model.then(Reply((Say(Paced(WORDS)),)))
        server.owner.ok("POST", f"/conversations/{conversation}/messages", {"text": "Go on"})
        expect(reply := card(page, "Reply").last).to_contain_text("streamed")

        page.keyboard.type("Hello there. ", delay=KEY_GAP_MS)
        editor_is_up(page)
        first, before = page.evaluate("keystrokes.splice(0)"), len(reply.inner_text())
        page.keyboard.type(TEXT, delay=KEY_GAP_MS)
        keys, streamed = page.evaluate("keystrokes"), len(reply.inner_text()) - before
        expect(composer(page)).to_have_text(f"Hello there. {TEXT}")
        server.owner.ok("POST", f"/conversations/{conversation}/stop")
        server.owner.at_rest(conversation)
    yield Figure("Characters streamed meanwhile", streamed)
    for name, times, target in [
        ("A keystroke until drawn", [taken for taken, _ in keys], None),
        ("That without the wait for a tick", [taken - waited for taken, waited in keys], FRAME_MS),
    ]:
        yield Figure.of(name, times, "ms", target)
        yield Figure(f"{name}, 95th percentile", quantiles(times, n=20)[-1], "ms", target)
    yield Figure("The slowest while the editor arrives", max(taken for taken, _ in first), "ms")
