"""Workyard beside OpenCode and pi, each as a whole process, on the same scripted work.

    npm install --prefix DIR opencode-ai @mariozechner/pi-coding-agent
    unshare -n sh -c 'ip link set lo up && scripts/with-env python -m benchmarks.peers --peers DIR'

The model answers at once, so what is timed is each product's own work. With only loopback up, none of them
can reach anything else.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.products import PRODUCTS, WORKYARD, Product
from tests.support.scripted import Reply, Request, ScriptedModel, call, say
from tests.support.scripted.server import Script

STEPS, TOKENS, STARTS, LARGE_FILES, LARGE_STEPS = 200, 20_000, 5, 50_000, 20
TARGETS = {"step": 0.5, "growth": 1.5, "start": 0.8, "memory": 200, "request": 12, "help": 0.3}


@dataclass
class Trial:
    started: float
    requests: list[Request]
    """Without side requests, such as for a title, which carry no tools."""
    peak_mb: float

    @property
    def start_s(self) -> float:
        return self.requests[0].arrived - self.started

    @property
    def steps_ms(self) -> list[float]:
        return [(after.arrived - before.answered) * 1e3 for before, after in pairwise(self.requests)]


def shell_steps(product: Product, steps: int) -> Script:
    def script(request: Request) -> Reply:
        done = len(request.results)
        if done and str(done + 399) not in request.results[-1]:
            sys.exit(f"{product.name} did not run its command: {request.results[-1][:200]}")
        if not request.tools or done == steps:
            return say("Done.")
        step = call(product.shell, command=f"seq {done} {done + 400} | tee out.txt", **product.shell_extras)
        return step.using(1_000)  # so that no product shortens its history

    return script


def long_reply(product: Product) -> Script:
    def script(request: Request) -> Reply:
        if request.results or not request.tools:
            return say("Done.")
        words = say(*(f"word{number % 100} " for number in range(TOKENS)))
        return words + call(product.shell, command="true", **product.shell_extras)

    return script


def trial(product: Product, peers: Path, home: Path, script: Script, files: int = 0) -> Trial:
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(script) as model:
        for number in range(files):
            path = Path(folder, f"{number // 1000}/{number // 20}/{number}.py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"value = {number}\n" * 20)
        git = "git -c gc.auto=0 -c user.name=a -c user.email=a@b"
        subprocess.run(
            f"git init -q && git add -A && {git} commit -q --allow-empty -m a",
            shell=True,
            cwd=folder,
            check=True,
        )
        argv, variables = product.launch(peers, home, model.url)
        environ = {"PATH": os.environ["PATH"], "HOME": str(home), "PWD": folder} | variables
        started = time.perf_counter()
        with (home / "output").open("w") as log:
            child = subprocess.Popen(
                argv, cwd=folder, env=environ, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{product.name} failed: {(home / 'output').read_text()[-500:]}")
    return Trial(started, [request for request in model.requests if request.tools], usage.ru_maxrss / 1024)


def measure(product: Product, peers: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        _, *starts = (trial(product, peers, home, lambda _: say("Done.")) for _ in range(1 + STARTS))
        work = trial(product, peers, home, shell_steps(product, STEPS))
        asked, streamed = trial(product, peers, home, long_reply(product)).requests
        large = trial(product, peers, home, shell_steps(product, LARGE_STEPS), LARGE_FILES)
    return {
        "start, s": median(start.start_s for start in starts),
        "step, ms": median(work.steps_ms),
        "first 20": median(work.steps_ms[:20]),
        "last 20": median(work.steps_ms[-20:]),
        "token, us": (streamed.arrived - asked.arrived) / TOKENS * 1e6,
        "peak, MB": work.peak_mb,
        "request, KB": starts[0].requests[0].size / 1e3,
        "large: first step, ms": large.steps_ms[0],
        "large: step, ms": median(large.steps_ms[1:]),
    }


def help_s() -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([WORKYARD, "--help"], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return median(once() for _ in range(11))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--peers", type=Path, help="where the peers are installed; without it, Workyard alone"
    )
    peers = parser.parse_args().peers
    found = {}
    for product in PRODUCTS if peers else PRODUCTS[:1]:
        found[product.name] = figures = measure(product, (peers or Path()).resolve())
        print(
            f"{product.name}:",
            "; ".join(f"{name} {value:.2f}" for name, value in figures.items()),
            flush=True,
        )
    ours = found["Workyard"]
    results = {"growth": ours["last 20"] / ours["first 20"], "memory": ours["peak, MB"]}
    results |= {"request": ours["request, KB"], "help": help_s()}
    if theirs := found.get("OpenCode"):
        results |= {
            "step": ours["step, ms"] / theirs["step, ms"],
            "start": ours["start, s"] / theirs["start, s"],
        }
    for name, value in results.items():
        print(f"{name}: {value:.2f}, target {TARGETS[name]}: {'met' if value <= TARGETS[name] else 'MISSED'}")


if __name__ == "__main__":
    main()
