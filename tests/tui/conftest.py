"""The terminal UI under Textual's pilot, as a person sees it and types at it."""

import asyncio
import time
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property, partial

import pytest
from rich.spinner import Spinner
from textual import events
from textual.keys import _character_to_key

from tests.support.works import works  # noqa: F401
from tests.support.yard import PATIENCE_S
from workyard.cli.target import Target
from workyard.client.api import connect
from workyard.client.link import Link
from workyard.conversations.options import Options
from workyard.conversations.presenting import ConversationSetup
from workyard.tui.app import Ui
from workyard.tui.session import Session


class Person:
    def __init__(self, pilot):
        self.pilot, self.ui, self.session = pilot, pilot.app, pilot.app.session
        self.press = pilot.press
        self.ui.post_display_hook = lambda: vars(self).pop("rows", None)

    @cached_property
    def rows(self):
        """Read again only once something has been drawn, since reading costs as much as drawing."""
        return [strip.text.rstrip() for strip in self.ui.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.rows)

    async def until(self, ready):
        deadline = time.monotonic() + PATIENCE_S
        while not ready():
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts, but_not=()):
        def shown(screen):
            return all(text in screen for text in texts) and not any(text in screen for text in but_not)

        await self.until(lambda: shown(self.screen))

    def burst(self, text, *keys):
        """All at once, as keys come over a slow connection."""
        for key, character in [*((_character_to_key(c), c) for c in text), *((key, None) for key in keys)]:
            self.ui.post_message(events.Key(key, character))

    async def says(self, text, *then_sees):
        self.burst(text, "enter")
        await self.sees(*then_sees)


@pytest.fixture
def tui(yard, monkeypatch):
    monkeypatch.setattr("workyard.tui.request.PAUSE_SECONDS", 0.01)
    monkeypatch.setattr("workyard.tui.view.FRAME_SECONDS", 0.03)
    monkeypatch.setattr("workyard.tui.view.Spinner", partial(Spinner, speed=0))  # each frame costs a reading
    monkeypatch.setattr("workyard.client.link.RETRY_SECONDS", 0.05)

    @asynccontextmanager
    async def start(*script, opening=None, server=None, size=(80, 24), **options):
        yard.model.then(*script)
        async with connect(server, yard.environ) as api, AsyncExitStack() as closing:
            at = Target(api, None, server)
            setup = ConversationSetup(folder=None if server else str(yard.root), options=Options(**options))
            session = Session(
                Link(api, yard.environ, closing), await at.project(), await at.agent(None), setup
            )
            await (session.open(opening) if opening else session.clear())
            async with Ui(session, home=str(yard.folder)).run_test(size=size) as pilot:
                yield Person(pilot)

    return start
