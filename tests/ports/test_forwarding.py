import asyncio
import shlex
import socket
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.agents.roster import list_agents
from workyard.conversations.listing import get_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.errors import Conflict, NotFound
from workyard.ports.keeping import keeping_forwards
from workyard.ports.opening import NewForward, forward_port, list_ports, stop_forward
from workyard.projects.accounts import sign_out
from workyard.projects.audit import list_audit
from workyard.projects.credentials import issue
from workyard.projects.members import remove_member

SERVE = f"python3 -c {shlex.quote(Path(__file__).with_name('devserver.py').read_text())}"


class Preview:
    """A member's conversation with a dev server in it, and their browser."""

    def __init__(self, works, owner, chat, browser):
        self.works, self.owner, self.chat, self.browser = works, owner, chat, browser

    async def listed(self):
        return await self.works(list_ports, self.chat, by=self.owner)

    async def link(self, origin=None, port=None, by=None):
        body = NewForward(port=port or self.port, origin=origin)
        return (await self.works(forward_port, self.chat, body, by=by or self.owner)).link

    async def enter(self):
        link = await self.link()
        assert (await self.browser.get(link)).headers["location"] == "/"
        self.browser.base_url = self.origin = f"http://{urlsplit(link).netloc}"
        self.cookie = f"workyard_port_{urlsplit(link).port}"
        self.cookie += f"={self.browser.cookies[self.cookie]}"

    @asynccontextmanager
    async def raw(self, *heads):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.browser.base_url.port)
        with closing(writer):
            writer.write(
                "".join(f"{head}\r\nHost: x\r\nCookie: {self.cookie}\r\n\r\n" for head in heads).encode()
            )
            yield reader, writer

    @asynccontextmanager
    async def ending(self):
        """What the block does must cut off an open answer."""
        await self.enter()
        async with self.raw("GET /endless HTTP/1.1") as (reader, _):
            await reader.readuntil(b"first\n\r\n")
            yield
            assert await reader.read() == b""


@pytest.fixture
async def preview(works):
    owner = await works.person("member")
    [agent] = await works(list_agents, works.project)
    works.model.then(call("shell", command=SERVE, background=True), say("It is up."))
    options = {"guard": "auto", "model": "scripted", "base_url": works.model.url}
    chat = await works(start_conversation, agent.id, NewConversation(text="Serve", options=options), by=owner)

    async def is_up():
        return not (await works(get_conversation, chat.id)).advancing and await preview.listed()

    with socket.create_server(("127.0.0.1", 0)) as own:
        async with (
            keeping_forwards(works.runtime, own),
            httpx2.AsyncClient(trust_env=False, timeout=60) as browser,
        ):
            preview = Preview(works, owner, chat.id, browser)
            preview.server_port = own.getsockname()[1]
            [listening] = await soon(is_up)
            preview.port = listening.port
            yield preview


async def test_a_dev_server_works_through_a_forward_and_is_kept_from_workyards_cookies(preview):
    await preview.enter()
    browser, inside = preview.browser, f"localhost:{preview.port}"
    seen = (await browser.post("/a%20b?c=d", content=b"x" * 3_000_000)).json()
    assert (seen["path"], seen["size"]) == ("/a%20b?c=d", 3_000_000)
    assert (f"http://{seen['Host']}", seen.get("Cookie")) == (preview.origin, None)

    sent = {"Host": "yard.example:1", "Origin": "http://yard.example:1"}
    sent["Cookie"] = f"a=1; workyard_1234abcd=wy_secret; {preview.cookie}; b=2"
    cookies = ["mine=1", "workyard_1234abcd=x; Path=/api", " = workyard_1234abcd=x"]
    asked = {"Set-Cookie": cookies, "Clear-Site-Data": '"cookies"', "Location": f"http://{inside}/next"}
    answer = await browser.get("/", headers=sent, params=asked | {"Access-Control-Allow-Origin": "*"})
    seen = answer.json()
    assert (seen["Host"], seen["Origin"], seen["Cookie"]) == (inside, f"http://{inside}", "a=1; b=2")
    assert answer.headers.get_list("set-cookie") == ["mine=1"]
    assert answer.headers["location"] == "http://yard.example:1/next"
    assert not {"clear-site-data", "access-control-allow-origin"} & answer.headers.keys()

    async with preview.raw("GET /one HTTP/1.1", "GET /two HTTP/1.1") as (reader, _):
        assert (await reader.read()).count(b"200 OK") == 1
    async with preview.raw("GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket") as (reader, writer):
        assert (await reader.readuntil(b"hello\n")).startswith(b"HTTP/1.1 101")
        writer.write(b"again\n")
        assert await reader.readline() == b"AGAIN\n"
    assert "no valid answer in plain HTTP" in (await browser.get("/nonsense")).text


