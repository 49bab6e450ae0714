import json
from socket import create_connection

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.yard import PATIENCE_S


def dial(server, terminal, name="127.0.0.1", **headers):
    url = f"ws://{name}:{server.port}/api/v1/terminals/{terminal}/socket"
    to_the_server = create_connection(("127.0.0.1", server.port))
    return connect(url, sock=to_the_server, additional_headers=headers, open_timeout=PATIENCE_S)


def cookie_of(visitor):
    return "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())


def see(socket, wanted):
    seen = b""
    while wanted not in seen:
        if isinstance(message := socket.recv(PATIENCE_S), bytes):
            socket.send(json.dumps({"kind": "drawn", "bytes": len(message)}))
            seen += message


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        see(socket, b"never")
    return closed.value.rcvd.code


def test_the_socket_is_its_persons_own_for_as_long_as_they_have_access(server):
    member = server.invite()
    terminal = member.ok("POST", f"/agents/{server.assistant}/terminals", {})["id"]
    browser = {"Cookie": cookie_of(member), "Origin": server.url}
    for status, headers in [
        (400, browser | {"name": "elsewhere.example"}),
        (401, {"Origin": server.url}),
        (403, browser | {"Origin": "https://elsewhere.example"}),
        (403, {"Cookie": browser["Cookie"]}),
        (404, browser | {"Cookie": cookie_of(server.owner)}),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)):
            dial(server, terminal, **headers)

    tokens = [member.ok("POST", "/tokens", {"name": name}) for name in ("revoked", "kept")]
    revoked, kept = ({"Authorization": f"Bearer {token['token']}"} for token in tokens)
    with dial(server, terminal, **browser) as first:
        see(first, b"\x1b[34m")  # the prompt, just before which Bash reads the size and writes it back
        first.send(json.dumps({"kind": "resized", "columns": 71, "rows": 19}))
        first.send(b"stty size\n")
        see(first, b"19 71")
        with dial(server, terminal, **revoked) as second:
            assert json.loads(second.recv(PATIENCE_S)) == {"kind": "replay", "columns": 71, "rows": 19}
            assert b"19 71" in second.recv(PATIENCE_S)
            assert closing_code(first) == 4001
            member.ok("DELETE", f"/tokens/{tokens[0]['id']}")
            assert closing_code(second) == 4002
    with dial(server, terminal, **browser) as socket:
        socket.send(json.dumps({"kind": "resized", "columns": 0, "rows": 19}))
        assert closing_code(socket) == 4003
    with dial(server, terminal, **browser) as socket:
        member.ok("DELETE", "/session")
        assert closing_code(socket) == 4002
    with dial(server, terminal, **kept) as socket:
        server.owner.ok("PATCH", f"/projects/{member.project}/members/{member.id}", {"role": "viewer"})
        assert closing_code(socket) == 4000

    terminal = server.owner.ok("POST", f"/agents/{server.assistant}/terminals", {})["id"]
    with dial(server, terminal, Cookie=cookie_of(server.owner), Origin=server.url):
        assert server.stop() == 0
    assert list((server.yard.home / "work/conversations").iterdir()) == []
    server.start()
