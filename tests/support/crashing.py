"""Runs a command in a real process that gets `kill -9` at an exact commit."""

import os
import signal
import sys
from functools import partial
from itertools import count

from tests.support.forks import Forked
from tests.support.yard import Outcome
from workyard.store.log import Log


def run_until(yard, point, *arguments):
    """Point 0 is just before the first append, 1 just after it, 2 just before the second, and so on."""
    shown, prepare = yard.folder / "shown", partial(_die_at, point)
    with shown.open("w") as file:
        child = Forked(
            [*arguments, "--json"], env=yard.environ, stdout=file, stderr=sys.__stderr__, prepare=prepare
        )
    return Outcome(child.wait(), shown.read_text(), "")


def _die_at(point):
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
