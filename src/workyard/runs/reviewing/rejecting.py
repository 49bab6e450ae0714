"""Rejecting a run's change to a file, or a hunk of it, which takes it back in the run's folder."""

import asyncio
import re

from sqlalchemy import Connection, delete, insert

from workyard.computer.descriptors import printable
from workyard.computer.versions import Version, are_files
from workyard.conversations.holds import folder_taken
from workyard.conversations.redaction import is_secret
from workyard.errors import Conflict, InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.runs.evidence import ending_of
from workyard.runs.reviewing.changes import hunks_between, readable
from workyard.runs.reviewing.review import LivesOn, RunReview, get_review, rejected_hunks
from workyard.runs.reviewing.reviewed import WHOLE_FILE, Reviewed, hunk_id, kept, reviewing
from workyard.runs.reviewing.tables import rejections
from workyard.store.schema import now
from workyard.workspaces.machines import machine_of

BUSY_SECONDS = 5
MAX_QUOTED_LINES = 20
MAX_QUOTED_CHARS = 200

_MAY_COMMIT = re.compile(r"\b(commit|merge|cherry-pick|rebase|revert|am)\b")


class ChangePart(Body):
    file: str
    """An id from the run's changes."""
    hunk: str | None = None
    """An id from the file's diff. With none, the whole file."""


@operation("POST", "/runs/{run}/reject")
async def reject_change(services: Services, caller: Caller, run: str, body: ChangePart) -> RunReview:
    """It is a conflict if the file has changed since, or if another run has the folder."""
    await asyncio.shield(_decide(services, caller, run, body, reject=True))
    return await get_review(services, caller, run)


@operation("POST", "/runs/{run}/restore")
async def restore_change(services: Services, caller: Caller, run: str, body: ChangePart) -> RunReview:
    """Take back a rejection. Restoring a file restores all its hunks."""
    await asyncio.shield(_decide(services, caller, run, body, reject=False))
    return await get_review(services, caller, run)


async def _decide(services: Services, caller: Caller, run: str, part: ChangePart, *, reject: bool) -> None:
    """The file changes first. If its row is then lost to a crash, asking again writes the row."""
    async with reviewing(services, caller, run, "review") as found:
        file, hunk = found.find(part.file), part.hunk or WHOLE_FILE
        path = printable(file.path)
        old, new = await found.snapshots.versions([file.old, file.new])
        quote = await asyncio.to_thread(_quote, old, new, hunk) if reject and hunk else ""
        lives_on = await _lives_on(services, found, file.path, old, new) if reject else None

        def rejected_so_far(db: Connection) -> set[str]:
            if taken := folder_taken(db, found.row.computer, found.row.folder):
                raise Conflict(taken)
            return rejected_hunks(db, run)[part.file]

        def note(db: Connection) -> None:
            gone = rejections.c.hunk.in_(before - after)
            db.execute(delete(rejections).filter_by(run=run, file=part.file).where(gone))
            if reject:
                fields = {"path": path, "quote": "" if is_secret(path) else quote, "lives_on": lives_on}
                fields |= {"run": run, "file": part.file, "hunk": hunk, "author": caller.person}
                db.execute(insert(rejections).values(created_at=now(), **fields))
            did = "run.change_rejected" if reject else "run.change_restored"
            record(db, caller, found.row.project, did, f"{path} in {found.row.title}")

        await services.database.read(rejected_so_far)  # the run's command may hold the lock for long
        async with found.snapshots.exclusive(BUSY_SECONDS):
            before = await services.database.read(rejected_so_far)
            if (after := _with_verdict(before, hunk, reject=reject)) == before:
                return
            await found.snapshots.swap(file, kept(old, new, before), kept(old, new, after))
            await services.database.write(note)
    services.hub.changed("runs", found.row.project)
    services.hub.changed("workspaces", found.row.project)


def _with_verdict(rejected: set[str], hunk: str, *, reject: bool) -> set[str]:
    if hunk == WHOLE_FILE:
        return {WHOLE_FILE} if reject else set()
    if WHOLE_FILE in rejected:
        raise Conflict("The whole file is rejected. Restore it first.")
    return rejected | {hunk} if reject else rejected - {hunk}


def _quote(old: Version | None, new: Version | None, wanted: str) -> str:
    if not are_files(old, new):
        raise InvalidInput("A link, or a file that was added or deleted, can only be rejected whole.")
    for hunk in hunks_between(old, new):
        if hunk_id(hunk) == wanted:
            changed = [(mark, line) for mark, line in hunk.lines if mark != " "]
            lines = [mark + readable(line)[:MAX_QUOTED_CHARS] for mark, line in changed[:MAX_QUOTED_LINES]]
            return "\n".join([hunk.header, *lines, *["…"] * (len(changed) > len(lines))]).replace("\0", "")
    raise InvalidInput("The file's diff has no such hunk.")


async def _lives_on(
    services: Services, found: Reviewed, path: str, old: Version | None, new: Version | None
) -> LivesOn | None:
    """The evidence says whether the run may have committed at all, and Git whether this file was in it."""
    if (ending := await services.database.read(lambda db: ending_of(db, found.row.id))) is None:
        return None
    seen = ending.evidence
    commits: list[tuple[LivesOn, str]] = [
        ("pushed", did.commit) for did in seen.git if did.did == "pushed" and did.commit
    ]
    if any(did.did == "committed" for did in seen.git) or any(
        _MAY_COMMIT.search(ran.command) for ran in seen.commands
    ):
        commits.append(("committed", "HEAD"))
    repositories = (await machine_of(services, found.row.computer)).repositories
    for state, commit in commits:
        if await repositories.has_changed(found.row.folder, commit, path, old, new):
            return state
    return None
