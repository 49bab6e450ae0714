import os
import socket
from contextlib import contextmanager, suppress
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

from tests.support.wires import Laptop
from workyard.proxies import websocket_proxy_for

AFAR = ("--model", "scripted", "--base-url", "http://model.example/v1")


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def listening(handler):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as proxy:
        proxy.daemon_threads = True
        Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()


@contextmanager
def socks_proxy(leading_to):
    """Its address, and the names that it is asked for."""

    class Socks(BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"\5\0")
            asked.append(self.request.recv(300)[5:-2].decode())
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", urlsplit(leading_to).port)) as far:
                other = {far: self.request, self.request: far}
                with suppress(ConnectionError):
                    while data := (ready := select([*other], [], [])[0][0]).recv(65_536):
                        other[ready].sendall(data)

    asked = []
    with listening(Socks) as address:
        yield f"socks5://{address}", asked


def test_a_model_is_reached_through_a_socks_proxy(yard):
    with socks_proxy(yard.model.url) as (yard.env["all_proxy"], asked):
        assert (yard.run(*AFAR).code, set(asked)) == (0, {"model.example"})


@pytest.mark.parametrize(("host", "proxied"), [("yard.example", {"yard.example"}), ("localhost", set())])
def test_a_server_is_reached_through_a_proxy_unless_it_is_on_this_machine(server, host, proxied):
    owner = server.owner
    server.stop()
    server.yard.env["WORKYARD_PUBLIC_URL"] = f"http://yard.example:{server.port}"
    with socks_proxy(server.start().url) as (proxy, asked):
        laptop = Laptop(server, owner, url=f"http://{host}:{server.port}")
        laptop.env |= {"all_proxy": proxy, "WORKYARD_TOKEN": "unknown"}
        with laptop:
            assert "token" in laptop("decisions", "--server", laptop.url).err
    assert set(asked) == proxied


@pytest.mark.parametrize(
    ("name", "value"), [("ALL_PROXY", "socks://me:secret@127.0.0.1"), ("SSL_CERT_FILE", "/no/such/file")]
)
def test_a_variable_that_cannot_be_used_is_named(yard, name, value):
    yard.env |= {name: value, "WORKYARD_TOKEN": "token"}
    for refused in (yard.run(*AFAR), yard("decisions", "--server", "http://yard.example")):
        told = refused.out + refused.err
        assert (refused.code > 0, name in told, "secret" in told) == (True, True, False)


def test_a_proxy_that_does_not_speak_socks_is_named(yard):
    class Confused(BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with listening(Confused) as address:
        yard.env |= {"all_proxy": f"socks5://{address}", "WORKYARD_TOKEN": "token"}
        assert "did not answer in SOCKS5" in yard("decisions", "--server", "http://yard.example").err


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"https_proxy": "me:secret@proxy:3128"}, "http://me:secret@proxy:3128"),
        ({"https_proxy": "http://proxy:3128", "no_proxy": ".example"}, None),
        ({"http_proxy": "http://proxy:3128"}, None),
    ],
)
def test_a_paired_computers_socket_takes_the_way_of_its_requests(monkeypatch, variables, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert websocket_proxy_for("https://yard.example") == proxy
