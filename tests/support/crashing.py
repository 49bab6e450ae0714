"""Runs a command in a real process that gets `kill -9` at an exact commit.

The processes are forked from a server that has done the imports, so each costs a fraction of a second.
"""

import multiprocessing
import os
import signal
from itertools import count

import workyard.cli.follow  # noqa: F401
from tests.support.yard import Outcome
from workyard.cli.main import app
from workyard.store.log import Log

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "workyard.models.chat", "pydantic_ai.models.anthropic"])


def run_until(yard, point, *arguments):
    """Point 0 is just before the first append, 1 just after it, 2 just before the second, and so on."""
    shown = yard.folder / "shown"
    child = _FORKS.Process(target=_run, args=(point, [*map(str, arguments), "--json"], yard.environ, shown))
    child.start()
    child.join()
    return Outcome(child.exitcode, shown.read_text(), "")


def _run(point, arguments, environ, shown):
    append, points = Log.append, count()

    def pass_point():
        if next(points) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    async def append_or_die(*arguments, **options):
        pass_point()
        stored = await append(*arguments, **options)
        pass_point()
        return stored

    Log.append = append_or_die
    os.environ.clear()
    os.environ.update(environ)
    with open(shown, "w") as file:
        os.dup2(file.fileno(), 1)
    app(arguments)
