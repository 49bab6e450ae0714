"""One product as a whole process, from its start to its end, against a model that answers at once."""

import os
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.products import Product
from benchmarks.stage import cpu_seconds
from tests.support.scripted import Reply, Request, ScriptedModel, say
from tests.support.scripted.server import Script


@dataclass
class Trial:
    started: float
    requests: list[Request]
    """Without side requests, such as for a title, which carry no tools. Only the first keeps its body."""
    cpu: list[float]
    """The seconds that the product's processes had used by each request."""
    peak_mb: float

    @property
    def start_s(self) -> float:
        return self.requests[0].arrived - self.started

    @property
    def steps_ms(self) -> list[float]:
        return [(after.arrived - before.answered) * 1e3 for before, after in pairwise(self.requests)]

    def cpu_s_a_step(self, after: int = 0) -> float:
        return (self.cpu[-1] - self.cpu[after]) / (len(self.cpu) - 1 - after)


def family_of(pid: int) -> list[int]:
    children = (path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(each for own in children for child in own for each in family_of(int(child)))]


def family_cpu(pid: int) -> float:
    while True:
        with suppress(FileNotFoundError, ProcessLookupError):  # one has just ended
            return cpu_seconds(*family_of(pid))


def trial(product: Product, home: Path, folder: Path, script: Script) -> Trial:
    requests, cpu, faults = [], [], []

    def answer(request: Request) -> Reply:
        if not request.tools:
            return say("Done.")
        cpu.append(family_cpu(child.pid))
        try:
            reply = script(request)
        except AssertionError as fault:
            faults.append(fault)
            return say("Done.")
        if requests:
            request.raw, request.body = b"", {}  # together they would be gigabytes
        requests.append(request)
        return reply

    with ScriptedModel(answer) as model, (home / "output").open("w") as log:
        argv, variables = product.launch(home, model.url)
        environ = {"PATH": os.environ["PATH"], "HOME": str(home), "PWD": str(folder)} | variables
        started = time.perf_counter()
        child = subprocess.Popen(
            argv, cwd=folder, env=environ, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(child.pid, 0)
    assert not faults, faults
    assert not status, f"{product.name} failed: {(home / 'output').read_text()[-500:]}"
    return Trial(started, requests, cpu, usage.ru_maxrss / 1024)
