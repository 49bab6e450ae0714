"""Real `workyard` processes that skip seconds of imports, by being forked from one that has done them."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing.reduction import DupFd

from workyard.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.preloaded"])


class Forked:
    """As much of `subprocess.Popen` as the tests use, in text mode. `prepare` runs first, in the process."""

    def __init__(self, arguments, *, env, stdout, stderr, cwd=None, prepare=None):
        (self.stdout, out), (self.stderr, err) = _ends(stdout), _ends(stderr)
        setting = (list(map(str, arguments)), env, cwd, _Passed(out), _Passed(err), prepare)
        self._process = _FORKS.Process(target=_run, args=setting, daemon=True)
        self._process.start()
        self.pid = self._process.pid
        os.close(out)
        os.close(err)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        self.wait()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("workyard", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _ends(stream):
    """Our end, if it is a pipe, and the descriptor for the process."""
    if stream != subprocess.PIPE:
        return None, os.dup(stream.fileno())
    ours, theirs = os.pipe()
    return os.fdopen(ours), theirs


class _Passed:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def __reduce__(self):
        return _receive, (DupFd(self.descriptor),)


def _receive(passed):
    return passed.detach()


def _run(arguments, environ, cwd, stdout, stderr, prepare):
    for given, standard in ((stdout, 1), (stderr, 2)):
        os.dup2(given, standard)
        os.close(given)
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115  (the old one remembers what kind of file it had)
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(environ)
    os.chdir(cwd or ".")
    sys.argv = ["workyard", *arguments]
    if prepare:
        prepare()
    main()
