"""The proxy, between real clients and servers on loopback."""

import asyncio
import hashlib
import http.client
import json
import os
import shutil
import socket
import threading
import urllib.error
import urllib.request
from contextlib import asynccontextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.yard import PATIENCE_S
from workyard.computer import proxy
from workyard.computer.network import Refused, resolve
from workyard.computer.protocol import Admission

BIG = bytes(range(256)) * 20_000


class Site(BaseHTTPRequestHandler):
    """Answers with an account of the request."""

    protocol_version = "HTTP/1.1"

    def answer(self):
        self.server.requests.append(self.path)
        seen = {"path": self.path, "headers": dict(self.headers), "body": digest(self.body())}
        body = BIG if self.path == "/big" else json.dumps(seen).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    do_GET = do_POST = do_HEAD = answer  # noqa: N815

    def log_message(self, *_):
        pass


def digest(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def new_site():
    started = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
        server.requests, server.port = [], server.server_address[1]
        server.url = f"http://127.0.0.1:{server.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A client that is still sending when it is answered is not cut off for being slow."""
    monkeypatch.setattr(proxy, "LINGER_SECONDS", PATIENCE_S)


async def allow(host, port):
    return Admission(True, "Listed.", private=True)


async def refuse(host, port):
    return Admission(False, f"{host} is not on the list.")


@asynccontextmanager
async def proxied(admit, listener=None):
    with listener or socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(proxy.serve_proxy(listener, admit))
        try:
            yield listener.getsockname()
        finally:
            serving.cancel()
            with suppress(asyncio.CancelledError):
                await serving


@asynccontextmanager
async def raw_server(handle):
    async def serve(reader, writer):
        with suppress(ConnectionError):
            await handle(reader, writer)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1]


@asynccontextmanager
async def sent(address, request):
    reader, writer = await asyncio.open_connection(*address)
    writer.write(request.encode())
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def exchange(address, request):
    async with sent(address, request) as (reader, _):
        return await reader.read()


def connect(port):
    return f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


def get(url, headers=""):
    return f"GET {url} HTTP/1.1\r\nHost: elsewhere\r\n{headers}\r\n"


async def curl(address, *arguments, stdin=b""):
    program = shutil.which("curl") or pytest.skip("needs curl")
    process = await asyncio.create_subprocess_exec(
        *(program, "-qsS", "-x", f"http://127.0.0.1:{address[1]}", *arguments),
        **dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE),
        env={},
    )
    return await process.communicate(stdin)


@pytest.mark.parametrize("how", [[], ["--proxytunnel"], ["--http1.0"]])
async def test_curl_downloads_a_large_file(site, how):
    async with proxied(allow) as address:
        body, errors = await curl(address, *how, f"{site.url}/big")
    assert (digest(body), errors) == (digest(BIG), b"")


@pytest.mark.parametrize(
    "how", [[], ["--proxytunnel"], ["-H", "Transfer-Encoding: chunked"], ["-H", "Expect: 100-continue"]]
)
async def test_curl_uploads_a_large_file(site, how):
    async with proxied(allow) as address:
        body, _ = await curl(address, *how, "--data-binary", "@-", site.url, stdin=BIG)
    assert json.loads(body)["body"] == digest(BIG)


@pytest.mark.parametrize(("admit", "status"), [(allow, b"200"), (refuse, b"403")])
async def test_the_answer_to_head_has_no_body(site, admit, status):
    async with proxied(admit) as address:
        answer = await exchange(address, f"HEAD {site.url} HTTP/1.1\r\nHost: x\r\n\r\n")
    assert answer.split()[1] == status
    assert answer.endswith(b"\r\n\r\n")


async def test_the_site_gets_the_host_that_was_checked_and_nothing_meant_for_the_proxy(site):
    headers = "Proxy-Authorization: Basic eA==\r\nConnection: X-Hop\r\nX-Hop: 1\r\nX-Kept: 1\r\n"
    async with proxied(allow) as address:
        answer = await exchange(address, get(f"{site.url}?q=a%20b//c", headers))
    seen = json.loads(answer.partition(b"\r\n\r\n")[2])
    assert seen["path"] == "/?q=a%20b//c"
    assert seen["headers"] == {"Host": f"127.0.0.1:{site.port}", "X-Kept": "1", "Connection": "close"}


