"""`workyard` at a terminal of its own, or with a file for stdin."""

import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pexpect
from pexpect.fdpexpect import fdspawn

from tests.support.forks import Forked
from tests.support.yard import PATIENCE_S


class Terminal(fdspawn):
    def sendintr(self):
        self.send("\x03")

    def exit_code(self):
        self.expect(pexpect.EOF)
        return self.process.wait()


@contextmanager
def at_a_terminal(yard, *arguments, **variables):
    ours, theirs = os.openpty()
    env = yard.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with Terminal(ours, timeout=PATIENCE_S, encoding="utf-8") as terminal:
        with open(theirs, "wb") as screen:
            terminal.process = Forked(
                arguments, env=env, cwd=yard.root, stdout=screen, stderr=screen, prepare=_log_in
            )
        try:
            yield terminal
        finally:
            terminal.process.kill()
            terminal.process.wait()


def with_stdin(yard, content, *arguments):
    """Its exit code and stderr."""
    (file := yard.folder / "stdin").write_bytes(content)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with Forked(arguments, env=yard.environ, cwd=yard.root, prepare=partial(_read, file), **pipes) as child:
        child.stdout.read()
        return child.wait(), child.stderr.read()


def _log_in():
    os.login_tty(os.dup(1))
    sys.stdin = open(0, closefd=False)  # noqa: SIM115


def _read(file):
    os.dup2(os.open(file, os.O_RDONLY), 0)
