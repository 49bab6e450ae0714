"""Workyard beside OpenCode and pi, each as a whole process, on the same scripted work.

The model answers at once, so what is timed is each product's own work. They run in a network namespace with
only loopback up, so that none can reach anything else. CPU is that of all of a product's processes. A peer
makes only the steps that fit in a minute, and the large workspace grows no further than snapshots allow.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import astuple, replace
from itertools import count
from math import inf
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.products import PRODUCTS, WORKYARD, Product, install_peers
from benchmarks.trials import Trial, trial
from tests.support.scripted import Reply, Request, call, say
from tests.support.scripted.replies import Say
from tests.support.scripted.server import Script
from workyard.computer.snapshots.coverage import MAX_FILES

STARTS, STEPS, PEER_SECONDS = 7, 200, 60
TOKENS, PACED_TOKENS, PACED_A_SECOND = 20_000, 500, 100
LARGE_FILES, LARGE_STEPS = 50_000, 8

SHARES = {
    "Start to first request": 0.8,
    "A shell step": 0.5,
    "CPU a token, at once": 1,
    "CPU a token, paced": 1,
}
"""The targets that are a share of OpenCode's figure."""


class Paced(tuple[str, ...]):
    def __iter__(self) -> Iterator[str]:
        for word in super().__iter__():
            time.sleep(1 / PACED_A_SECOND)
            yield word


def shell_steps(product: Product, steps: int) -> Script:
    deadline, made = time.monotonic() + (inf if product is PRODUCTS[0] else PEER_SECONDS), count()

    def script(request: Request) -> Reply:
        done, results = next(made), request.results
        assert not done or str(done + 399) in results[-1], f"{product.name} did not run it: {results[-1]}"
        if done == steps or (done > 1 and time.monotonic() > deadline):
            return say("Done.")
        step = call(product.shell, command=f"seq {done} {done + 400} | tee out.txt", **product.shell_extras)
        return step.using(1_000)  # so that no product shortens its history

    return script


def long_replies(product: Product, tokens: int) -> Script:
    """An empty one first, so that what the first command costs is not counted."""
    words = tuple(f"word{number % 100} " for number in range(tokens))
    replies = [Reply(), Reply((Say(Paced(words[:PACED_TOKENS])),)), say(*words)]
    steps = (call(product.shell, command=f"echo {number}", **product.shell_extras) for number in range(3))
    script = iter([(reply + step).using(1_000) for reply, step in zip(replies, steps, strict=True)])
    return lambda _: next(script, say("Done."))


def repository(folder: Path, files: int = 0) -> Path:
    folder.mkdir()
    for number in range(files):
        path = folder / f"{number // 1000}/{number // 20}/{number}.py"
        if not number % 20:
            path.parent.mkdir(parents=True)
        path.write_text(f"value = {number}\n" * 20)
    git = "git -c gc.auto=0 -c core.bigFileThreshold=1 -c user.name=a -c user.email=a@b"  # one pack
    commit = f"git init -q && {git} add -A && {git} commit -q --allow-empty -m a"
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    return folder


def starts_in_turn(folder: Path) -> dict[str, list[Trial]]:
    """The products alternate, since a shared machine's speed drifts. A first round warms them up."""
    starts: dict[str, list[Trial]] = {product.name: [] for product in PRODUCTS}
    for name in starts:
        (folder / name).mkdir()
        repository(folder / f"{name}.work")
    for product in PRODUCTS * (1 + STARTS):
        home = folder / product.name
        starts[product.name].append(trial(product, home, home.with_suffix(".work"), lambda _: say("Done.")))
    return {name: trials[1:] for name, trials in starts.items()}


def figures_of(
    product: Product, home: Path, starts: list[Trial], large: Path, scale: int
) -> Iterator[Figure]:
    """With Workyard's targets."""
    folder = home.with_suffix(".work")
    yield Figure.of("Start to first request", [start.start_s for start in starts], "s")
    yield Figure.of("CPU until then", [start.cpu[0] for start in starts], "s")
    yield Figure("The first request", starts[0].requests[0].size / 1e3, "KB", 12)

    work = trial(product, home, folder, shell_steps(product, STEPS * scale))
    yield Figure("Steps made", len(steps := work.steps_ms))
    yield Figure("A shell step", median(steps), "ms")
    yield Figure("CPU a step", 1e3 * work.cpu_s_a_step(after=1), "ms")
    yield Figure("The last 20 steps over the first 20", median(steps[-20:]) / median(steps[:20]), target=1.5)
    yield Figure("Peak memory of the largest process", work.peak_mb, "MB", 200)

    talk = trial(product, home, folder, long_replies(product, tokens := TOKENS * scale))
    yield Figure(
        "A token, at once", 1e6 * (talk.requests[3].arrived - talk.requests[2].arrived) / tokens, "µs"
    )
    yield Figure("CPU a token, at once", 1e6 * (talk.cpu[3] - talk.cpu[2]) / tokens, "µs")
    yield Figure("CPU a token, paced", 1e6 * (talk.cpu[2] - talk.cpu[1]) / PACED_TOKENS, "µs")

    first, *later = trial(product, home, large, shell_steps(product, LARGE_STEPS)).steps_ms
    yield Figure("The first step among those files", first, "ms")
    yield Figure("A later one", median(later), "ms")


def seconds_for_help() -> float:
    began = time.perf_counter()
    subprocess.run([WORKYARD, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def compare(scale: int) -> Iterator[Figure]:
    yield Figure.of("workyard --help", [seconds_for_help() for _ in range(11)], "s", 0.3)
    yield Figure("Tokens sent at once", TOKENS * scale)
    yield Figure("Files in the large workspace", files := min(LARGE_FILES * scale, MAX_FILES * 9 // 10))
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        starts, large = starts_in_turn(Path(folder)), repository(Path(folder, "large"), files)
        for product in PRODUCTS:
            for figure in figures_of(product, Path(folder, product.name), starts[product.name], large, scale):
                found[product.name, figure.name] = figure.value
                target = figure.target if product.name == "Workyard" else None
                yield replace(figure, name=f"{product.name}: {figure.name}", target=target)
    for name, target in SHARES.items():
        yield Figure(
            f"{name}, over OpenCode's", found["Workyard", name] / found["OpenCode", name], "", target
        )


def measure(scale: int) -> Iterator[Figure]:
    install_peers()
    apart = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    with subprocess.Popen(
        [*apart, sys.executable, "-m", __name__, str(scale)], stdout=subprocess.PIPE
    ) as inside:
        yield from (Figure(*json.loads(line)) for line in inside.stdout)
    assert inside.returncode == 0


if __name__ == "__main__":
    for each in compare(int(sys.argv[1])):
        print(json.dumps(astuple(each)), flush=True)
