"""What each sandbox costs: to open, to run its first command, and to run each later one.

A process tries a backend only for its first sandbox, so the median leaves that out.
"""

import asyncio
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from workyard.computer.local import check_backends, open_computer
from workyard.computer.protocol import Admission
from workyard.values.terms import Access
from workyard.words import Backend

SANDBOXES, COMMANDS = 5, 30


async def refuse(host: str, port: int) -> Admission:
    return Admission(False, "This benchmark uses no network.")


async def milliseconds(backend: Backend, root: str, home: Path, commands: int) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    for _ in range(SANDBOXES):
        began = time.perf_counter()
        computer = await open_computer(
            root,
            Access(),
            home=home,
            folder=home / "work/c",
            environ=os.environ,
            admit=refuse,
            backend=backend,
        )
        seconds["open"].append(time.perf_counter() - began)
        for process in map(str, range(commands + 1)):
            began = time.perf_counter()
            await computer.processes.start(process, "echo hi")
            await computer.processes.wait(process, 60)
            assert (await computer.processes.look(process)).output == "hi\n"
            seconds["first command" if process == "0" else "later commands"].append(
                time.perf_counter() - began
            )
        await computer.close()
    return {name: [1e3 * each for each in samples] for name, samples in seconds.items()}


def measure(scale: int) -> Iterator[Figure]:
    yield Figure("Commands in a sandbox", commands := COMMANDS * scale)
    for report in asyncio.run(check_backends(os.environ)):
        if report.problem is None:
            with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as home:
                subprocess.run(["git", "init", "-q", root], check=True)
                taken = asyncio.run(milliseconds(report.backend, root, Path(home), commands))
            yield from (Figure.of(f"{report.backend}: {name}", each, "ms") for name, each in taken.items())
