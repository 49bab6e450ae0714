"""A run's diff: its folder at its start against its folder at its end. No review ever alters it."""

import asyncio
import time
from collections.abc import Iterator
from itertools import count
from typing import Literal

from workyard.computer.descriptors import printable
from workyard.computer.diffs import (
    MAX_DIFF_LINE_CHARS,
    Hunk,
    compare,
    edits_between,
    hunks_of,
    is_binary,
    kind_of_change,
    lines_of,
)
from workyard.computer.snapshotting import Altered, Snapshots
from workyard.computer.versions import LINK, Version, are_files, content_of
from workyard.conversations.redaction import is_secret
from workyard.operations import Caller, Services, operation
from workyard.runs.reviewing.flags import flags_of
from workyard.runs.reviewing.reviewed import file_id, hunk_id, reviewing, uncovered
from workyard.values import Value

MAX_FILES = 2_000
MAX_UNCOVERED = 200
MAX_COUNTING_SECONDS = 3
MAX_SHOWN_LINES = 20_000
MAX_SHOWN_CHARS = 2_000_000


class RunFile(Value):
    id: str
    path: str
    """With bytes that are not UTF-8 escaped."""
    change: Literal["added", "modified", "deleted"]
    lines_added: int | None
    """`None`, like `lines_removed`, if it is not text or there was no time to count."""
    lines_removed: int | None
    note: str | None
    """What its lines cannot show, such as a new mode."""
    secret: bool


class RunChanges(Value):
    files: list[RunFile]
    """By path. Where there are too many, the flagged ones are still listed."""
    more_files: int
    uncovered: list[str]
    """What else changed, each with why it has no diff."""


class DiffLine(Value):
    old: int | None
    """Its number before the run. An added line has none."""
    new: int | None
    text: str
    """Without its end, clipped if it is long, and with bytes that are not UTF-8 escaped."""
    end: Literal["lf", "crlf", "none"]


class DiffHunk(Value):
    id: str
    lines: list[DiffLine]


class FileDiff(Value):
    binary: bool
    divisible: bool
    """Whether its hunks can be rejected one by one."""
    hunks: list[DiffHunk]
    cut: bool
    """Whether there is more than is shown. The patch has it all."""


@operation("GET", "/runs/{run}/changes")
async def get_run_changes(services: Services, caller: Caller, run: str) -> RunChanges:
    async with reviewing(services, caller, run, None) as found:
        flagged = {flag.path for flag in await flags_of(services, found.row, found.span)}
        changed, others = found.comparison.files, uncovered(found.comparison)
        listed = sorted(sorted(changed, key=lambda file: printable(file.path) not in flagged)[:MAX_FILES])
        deadline = time.monotonic() + MAX_COUNTING_SECONDS
        files = [await _describe(found.snapshots, file, time.monotonic() < deadline) for file in listed]
    if len(others) > MAX_UNCOVERED:
        others[MAX_UNCOVERED:] = [f"and {len(others) - MAX_UNCOVERED:,} more"]
    return RunChanges(files=files, more_files=len(changed) - len(files), uncovered=others)


@operation("GET", "/runs/{run}/changes/{file}")
async def get_run_diff(services: Services, caller: Caller, run: str, file: str) -> FileDiff:
    """`file` is an id from the run's changes."""
    async with reviewing(services, caller, run, "inspect") as found:
        altered = found.find(file)
        return await asyncio.to_thread(_diff, *await found.snapshots.versions([altered.old, altered.new]))


def hunks_between(old: Version | None, new: Version | None) -> Iterator[Hunk]:
    before, after = content_of(old), content_of(new)
    if not (is_binary(before) or is_binary(after)):
        yield from hunks_of(lines_of(before), lines_of(after), edits_between(before, after))


def readable(line: bytes) -> str:
    text = line.removesuffix(b"\r\n").removesuffix(b"\n").decode(errors="backslashreplace")
    return f"{text[:MAX_DIFF_LINE_CHARS]} [line clipped]" if len(text) > MAX_DIFF_LINE_CHARS else text


async def _describe(snapshots: Snapshots, file: Altered, counting: bool) -> RunFile:
    counted = None
    if counting:
        before, after = map(content_of, await snapshots.versions([file.old, file.new]))
        counted = await asyncio.to_thread(compare, "", before, after, diff=False)
    return RunFile(
        id=file_id(file.path),
        path=printable(file.path),
        change=kind_of_change(file.old is not None, file.new is not None),
        lines_added=counted.lines_added if counted else None,
        lines_removed=counted.lines_removed if counted else None,
        note=_note(file.old.mode if file.old else None, file.new.mode if file.new else None),
        secret=is_secret(file.path),
    )


def _note(old: int | None, new: int | None) -> str | None:
    if old is not None and new is not None and old != new:
        if LINK in (old, new):
            return "A link became a file" if old == LINK else "A file became a link"
        return f"Mode changed from {old:o} to {new:o}"
    if LINK in (old, new):
        return "A symbolic link"
    return "Executable" if old is None and new and new & 0o111 else None


def _diff(old: Version | None, new: Version | None) -> FileDiff:
    hunks: list[DiffHunk] = []
    lines = chars = 0
    cut = False
    for hunk in hunks_between(old, new):
        shown = []
        for line in _numbered(hunk):
            lines, chars = lines + 1, chars + len(line.text)
            if cut := lines > MAX_SHOWN_LINES or chars > MAX_SHOWN_CHARS:
                break
            shown.append(line)
        if shown:
            hunks.append(DiffHunk(id=hunk_id(hunk), lines=shown))
        if cut:
            break
    binary = is_binary(content_of(old)) or is_binary(content_of(new))
    return FileDiff(binary=binary, divisible=are_files(old, new) and not binary, hunks=hunks, cut=cut)


def _numbered(hunk: Hunk) -> Iterator[DiffLine]:
    old, new = (count(lines.start + 1) for lines in hunk.covered)
    for mark, line in hunk.lines:
        yield DiffLine(
            old=None if mark == "+" else next(old),
            new=None if mark == "-" else next(new),
            text=readable(line),
            end="crlf" if line.endswith(b"\r\n") else "lf" if line.endswith(b"\n") else "none",
        )
