"""What people have made of a run's diff. It is kept beside the run, whose own record stays as it was."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, Table, select

from workyard.conversations.redaction import is_secret
from workyard.operations import Caller, Services, operation
from workyard.projects.people import Person
from workyard.projects.roles import member_of
from workyard.projects.tables import people
from workyard.runs.records import find_run, rights
from workyard.runs.reviewing.tables import comments, rejections
from workyard.values import Value

MAX_SENT_REJECTIONS = 100

Side = Literal["old", "new"]
LivesOn = Literal["committed", "pushed"]


class Remark(Value):
    file: str
    path: str
    author: Person
    sent_to: str | None
    """The follow-up that was told of it."""
    created_at: datetime


class Rejection(Remark):
    hunk: str | None
    """With none, the whole file."""
    lives_on: LivesOn | None
    """Rejecting changes only files, so a commit that the run made, or pushed, still has the change."""


class ReviewComment(Remark):
    id: str
    side: Side
    """Whether `line` counts in the file before the run or after it."""
    line: int
    text: str
    can: list[Literal["edit", "delete"]]


class RunReview(Value):
    rejections: list[Rejection]
    comments: list[ReviewComment]


@operation("GET", "/runs/{run}/review")
async def get_review(services: Services, caller: Caller, run: str) -> RunReview:
    def read(db: Connection) -> RunReview:
        row = find_run(db, caller, run, "inspect")
        reviews = "review" in rights(member_of(db, caller, row.project), row)
        rejected = [Rejection(**one | {"hunk": one["hunk"] or None}) for one in _remarks(db, rejections, run)]
        said = [
            ReviewComment(
                **one, can=["edit", "delete"] if reviews and one["author"].id == caller.person else []
            )
            for one in _remarks(db, comments, run)
            if reviews or not is_secret(one["path"])
        ]
        return RunReview(rejections=rejected, comments=said)

    return await services.database.read(read)


def _remarks(db: Connection, table: Table, run: str) -> Iterable[dict[str, Any]]:
    query = select(table, people.c.name, people.c.email).join(people).where(table.c.run == run)
    for row in db.execute(query.order_by(table.c.created_at)):
        yield row._asdict() | {"author": Person(id=row.author, name=row.name, email=row.email)}


def rejected_hunks(db: Connection, run: str) -> defaultdict[str, set[str]]:
    """By file."""
    found = defaultdict(set)
    for file, hunk in db.execute(select(rejections.c.file, rejections.c.hunk).filter_by(run=run)):
        found[file].add(hunk)
    return found


def send_notes(db: Connection, run: str, follow_up: str) -> str:
    """The comments and rejections not yet sent, in words for the model. They now count as sent."""

    def take(table: Table) -> list[Row[Any]]:
        unsent = table.update().filter_by(run=run, sent_to=None).values(sent_to=follow_up)
        return sorted(db.execute(unsent.returning(table)), key=lambda row: (row.path, row.created_at))

    parts = []
    if said := take(comments):
        parts += ["Your earlier work was reviewed. Deal with each of these comments.", *map(_comment, said)]
    if rejected := take(rejections):
        parts.append(
            "The reviewer rejected these changes, and they have been taken back in the folder. "
            "Do not make them again unless a comment asks for it."
        )
        parts += map(_rejection, rejected[:MAX_SENT_REJECTIONS])
        if len(rejected) > MAX_SENT_REJECTIONS:
            parts.append(f"There are {len(rejected) - MAX_SENT_REJECTIONS:,} more.")
        if any(row.lives_on for row in rejected):
            parts.append("Some had been committed. Commit their removal too, if you may make commits.")
    return "\n\n".join(parts)


def _comment(row: Row[Any]) -> str:
    where = f"line {row.line}" if row.side == "new" else f"line {row.line} as it was before your change"
    return f"On {row.path}, {where}:{_quoted(row.quote)}\n\n{row.text}"


def _rejection(row: Row[Any]) -> str:
    what = f"This part of {row.path}" if row.hunk else f"All of your change to {row.path}"
    return what + (f" (already {row.lives_on})" if row.lives_on else "") + _quoted(row.quote)


def _quoted(lines: str) -> str:
    return "\n" + "".join(f"\n    {line}" for line in lines.splitlines()) if lines else ""
