import socket
import sys
from contextlib import closing

import pytest

from tests.support.works import soon
from workyard.errors import NotFound

ECHO = """python3 -c '
import socket
address, port, six = "{0}", {1}, ":" in "{0}"
if six and not port:  # it must be free for IPv4 too, since a shared port does not count
    (reserved := socket.socket()).bind(("127.0.0.1", 0))
    port = reserved.getsockname()[1]
server = socket.create_server((address, port), family=socket.AF_INET6 if six else socket.AF_INET)
print(server.getsockname()[1], flush=True)
while client := server.accept()[0]:
    client.sendall(client.recv(99).upper())
'"""


@pytest.fixture(params=["bubblewrap", "landlock", "none"])
def backend(request):
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    return request.param


async def listen(machine, address, port=0):
    process = await machine.start(ECHO.format(address, port))
    said = []

    async def its_port():
        said.append((await machine.computer.processes.look(process)).output)
        return "".join(said).endswith("\n") and int("".join(said))

    return process, await soon(its_port)


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


async def test_only_the_commands_own_servers_are_listed_and_reached(machine):
    ports = (await machine.open(network="any")).ports
    assert await ports.listening() == []
    own = [await listen(machine, address) for address in ["127.0.0.1", "0.0.0.0", *["::1"] * has_ipv6()]]
    assert await ports.listening() == sorted({port for _, port in own})
    for _, port in own:
        with closing(await ports.connect(port)) as stream:
            await stream.write(b"a")
            assert await stream.read() == b"A"

    proxy = int((await machine.output("echo $http_proxy")).rpartition(":")[2])
    with pytest.raises(NotFound):
        await ports.connect(proxy)

    for process, _ in own:
        await machine.computer.processes.kill(process)
    while (hosts := socket.create_server(("127.0.0.1", 0))).getsockname()[1] == proxy:
        hosts.close()  # in a network of its own, the proxy can have the same number
    with hosts:
        taken = hosts.getsockname()[1]
        await listen(machine, "::1" if has_ipv6() else "127.0.0.2", taken)
        if machine.backend != "bubblewrap":
            assert await ports.listening() == []
            with pytest.raises(NotFound):
                await ports.connect(taken)
        elif has_ipv6():
            (await ports.connect(taken)).close()
        hosts.setblocking(False)
        with pytest.raises(BlockingIOError):
            hosts.accept()
    await machine.computer.close()
    assert await ports.listening() == []
