"""A run's work, less what was rejected, in the forms in which it is brought home."""

import asyncio
import os
from base64 import b64decode, b64encode
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from sqlalchemy import Connection, func, select

from workyard.computer.descriptors import printable
from workyard.computer.patches import patch_of
from workyard.computer.versions import Version, content_of
from workyard.conversations.redaction import is_secret
from workyard.errors import Conflict, TooLarge
from workyard.operations import Blob, Caller, Services, operation
from workyard.runs.evidence import ending_of
from workyard.runs.records import find_run
from workyard.runs.reviewing.flags import NO_GUARANTEE, ReviewFlag, why_flagged
from workyard.runs.reviewing.review import rejected_hunks
from workyard.runs.reviewing.reviewed import file_id, kept, reviewing, uncovered
from workyard.runs.settings import RunKind
from workyard.runs.tables import runs
from workyard.store.schema import events
from workyard.values import Value

MAX_WORK_BYTES = 200_000_000


class FileVersion(Value):
    mode: int
    """A file's permissions or, for a link, 0o120000."""
    base64: str


class WorkFile(Value):
    path: str
    """With bytes that are not UTF-8 escaped."""
    path_base64: str
    versions: list[FileVersion | None]
    """From before the work to what is wanted, through each state that a copy may have been given."""

    @classmethod
    def of(cls, path: str, history: list[Version | None]) -> Self:
        versions = [
            one and FileVersion(mode=one.mode, base64=b64encode(one.content).decode()) for one in history
        ]
        return cls(path=printable(path), path_base64=b64encode(os.fsencode(path)).decode(), versions=versions)

    def unpacked(self) -> tuple[str, list[Version | None]]:
        history = [Version(one.mode, b64decode(one.base64)) if one else None for one in self.versions]
        return os.fsdecode(b64decode(self.path_base64)), history


class WorkSummary(Value):
    runs: list[str]
    """Those whose work it is, the oldest first."""
    kind: RunKind
    folder: str | None
    rejections: int
    flags: list[ReviewFlag]
    left_out: list[str]
    """Changes that are not in it, each with why."""


class RunWork(WorkSummary):
    files: list[WorkFile]


@dataclass
class _Gathered:
    runs: list[str] = field(default_factory=list)
    histories: defaultdict[str, list[Version | None]] = field(default_factory=lambda: defaultdict(list))
    rejections: int = 0
    left_out: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def flags(self) -> list[ReviewFlag]:
        left = ((path, its) for path, its in sorted(self.histories.items()) if its[-1] not in (None, its[0]))
        return [
            ReviewFlag(path=printable(path), reason=why)
            for path, its in left
            if (why := why_flagged(path, its))
        ]


@operation("GET", "/runs/{run}/work")
async def get_run_work(services: Services, caller: Caller, run: str, alone: bool = False) -> RunWork:
    """The content of the files that it changed and, unless `alone`, that the runs it continues did."""
    row = await services.database.read(lambda db: find_run(db, caller, run, "inspect"))
    work = await _gather(services, caller, run, alone=alone)
    files = await asyncio.to_thread(lambda: [WorkFile.of(*file) for file in sorted(work.histories.items())])
    return RunWork(
        runs=work.runs,
        kind=row.kind,
        folder=row.folder,
        files=files,
        rejections=work.rejections,
        flags=work.flags,
        left_out=work.left_out,
    )


@operation("GET", "/runs/{run}/patch")
async def download_patch(
    services: Services, caller: Caller, run: str, alone: bool = False, binary_as_text: bool = False
) -> Blob:
    """The same for `git apply` or `patch -p1`. The latter takes binary files only with `binary_as_text`."""
    work = await _gather(services, caller, run, alone=alone)
    remarks = [f"The work of {', '.join(work.runs)}."]
    remarks += [f"Left out: {what}" for what in work.left_out]
    remarks += [f"May run later: {flag.path} ({flag.reason})" for flag in work.flags]
    head = "".join(f"# {ascii(remark)[1:-1]}\n" for remark in [*remarks, NO_GUARANTEE])

    def write() -> bytes:
        files = in_patch_order(work.histories)
        return b"".join(patch_of(path, its[0], its[-1], as_text=binary_as_text) for path, its in files)

    return Blob(f"{head}\n".encode() + await asyncio.to_thread(write), "text/x-diff", f"{run}.patch")


def in_patch_order(histories: dict[str, list[Version | None]]) -> list[tuple[str, list[Version | None]]]:
    """Deletions come first, since one may make room for a folder, or for a file."""
    return sorted(histories.items(), key=lambda file: (file[1][-1] is not None, file[0]))


async def _gather(services: Services, caller: Caller, run: str, *, alone: bool) -> _Gathered:
    work = _Gathered()
    work.runs, whole = await services.database.read(partial(_line, caller, run, alone))
    if not whole:
        work.left_out.append("the changes of an earlier run (it was deleted)")
    for one in work.runs:
        try:
            await _add(services, caller, one, work)
        except Conflict:
            if one == run:
                raise
            work.left_out.append(f"the changes of {one} (its folder could not be recorded)")
    work.left_out = list(dict.fromkeys(work.left_out))
    return work


def _line(caller: Caller, run: str, alone: bool, db: Connection) -> tuple[list[str], bool]:
    """It and the runs that it continues, and whether that is all those whose history it has."""
    line = [find_run(db, caller, run, "inspect").id]
    while not alone and (earlier := db.scalar(select(runs.c.continues).filter_by(id=line[0]))):
        line.insert(0, earlier)
    endings = select(func.count()).select_from(events).filter_by(conversation=run, type="turn_ended")
    return line, alone or db.scalars(endings).one() <= sum(ending_of(db, one) is not None for one in line)


async def _add(services: Services, caller: Caller, run: str, work: _Gathered) -> None:
    async with reviewing(services, caller, run, None) as found:
        if "inspect" not in found.can:
            work.left_out.append(f"the changes of {run} (you may not see them)")
            return
        rejected = await services.database.read(lambda db: rejected_hunks(db, run))
        work.rejections += sum(map(len, rejected.values()))
        work.left_out += uncovered(found.comparison)
        for file in found.comparison.files:
            if is_secret(file.path) and "review" not in found.can:
                work.left_out.append(f"{printable(file.path)} (secret file)")
                continue
            old, new = await found.snapshots.versions([file.old, file.new])
            history, left = work.histories[file.path], kept(old, new, rejected[file_id(file.path)])
            # A run whose change was all rejected has no say in how the file ends up.
            for version in (old, new, history[-1] if history and left == old else left):
                if not history or history[-1] != version:
                    history.append(version)
                    work.size += len(content_of(version))
            if work.size > MAX_WORK_BYTES:
                raise TooLarge(
                    f"The changed files come to over {MAX_WORK_BYTES // 10**6} MB, which is the limit. "
                    f"Copy them from {found.row.folder}."
                )
