"""Real Chromium against the real server. Set WORKYARD_WEB_DIR to test a build other than the package's."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.settling import WATCH
from tests.support.yard import PATIENCE_S

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
# Axe lets the page run between its rules, and would then judge a mixture of two screens.
WITHOUT_PAUSES = "(run, ms) => (ms ? window.setTimeout(run, ms) : queueMicrotask(run))"
SERIOUS_FINDINGS = """axe.run({
  resultTypes: ["violations"],
  runOnly: axe._audit.rules
    .filter(({ enabled, tags }) => enabled && !tags.some((tag) => axe._audit.tagExclude.includes(tag)))
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id }) => id),
}).then((found) => found.violations)"""
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
TIMEOUT_MS = PATIENCE_S * 1000 // 2

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def browser():
    """The headless shell has the same engine, and spends no time on a browser's own windows."""
    executable = next(filter(None, map(shutil.which, ("chromium-headless-shell", *CHROMIUMS))), None)
    if not executable:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])


@pytest.fixture
def yard(yard):
    yard.env["WORKYARD_WEB_DIR"] = os.environ.get("WORKYARD_WEB_DIR")
    return yard


@pytest.fixture(autouse=True)
def fresh_script(model):
    """The tests of some modules share a model, and a `hang()` that an earlier one released would not hang."""
    model.start_over()


@pytest.fixture
def open_page(browser, server):
    """Opens a blank page in a browser of its own, signed in as a `Visitor` if given one.

    Any console error fails the test. Chromium logs one for each refused request, so a test that provokes
    one first adds a pattern for it: `page.expected_errors.append("status of 409")`.
    """
    contexts, errors = [], []

    def open_page(visitor=None, *, phone=False, dark=False):
        context = browser.new_context(
            base_url=server.url,
            viewport=PHONE if phone else DESKTOP,
            has_touch=phone,
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
        )
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(WATCH)
        for cookie in visitor.cookies.jar if visitor else []:
            context.add_cookies([{key: getattr(cookie, key) for key in ("name", "value", "domain", "path")}])
        page = context.new_page()
        page.expected_errors = []

        def record(text):
            if not any(re.search(pattern, text) for pattern in page.expected_errors):
                errors.append(text)

        page.on(
            "console", lambda said: said.type == "error" and record(f"{said.text} {said.location['url']}")
        )
        page.on("pageerror", lambda error: record(error.stack or error.message))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page, server):
    """The owner's, before it has gone anywhere."""
    return open_page(server.owner)


@pytest.fixture
def axe():
    """`axe(page)` fails on any serious or critical finding in what is on screen, once it has loaded."""

    def check(page):
        expect(page.get_by_role("status", name="Loading", exact=True)).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"void ((setTimeout) => {{ {AXE.read_text()}\n}})({WITHOUT_PAUSES})")
        serious = [
            f"{violation['id']}: {node['html']}\n{node['failureSummary']}"
            for violation in page.evaluate(SERIOUS_FINDINGS)
            for node in violation["nodes"]
        ]
        assert not serious, "\n\n".join(serious)

    return check
