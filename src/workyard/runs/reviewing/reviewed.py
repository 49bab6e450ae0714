"""An ended run as its reviewers find it, and the names by which they point at its files and hunks."""

import os
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Row

from workyard.computer.descriptors import printable
from workyard.computer.diffs import Edit, Hunk, without
from workyard.computer.snapshotting import Altered, Comparison, Snapshots
from workyard.computer.versions import Version
from workyard.conversations.redaction import is_secret
from workyard.errors import Conflict, NotFound
from workyard.events import TurnEnded
from workyard.operations import Caller, Services
from workyard.projects.roles import member_of
from workyard.runs.evidence import ending_of
from workyard.runs.records import RunAction, find_run, rights
from workyard.values.changes import Span
from workyard.workspaces.machines import snapshots_of

WHOLE_FILE = ""
"""In the place of a hunk's id."""


@dataclass(frozen=True)
class Reviewed:
    row: Row[Any]
    can: list[RunAction]
    span: Span | None
    snapshots: Snapshots
    comparison: Comparison

    def find(self, file: str) -> Altered:
        for found in self.comparison.files:
            if file_id(found.path) == file:
                if is_secret(found.path) and "review" not in self.can:
                    raise NotFound("A secret file is shown only to those who may review the run.")
                return found
        raise NotFound("The run changed no such file.")


@asynccontextmanager
async def reviewing(
    services: Services, caller: Caller, run: str, action: RunAction | None
) -> AsyncIterator[Reviewed]:
    def read(db: Connection) -> tuple[Row[Any], list[RunAction], TurnEnded | None]:
        row = find_run(db, caller, run, action)
        return row, rights(member_of(db, caller, row.project), row), ending_of(db, run)

    row, can, ending = await services.database.read(read)
    span = ending.span if ending else None
    if row.phase != "ended":
        raise Conflict(
            "This run has not ended, so it has no diff yet.", tip=f"See `workyard runs wait {run}`."
        )
    if ending and ending.unconfirmed:
        raise Conflict(
            "This run was stopped while its computer was out of reach. Its diff comes when that is back."
        )
    if ending and not (span and row.folder):
        raise Conflict("This run has no diff, since its folder could not be recorded when it ended.")
    computer, root = (row.computer, row.folder) if span else (services.computer, "/")
    async with snapshots_of(services, computer, root) as snapshots:
        comparison = await snapshots.compare(span) if span else Comparison((), {})
        yield Reviewed(row, can, span, snapshots, comparison)


def file_id(path: str) -> str:
    """A path need not be UTF-8, and two may look alike once they are escaped."""
    return sha256(os.fsencode(path)).hexdigest()[:20]


def hunk_id(hunk: Hunk) -> str:
    """The lines that it covers, so that a stored rejection means the same however diffs are later made."""
    old, new = hunk.covered
    return f"{old.start}-{old.stop}.{new.start}-{new.stop}"


def edit_in(hunk: str) -> Edit:
    old, old_end, new, new_end = map(int, re.split("[-.]", hunk))
    return Edit(range(old, old_end), range(new, new_end))


def kept(old: Version | None, new: Version | None, rejected: Collection[str]) -> Version | None:
    """What is left of a change once these hunks are taken back."""
    if WHOLE_FILE in rejected:
        return old
    if old and new and rejected:
        return new._replace(content=without(old.content, new.content, map(edit_in, rejected)))
    return new


def uncovered(comparison: Comparison) -> list[str]:
    return [f"{printable(path)} ({reason})" for path, reason in comparison.others.items()]
