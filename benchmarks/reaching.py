"""What it costs to reach a computer through another process, and how soon that one's failure is known.

A paired computer dials the first of two servers. Each request goes to that one, and then to the second, which
reaches the computer through PostgreSQL. The diff is of one new file. All is on one machine.
"""

import os
import signal
import time
from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.workers import new_cluster
from tests.support.scripted import call, say
from tests.support.server import Server
from tests.support.wires import Laptop
from tests.support.yard import eventually

LINES, MEGABYTES = 200, 10


def milliseconds(server: Server, path: str, status: int = 200) -> float:
    began = time.monotonic()
    assert server.owner.get(path).status_code == status
    return 1e3 * (time.monotonic() - began)


def measure(scale: int) -> Iterator[Figure]:
    def work(request):
        return say("Done.") if request.results else call("shell", command=f"seq {LINES * scale} > numbers")

    yield Figure("Lines in the diff", LINES * scale)
    yield Figure("The file", MEGABYTES * scale, "MB")
    with new_cluster(work) as cluster, Laptop(first := cluster.server(), first.owner) as laptop:
        second = cluster.server()
        laptop.allow(laptop.root, "--write", "--run")
        run = cluster.ended(cluster.assign("Count", computer=laptop.id, folder=str(laptop.root)))
        (file,) = first.owner.ok("GET", changes := f"/runs/{run['id']}/changes")["files"]
        (laptop.root / "large").write_bytes(os.urandom(MEGABYTES * scale * 10**6))
        diff, large = f"{changes}/{file['id']}", f"/workspaces/{run['workspace']}/files/content?path=large"
        for what, path, times in (("The diff", diff, 31), ("The file", large, 5 if scale == 1 else 2)):
            for which, server in (("the server that it dialled", first), ("another", second)):
                yield Figure.of(
                    f"{what}, at {which}", [milliseconds(server, path) for _ in range(times)], "ms"
                )
        for failure in (signal.SIGSTOP, signal.SIGKILL):
            eventually(lambda: second.owner.get(diff).is_success)
            first.process.send_signal(failure)
            yield Figure(f"Known to be offline after {failure.name}", milliseconds(second, diff, 424), "ms")
            first.process.send_signal(signal.SIGCONT)
