"""Runs the benchmarks, and ends with each figure against its target.

    scripts/with-env python -m benchmarks [NAME ...] [--scale 1] [--scale 10]

Each has a process of its own, so that one which fails or hangs leaves the others to run.
"""

import argparse
import importlib
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchmarks.figures import Figure, rounded

NAMES = (
    *("peers", "providers", "sandbox", "server", "browser", "composer", "history"),
    *("runs", "calendar_month", "workers", "reaching", "databases"),
)
LIMIT_SECONDS = 900

Results = dict[tuple[str, str], dict[int, Figure]]
"""By benchmark and figure, and then by scale."""


class Failed(Exception):
    pass


def send_figures(name: str, scale: int, parent: Connection) -> None:
    os.setsid()
    for figure in importlib.import_module(f"benchmarks.{name}").measure(scale):
        parent.send(figure)
    parent.send(None)


def figures_of(name: str, scale: int) -> Iterator[Figure]:
    ours, its = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=send_figures, args=(name, scale, its))
    child.start()
    its.close()
    deadline = time.monotonic() + LIMIT_SECONDS
    try:
        while ours.poll(deadline - time.monotonic()):
            if (figure := ours.recv()) is None:
                return
            yield figure
        raise Failed(f"did not end in {LIMIT_SECONDS} s")
    except EOFError:
        raise Failed("failed, as shown above") from None
    finally:
        child.join(1)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGINT)  # it stops its servers as it unwinds
            child.join(30)
            os.killpg(child.pid, signal.SIGKILL)


def table_of(results: Results, scales: list[int]) -> Table:
    table = Table("", "", "Target", *(f"Size \N{MULTIPLICATION SIGN}{scale}" for scale in scales), box=None)
    for (benchmark, name), found in results.items():
        first, *_ = found.values()
        target = "" if first.target is None else rounded(first.target)
        table.add_row(benchmark, Text(name), target, *(cell(found.get(scale)) for scale in scales))
    return table


def cell(figure: Figure | None) -> Text:
    if figure is None or figure.target is None:
        return Text(str(figure or ""))
    return Text(f"{figure}: MISSED", "red") if figure.missed else Text(f"{figure}: met", "green")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all, or some of: {', '.join(NAMES)}")
    parser.add_argument("--scale", type=int, action="append", help="times the usual size; 1 and 10 if absent")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is named {' or '.join(unknown)}")
    scales, results, failures = options.scale or [1, 10], Results(), []
    for scale in scales:
        for name in options.names or NAMES:
            print(run := f"{name} at size \N{MULTIPLICATION SIGN}{scale}", flush=True)
            began = time.monotonic()
            try:
                for figure in figures_of(name, scale):
                    print(f"  {figure.name}: {figure}", flush=True)
                    results.setdefault((name, figure.name), {})[scale] = figure
            except Failed as failure:
                failures.append(f"{run} {failure}")
            print(f"  It took {time.monotonic() - began:.0f} s.", flush=True)
    Console(width=None if sys.stdout.isatty() else 200).print("", table_of(results, scales))
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
