"""No request earns a 500. SOAK_SEED picks the requests.

Generated URLs, hosts, paths and commands reach nothing: the cell has only its own loopback and processes, the
programs read-only, and a small scratch disk.
"""

import multiprocessing
import os
import pickle
import site
import sys
from pathlib import Path

import pytest

from tests.soak.cells import cell, enter
from tests.support import postgres
from tests.support.yard import THOROUGH

SEED = int(os.environ.get("SOAK_SEED", 1))
EXAMPLES, AWKWARD = (6, 10**6) if THOROUGH else (1, 1)
"""For each operation: schemathesis's of each kind (or one of either), and those with an awkward value."""
ROOT, SCRATCH = Path(__file__).parents[2], Path("/scratch")


def in_cell(holder, databases, answer):
    enter(holder, "net", "pid", "ipc")
    if child := os.fork():
        os.waitpid(child, 0)
        return
    from tests.soak.fuzzing import fuzz

    os.chdir(SCRATCH)
    os.environ.clear()
    os.environ.update(PATH=os.defpath, HOME=str(SCRATCH), LANG="C.UTF-8")
    multiprocessing.current_process().daemon = False
    answer.send_bytes(pickle.dumps(fuzz(SCRATCH, databases, SEED, EXAMPLES, AWKWARD)))


@pytest.mark.timeout(1800)
def test_no_generated_request_is_a_server_error():
    databases = {"sqlite": None, "postgres": postgres.fresh()}
    postgres.shared().folder.chmod(0o711)  # for its socket, since root in the cell is not root outside
    shown = [
        "/usr",
        "/bin",
        "/lib",
        "/lib64",
        "/etc/passwd",
        "/etc/alternatives",
        "/etc/ssl",
        sys.base_prefix,
    ]
    shown += [sys.prefix, *site.getsitepackages(), ROOT / "src", ROOT / "tests", postgres.shared().folder]
    options = ["--unshare-all", "--dev", "/dev", "--proc", "/proc"]
    options += [word for disk in ("/tmp", SCRATCH) for word in ("--size", 256 * 2**20, "--tmpfs", disk)]
    options += [word for path in shown for word in ("--ro-bind-try", path, path)]
    forks = multiprocessing.get_context("forkserver")
    ours, theirs = forks.Pipe(duplex=False)
    with cell(*options, "--remount-ro", "/") as holder, ours:
        forks.Process(target=in_cell, args=(holder, databases, theirs), daemon=True).start()
        theirs.close()
        errors, statuses = pickle.loads(ours.recv_bytes())

    operations = {name for name, _, _ in statuses}
    served = {name for name, status, _ in statuses if status < 300}
    when_changed = {name for name, status, changed in statuses if status < 300 and changed}
    print(f"{statuses.total()} requests. {len(served)} of {len(operations)} operations were served,")
    print(f"{len(when_changed)} of them with generated input. Never: {sorted(operations - served)}")
    assert not errors, "\n".join(errors)
    assert len(served) > 0.95 * len(operations), operations - served
