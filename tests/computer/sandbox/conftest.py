import functools
import http.server
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from tests.support.computers import Machine


@pytest.fixture(params=["bubblewrap", "landlock"])
def backend(request):
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    return request.param


@pytest.fixture
async def machine(backend):
    # Not under /tmp, where the private /tmp would hide everything whatever the boundary said.
    with tempfile.TemporaryDirectory(prefix="workyard-", dir="/var/tmp") as base:
        machine = Machine(Path(base).resolve(), backend)
        yield machine
        for computer in machine.computers:
            await computer.close()


@pytest.fixture
def site(machine):
    """The port of a server on the host's loopback, which serves the home folder's `site`."""
    folder = machine.write("site/index.html", "from the host").parent
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_port
        server.shutdown()
