"""The web app: how soon a long conversation is on screen, and how much JavaScript it takes to get there.

Each load is in a new browser context, so nothing is cached. It is timed from the start of navigation to the
first frame that shows the last turn's evidence. Scripts are those that the page fetched, each gzipped here.
"""

import gzip
from collections.abc import Iterator

from playwright.sync_api import Browser

from benchmarks.figures import Figure
from benchmarks.stage import chromium, new_yard, signed_in
from tests.support.long_log import long_conversation
from tests.support.scripted import say
from tests.support.server import Server

EVENTS, LOADS = 10_000, 7
BOX = '[aria-label="Message"]'

WATCH = """(function watch() {
  const box = document.querySelector(`%s`)?.getBoundingClientRect();
  if (box?.top >= 0 && box.bottom <= innerHeight) setTimeout(() => console.log(performance.now()));
  else requestAnimationFrame(watch);
})()"""
SCRIPTS = (
    "performance.getEntriesByType('resource').map(({ name }) => name).filter((name) => name.endsWith('.js'))"
)


def load(browser: Browser, server: Server, path: str, shown: str, then: str) -> tuple[float, float]:
    """Seconds until `shown` is on screen, and kilobytes of script fetched once `then` is there."""
    with signed_in(browser, server) as context:
        page = context.new_page()
        page.add_init_script(WATCH % shown)
        # Waiting for a selector would load Playwright's own large script into the page that is being timed.
        with page.expect_console_message(lambda message: message.type == "log") as shown_at:
            page.goto(path, wait_until="commit")
        page.wait_for_selector(then)
        scripts = [context.request.get(url).body() for url in set(page.evaluate(SCRIPTS))]
        gzipped = sum(len(gzip.compress(script, 6)) for script in scripts)
        return float(shown_at.value.text) / 1000, gzipped / 1000


def measure(scale: int) -> Iterator[Figure]:
    with new_yard() as yard, Server(yard) as server, chromium() as browser:
        conversation, turns = long_conversation(server, EVENTS * scale)
        yield Figure("Events", server.owner.ok("GET", f"/conversations/{conversation}")["seq"])
        chat, evidence = f"/agents/{server.assistant}", f'[aria-label="Evidence of turn {turns}"]'
        _, first_kb = load(browser, server, chat, BOX, BOX)
        yield Figure("The first load's JavaScript, gzipped", first_kb, "KB", 300)
        yard.model.then(say("Hello."))
        short = server.owner.ok("POST", f"{chat}/conversations", {"text": "Hello"})["id"]
        server.owner.at_rest(short)
        _, short_kb = load(browser, server, f"{chat}/c/{short}", BOX, '[aria-label="Evidence of turn 1"]')
        yield Figure("The same, if it opens a conversation", short_kb, "KB", 300)
        path = f"{chat}/c/{conversation}"
        loads = [load(browser, server, path, evidence, ".hljs-keyword") for _ in range(LOADS)]
    yield Figure.of("The conversation on screen", [seconds for seconds, _ in loads], "s", 1)
    yield Figure("With the highlighter, which the first code block fetches", max(kb for _, kb in loads), "KB")