async def test_urllib_reads_why_it_was_refused(site, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    async with proxied(refuse) as (host, port):
        handler = urllib.request.ProxyHandler(dict.fromkeys(("http", "https"), f"http://{host}:{port}"))
        opener = urllib.request.build_opener(handler)
        with pytest.raises(urllib.error.HTTPError) as plain:
            await asyncio.to_thread(opener.open, site.url)
        with pytest.raises(urllib.error.URLError, match=r"403 Workyard: 127\.0\.0\.1 is not on the list"):
            await asyncio.to_thread(opener.open, site.url.replace("http", "https"))
    with plain.value as refusal:
        assert (refusal.code, refusal.read()) == (403, b"Workyard: 127.0.0.1 is not on the list.\n")
    assert site.requests == []


async def test_a_refusal_reaches_a_client_that_is_still_uploading(site):
    async with proxied(refuse) as address:
        body, _ = await curl(address, "-H", "Expect:", "--data-binary", "@-", site.url, stdin=BIG)
    assert b"not on the list" in body


async def test_a_reason_cannot_add_headers(site):
    async def admit(host, port):
        return Admission(False, "nein, später\r\nSet-Cookie: a=b\x00")

    async with proxied(admit) as address:
        head, _, body = (await exchange(address, connect(site.port))).partition(b"\r\n\r\n")
    assert b"\r\nSet-Cookie" not in head
    assert "später" in body.decode()


async def test_a_client_that_keeps_its_connection_is_checked_for_each_host(new_site):
    first, second = new_site(), new_site()

    async def admit(host, port):
        return Admission(port == first.port, "Only the first.", private=True)

    def status_of(client, url):
        client.request("GET", url)
        with client.getresponse() as response:
            response.read()
            return response.status

    async with proxied(admit) as address:
        client = http.client.HTTPConnection(*address)
        statuses = [await asyncio.to_thread(status_of, client, s.url) for s in (first, second, first)]
        pipelined = await exchange(address, get(f"{first.url}/1") + get(f"{second.url}/2"))
    assert statuses == [200, 403, 200]
    assert pipelined.count(b"HTTP/1.1 ") == 1
    assert (first.requests, second.requests) == (["/", "/", "/1"], [])


async def test_a_name_that_leads_to_this_machine_needs_to_be_listed(site):
    async def admit(host, port):
        return Admission(True, "Approved.")

    async with proxied(admit) as address:
        body, _ = await curl(address, f"http://localhost:{site.port}")
    assert f"--allow-host localhost:{site.port}".encode() in body
    assert site.requests == []


async def test_no_name_is_looked_up_before_it_is_allowed(monkeypatch):
    looked_up = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: looked_up.append(arguments) or [])
    with pytest.raises(Refused, match=r"^localhost is not on the list"):
        await resolve("LOCALHOST.", 80, refuse)
    with pytest.raises(Refused, match="not a host name"):
        await resolve("local host", 80, allow)
    assert looked_up == []


async def test_a_tunnel_keeps_early_bytes_and_survives_a_half_close():
    async def shout_at_the_end(reader, writer):
        writer.write((await reader.read()).upper())

    async with (
        raw_server(shout_at_the_end) as port,
        proxied(allow) as address,
        sent(address, connect(port) + "early") as (reader, writer),
    ):
        writer.write_eof()
        assert await reader.read() == b"HTTP/1.1 200 Connection established\r\n\r\nEARLY"


async def test_a_client_that_does_not_read_holds_the_server_back():
    written = asyncio.get_running_loop().create_future()

    async def flood(_, writer):
        total = 0
        with suppress(TimeoutError):
            while total < 200_000_000:
                writer.write(BIG)
                total += len(BIG)
                await asyncio.wait_for(writer.drain(), 0.2)
        writer.transport.abort()
        written.set_result(total)

    async with raw_server(flood) as port, proxied(allow) as address, sent(address, connect(port)):
        assert await written < 100_000_000


class Person:
    """Answers only when told to."""

    def __init__(self):
        self.asked, self.answers, self.left_alone = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def __call__(self, host, port):
        self.asked.set()
        try:
            await self.answers.wait()
        except asyncio.CancelledError:
            self.left_alone.set()
            raise
        return await allow(host, port)


async def test_a_client_that_goes_away_takes_its_question_with_it(site):
    person = Person()
    async with proxied(person) as address:
        async with sent(address, connect(site.port)):
            await person.asked.wait()
        assert await asyncio.wait_for(person.left_alone.wait(), 30)


