"""Which queued runs start now, in what order the others follow, and why they wait. There is no I/O here."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath

LONG_WAIT = timedelta(hours=1)


@dataclass(frozen=True)
class Entrant:
    id: str
    person: str
    folder: str | None = None
    """Unknown while a new one is still to be made, which no other run can want."""
    barred: str | None = None
    """Why a queued one may not start at all just now."""
    waiting_since: datetime | None = None
    begun: bool = False
    """It was interrupted, and keeps its turn in the folder while it waits."""


@dataclass(frozen=True)
class Spot:
    id: str
    reason: str | None = None
    """Why it waits. With none, it starts."""
    behind: str | None = None
    """The run whose turn in the folder comes first."""
    wants_slot: bool = False


def extra_slots(live: Sequence[Entrant], now: datetime) -> int:
    """However many have waited long on a person, there is just one."""
    return int(any(run.waiting_since and now - run.waiting_since >= LONG_WAIT for run in live))


def line_up(
    queued: Sequence[Entrant], live: Sequence[Entrant], slots: int, served: Mapping[str, datetime]
) -> list[Spot]:
    """`queued` is oldest first, and `served` says when each person's latest run started."""
    folders, ready, held_back = _Folders(), [], []
    for run in live:
        folders.take(run)
    for run in sorted(queued, key=lambda run: not run.begun):
        if run.barred:
            if run.begun:
                folders.take(run)
            held_back.append(Spot(run.id, run.barred))
        elif ahead := folders.holder(run):
            held_back.append(Spot(run.id, "Another run has its turn in the same folder first.", ahead))
        else:
            folders.take(run)
            ready.append(run)
    free = slots - len(live)
    return [
        Spot(run.id) if place < free else Spot(run.id, "It waits for a free slot.", wants_slot=True)
        for place, run in enumerate(_fairly(ready, live, served))
    ] + held_back


def _fairly(
    ready: list[Entrant], live: Sequence[Entrant], served: Mapping[str, datetime]
) -> Iterator[Entrant]:
    """Next is whoever holds the fewest slots and, among those, has gone the longest without a new one."""
    lines: defaultdict[str, deque[Entrant]] = defaultdict(deque)
    for run in ready:
        lines[run.person].append(run)
    held = Counter(run.person for run in live)
    people = sorted(lines, key=lambda person: served[person].timestamp() if person in served else 0)
    while people:
        people.remove(person := min(people, key=lambda person: held[person]))
        yield lines[person].popleft()
        held[person] += 1
        if lines[person]:
            people.append(person)


class _Folders:
    """Two runs share a folder if one's is the other's, or lies inside it."""

    def __init__(self) -> None:
        self._taken: dict[PurePosixPath, str] = {}
        self._around: dict[PurePosixPath, str] = {}

    def take(self, run: Entrant) -> None:
        if run.folder:
            self._taken[folder := PurePosixPath(run.folder)] = run.id
            self._around |= dict.fromkeys(folder.parents, run.id)

    def holder(self, run: Entrant) -> str | None:
        if not run.folder:
            return None
        folder = PurePosixPath(run.folder)
        above = (self._taken[path] for path in (folder, *folder.parents) if path in self._taken)
        return next(above, self._around.get(folder))
