"""Namespaces that a test's own processes can enter. Bubblewrap makes them, and they end with the test."""

import ctypes
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def cell(*options):
    """Gives the id of the process that holds them."""
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    command = ["bwrap", "--unshare-user", "--uid", "0", "--gid", "0", "--die-with-parent"]
    ours, theirs = os.pipe()
    command += [*map(str, options), "--info-fd", str(theirs), "cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pass_fds": [theirs]}
    with subprocess.Popen(command, bufsize=0, **pipes) as holder, os.fdopen(ours) as info:
        os.close(theirs)
        holder.stdin.write(b"\n")
        if not holder.stdout.readline():
            pytest.skip("bubblewrap cannot make namespaces here")
        yield json.load(info)["child-pid"]


def enter(holder, *kinds):
    """For a process with one thread. Of `pid`, only its later children become part."""
    libc = ctypes.CDLL(None, use_errno=True)
    for namespace in [os.open(f"/proc/{holder}/ns/{kind}", os.O_RDONLY) for kind in ("user", "mnt", *kinds)]:
        if libc.setns(namespace, 0):
            raise OSError(ctypes.get_errno(), "setns")
        os.close(namespace)


def seen_from(holder, path):
    return Path(f"/proc/{holder}/root{path}")
