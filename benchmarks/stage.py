"""What several benchmarks set up, and how they read a process's CPU time."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, sync_playwright

from tests.browser.conftest import CHROMIUMS, DESKTOP
from tests.support.scripted import ScriptedModel
from tests.support.scripted.server import Script
from tests.support.server import Server
from tests.support.yard import Yard


@contextmanager
def new_yard(*script: Script) -> Iterator[Yard]:
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(*script) as model:
        yard = Yard(Path(folder), model)
        yard.env["WORKYARD_WEB_DIR"] = os.environ.get("WORKYARD_WEB_DIR")
        yield yard


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, CHROMIUMS))))


def signed_in(browser: Browser, server: Server) -> BrowserContext:
    context = browser.new_context(base_url=server.url, viewport=DESKTOP)
    cookies = server.owner.cookies.items()
    context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies])
    return context


def cpu_seconds(*pids: int) -> float:
    """With that of the children that they have waited for."""
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2] for pid in pids)
    return sum(int(ticks) for stat in stats for ticks in stat.split()[11:15]) / os.sysconf("SC_CLK_TCK")
