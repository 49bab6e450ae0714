"""Every target here is a canary that the test itself made."""

import socket
import subprocess

import pytest

from workyard.computer.sandbox.inside import linux, lockdown, seccomp

landlock_only = pytest.mark.parametrize("backend", ["landlock"], indirect=True)


async def attempt(machine, code):
    """Whether a line of Python gets through."""
    script = f"from socket import *\ntry: {code}\nexcept OSError: print('stopped')\nelse: print('done')"
    return await machine.python(script) == "done"


def canary(family, kind, address):
    server = socket.socket(family, kind)
    server.bind(address)
    server.setblocking(False)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


def was_reached(server):
    try:
        server.accept()[0].close() if server.type == socket.SOCK_STREAM else server.recv(1)
    except BlockingIOError:
        return False
    return True


async def what_gets_out(machine):
    inet, unix, stream, datagram = socket.AF_INET, socket.AF_UNIX, socket.SOCK_STREAM, socket.SOCK_DGRAM
    loopback = ("127.0.0.1", 0)
    routes = {
        "tcp": (inet, stream, loopback, "socket().connect(to)"),
        "mptcp": (inet, stream, loopback, "socket(proto=262).connect(to)"),
        "fast open": (inet, stream, loopback, "socket().sendto(b'x', MSG_FASTOPEN, to)"),
        "udp": (inet, datagram, loopback, "socket(type=SOCK_DGRAM).sendto(b'x', to)"),
        "unix": (unix, stream, f"{machine.home}/s", "socket(AF_UNIX).connect(to)"),
        "abstract": (unix, stream, f"\0{machine.base}", "socket(AF_UNIX).connect(to)"),
        "pair": (unix, datagram, f"{machine.home}/d", "socketpair(type=SOCK_DGRAM)[0].sendto(b'x', to)"),
    }
    reached = set()
    for name, (family, kind, address, code) in routes.items():
        with canary(family, kind, address) as server:
            await attempt(machine, f"to = {server.getsockname()!r}; {code}")
            if was_reached(server):
                reached.add(name)
    return reached


async def test_no_socket_on_the_host_can_be_reached_directly(machine):
    assert await what_gets_out(machine) == set()


@pytest.mark.parametrize("backend", ["none"], indirect=True)
async def test_with_no_backend_the_same_attempts_succeed_and_nothing_pretends(machine):
    assert await what_gets_out(machine) >= {"tcp", "udp", "unix", "abstract", "pair"}
    assert "There is no sandbox" in machine.diagnostics


@landlock_only
@pytest.mark.parametrize("abi", [1, 3, 4, 6])
async def test_on_older_kernels_whatever_gets_out_is_reported(machine, monkeypatch, abi):
    monkeypatch.setattr(lockdown, "kernel_abi", lambda: abi)
    outside = machine.write("Documents/file")
    await machine.open()
    assert await what_gets_out(machine) == ({"tcp"} if "bypass the proxy" in machine.diagnostics else set())
    assert await machine.fails(f"cat {outside}")
    assert await attempt(machine, f"import os; os.truncate('{outside}', 0)") == (
        "empty" in machine.diagnostics
    )
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert await machine.fails(f"kill -0 {bystander.pid}") != ("signal" in machine.diagnostics)


@landlock_only
async def test_no_network_means_none_even_where_landlock_cannot_judge_tcp(machine, monkeypatch):
    monkeypatch.setattr(lockdown, "kernel_abi", lambda: 3)
    await machine.open(network="none")
    assert await what_gets_out(machine) == set()


@landlock_only
async def test_raw_sockets_and_io_uring_are_refused(machine):
    assert not await attempt(machine, "socket(AF_INET, SOCK_RAW, IPPROTO_ICMP)")
    assert not await attempt(machine, "socket(AF_PACKET, SOCK_RAW)")
    setup = "import ctypes; print(ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(120)))"
    assert await machine.python(setup) == "-1"


async def test_the_hosts_processes_cannot_be_signalled_or_read(machine):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEY": "canary"}) as bystander:
        await machine.run(f"grep -q cat /proc/{bystander.pid}/comm && kill -KILL {bystander.pid}")
        assert "canary" not in (await machine.run(f"cat /proc/{bystander.pid}/environ")).output
    assert bystander.returncode == 0


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock", "none"], indirect=True)
async def test_a_key_in_the_sessions_keyring_cannot_be_read(machine):
    join, read, session = 1, 11, -3
    keyctl = seccomp.number("keyctl")
    linux.call("syscall", keyctl, join, None)  # a new keyring, so that the canary is all that it holds
    key = linux.call("syscall", seccomp.number("add_key"), b"user", b"canary", b"secret", 6, session)
    code = f"import ctypes; print(ctypes.CDLL(None).syscall({keyctl}, {read}, {key}, None, 0))"
    assert await machine.python(code) == ("6" if machine.backend == "none" else "-1")


async def test_commands_hold_no_capabilities(machine):
    assert set((await machine.output("grep -E 'Cap(Prm|Eff)' /proc/self/status | cut -f2")).split()) == {
        "0" * 16
    }


async def test_the_hosts_loopback_is_reached_only_when_listed(machine, site):
    fetch = f"curl -sSf http://localhost:{site}/"
    assert await machine.fails(fetch)
    await machine.open(hosts=(f"localhost:{site}",))
    assert await machine.output(fetch) == "from the host"
    assert await machine.output(f"{fetch} --proxytunnel") == "from the host"


async def test_a_new_host_is_asked_about_and_a_refusal_says_why(machine):
    assert "Not listed." in await machine.output("curl -sS http://unlisted.invalid/")
    assert machine.asked == [("unlisted.invalid", 80)]


@landlock_only
async def test_listening_beside_a_host_server_does_not_open_it(machine, site):
    await machine.output(
        f"python3 -m http.server --bind 127.0.0.2 {site} > log & until [ -s log ]; do sleep 0.01; done"
    )
    assert "Not listed." in await machine.output(f"curl -sS http://127.0.0.1:{site}/")