async def test_only_the_owner_gets_in_by_a_link_that_works_once(preview, works, monkeypatch):
    for other in (works.operator, await works.person("admin")):
        for attempt in (preview.link(by=other), works(list_ports, preview.chat, by=other)):
            with pytest.raises(NotFound, match="only for the person who started it"):
                await attempt
    with pytest.raises(NotFound, match="Nothing in this conversation's sandbox"):
        await preview.link(port=preview.port % 65_535 + 1)
    for origin in ("https://localhost:{}", "http://localhost", "http://yard.example:{}"):
        with pytest.raises(Conflict, match="Open Workyard directly"):
            await preview.link(origin.format(preview.server_port))
    assert (await preview.link(f"http://localhost:{preview.server_port}")).startswith("http://localhost:")

    await preview.enter()
    browser, link = preview.browser, await preview.link()
    for foreign in (
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ):
        assert (await browser.get("/", headers=foreign)).status_code == 403
    for url, status in [(link, 303), (link, 403), ("/", 403)]:
        browser.cookies.clear()
        assert (await browser.get(url)).status_code == status
    monkeypatch.setattr("workyard.ports.forwards.LINK_MINUTES", 0)
    assert (await browser.get(await preview.link())).status_code == 403
    monkeypatch.setattr("workyard.ports.forwards.MAX_CONNECTIONS", 0)
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(link).port)
    assert await reader.read() == b""
    writer.close()

    await works(stop_forward, preview.chat, preview.port, by=preview.owner)
    closed, forwarded, *_ = (await works(list_audit, works.project)).entries
    assert (closed.action, forwarded.action) == ("port.closed", "port.forwarded")
    monkeypatch.setattr("workyard.ports.keeping.MAX_FORWARDS", 0)
    with pytest.raises(Conflict, match="which is the limit"):
        await preview.link()


async def test_a_forward_ends_on_request_at_sign_out_and_with_the_membership(preview, works):
    owner = preview.owner
    async with preview.ending():
        await works(stop_forward, preview.chat, preview.port, by=owner)
    session = await works.runtime.database.write(lambda db: issue(db, owner.person, "session", timedelta(1)))
    async with preview.ending():
        await sign_out(works.runtime, session)
    async with preview.ending():
        await works(remove_member, works.project, owner.person)


async def test_looking_keeps_the_sandbox_and_a_forward_ends_with_it_or_when_idle(preview, works, monkeypatch):
    monkeypatch.setattr("workyard.store.waiting.RECHECK_SECONDS", 0.02)
    await preview.enter()
    station = works.runtime.station(preview.chat)
    station.used_at = long_ago = station.used_at - 86_400
    await preview.listed()
    assert station.used_at == long_ago
    async with preview.ending():
        station.used_at = long_ago

        async def is_kept():
            return station.used_at > long_ago

        await soon(is_kept)
        monkeypatch.setattr("workyard.ports.forwards.IDLE_MINUTES", 0)
    monkeypatch.setattr("workyard.ports.forwards.IDLE_MINUTES", 15)
    await preview.enter()
    await works.runtime.dismiss(preview.chat)

    async def is_gone():
        return await preview.listed() == []

    await soon(is_gone)
