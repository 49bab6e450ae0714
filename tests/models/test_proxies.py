import os
import socket
from contextlib import suppress
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

from workyard.models.connect import _authorities

AFAR = ("--model", "scripted", "--base-url", "http://model.example/v1")


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(yard):
    yard.env |= dict.fromkeys(name for name in os.environ if name.lower().endswith("_proxy"))
    _authorities.cache_clear()


def test_a_model_is_reached_through_a_socks_proxy(yard):
    class Socks(BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"\5\0")
            asked.append(self.request.recv(300)[5:-2])
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", urlsplit(yard.model.url).port)) as model:
                other = {model: self.request, self.request: model}
                with suppress(ConnectionError):
                    while data := (ready := select([*other], [], [])[0][0]).recv(65_536):
                        other[ready].sendall(data)

    asked = []
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.daemon_threads = True
        Thread(target=proxy.handle_request, daemon=True).start()
        yard.env["all_proxy"] = f"socks5://127.0.0.1:{proxy.server_address[1]}"
        assert (yard.run(*AFAR).code, asked) == (0, [b"model.example"])


@pytest.mark.parametrize(
    ("name", "value"), [("ALL_PROXY", "socks://me:secret@127.0.0.1"), ("SSL_CERT_FILE", "/no/such/file")]
)
def test_a_variable_that_cannot_be_used_is_named(yard, name, value):
    yard.env |= {name: value, "WORKYARD_TOKEN": "token"}
    for refused in (yard.run(*AFAR), yard("decisions", "--server", yard.model.url)):
        told = refused.out + refused.err
        assert (refused.code > 0, name in told, "secret" in told) == (True, True, False)