async def test_an_upload_waits_whole_for_a_person(site):
    person = Person()
    head = f"POST {site.url} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(BIG)}\r\n\r\n"
    async with proxied(person) as address, sent(address, head) as (reader, writer):
        await person.asked.wait()
        writer.write(BIG)
        await asyncio.sleep(0.05)
        person.answers.set()
        assert digest(BIG).encode() in await reader.read()


async def test_cancelling_closes_tunnels_and_questions(site):
    person = Person()
    async with proxied(lambda host, port: (allow if port == site.port else person)(host, port)) as address:
        tunnel, waiting = [await asyncio.open_connection(*address) for _ in range(2)]
        tunnel[1].write(connect(site.port).encode())
        waiting[1].write(connect(address[1]).encode())
        await tunnel[0].readuntil(b"\r\n\r\n")
        await person.asked.wait()
    assert person.left_alone.is_set()
    for reader, writer in (tunnel, waiting):
        assert await reader.read() == b""
        writer.close()


async def test_clients_past_the_limit_wait_their_turn(site, monkeypatch):
    monkeypatch.setattr(proxy, "MAX_CONNECTIONS", 1)
    async with proxied(allow) as address:
        async with sent(address, connect(site.port)) as (reader, _):
            await reader.readuntil(b"\r\n\r\n")
            second = asyncio.create_task(exchange(address, get(site.url)))
            await asyncio.sleep(0.1)
            assert site.requests == []
        assert (await second).startswith(b"HTTP/1.1 200")


async def test_a_silent_client_is_dropped(monkeypatch):
    monkeypatch.setattr(proxy, "HEAD_SECONDS", 0.01)
    async with proxied(allow) as address:
        assert await exchange(address, "") == b""


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        pytest.param("GET http://localhost/ HTTP/1.1\r\nX: " + "a" * 200_000, 431, id="endless header"),
        ("\x16\x03\x01 hello\r\n\r\n", 400),
        (get("/"), 400),
        (get("ftp://localhost/"), 400),
        (get("http://localhost:99999/"), 400),
        (get("http://localhost:0/"), 400),
        (get("http://[::1/"), 400),
        ("CONNECT localhost HTTP/1.1\r\nHost: x\r\n\r\n", 400),
    ],
)
async def test_a_bad_request_gets_an_error_and_asks_nobody(request_, status):
    person = Person()
    async with proxied(person) as address:
        assert (await exchange(address, request_)).startswith(b"HTTP/1.1 %d Workyard: " % status)
    assert not person.asked.is_set()


async def test_a_server_that_is_down_or_babbles_is_a_bad_gateway():
    async def babble(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"hello\r\n\r\n")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with raw_server(babble) as port, proxied(allow) as address:
            down = await exchange(address, connect(closed.getsockname()[1]))
            babbling = await exchange(address, get(f"http://127.0.0.1:{port}"))
    assert down.startswith(b"HTTP/1.1 502 Workyard: Could not connect")
    assert babbling.startswith(b"HTTP/1.1 502")


@pytest.mark.parametrize(
    ("framing", "complete"), [("", True), ("Content-Length: 99\r\n", False)], ids=["until close", "cut short"]
)
async def test_a_download_that_is_cut_short_does_not_look_complete(framing, complete):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 200 OK\r\n{framing}\r\nsome".encode())

    async with raw_server(answer) as port, proxied(allow) as address:
        body, errors = await curl(address, f"http://127.0.0.1:{port}")
    assert (body, not errors) == (b"some", complete)


async def test_a_failing_admit_lets_nothing_through_and_the_proxy_goes_on(site):
    async def admit(host, port):
        raise RuntimeError

    async with proxied(admit) as address:
        answers = [await exchange(address, get(site.url)) for _ in range(2)]
    assert [answer[:12] for answer in answers] == [b"HTTP/1.1 500"] * 2
    assert site.requests == []


async def test_it_serves_on_a_unix_socket(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path has to be short
    async with proxied(allow, socket.create_server("proxy", family=socket.AF_UNIX)) as path:
        reader, writer = await asyncio.open_unix_connection(path)
        writer.write(get(site.url).encode())
        assert (await reader.read()).startswith(b"HTTP/1.1 200")
        writer.close()
