"""Comments on the lines of a run's diff."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints
from sqlalchemy import Connection, Row, delete, func, insert, select

from workyard.computer.descriptors import printable
from workyard.computer.diffs import is_binary, lines_of
from workyard.computer.versions import content_of
from workyard.conversations.redaction import is_secret
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.runs.records import find_run
from workyard.runs.reviewing.changes import readable
from workyard.runs.reviewing.review import RunReview, Side, get_review
from workyard.runs.reviewing.reviewed import reviewing
from workyard.runs.reviewing.tables import comments
from workyard.store.schema import new_id, now

MAX_COMMENTS = 200
MAX_COMMENT_CHARS = 2_000
MAX_QUOTED_CHARS = 300


class CommentText(Body):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_COMMENT_CHARS)]


class NewComment(CommentText):
    file: str
    """An id from the run's changes."""
    line: int = Field(gt=0)
    side: Side = "new"
    """`old` is for a line that was removed."""


@operation("POST", "/runs/{run}/comments")
async def add_comment(services: Services, caller: Caller, run: str, body: NewComment) -> RunReview:
    async with reviewing(services, caller, run, "review") as found:
        file = found.find(body.file)
        [version] = await found.snapshots.versions([file.new if body.side == "new" else file.old])
    lines, path = lines_of(content_of(version)), printable(file.path)
    if is_binary(content_of(version)) or body.line > len(lines):
        raise InvalidInput(
            f"{path} had no line {body.line} {'after' if body.side == 'new' else 'before'} the run."
        )
    quote = "" if is_secret(path) else readable(lines[body.line - 1])[:MAX_QUOTED_CHARS].replace("\0", "")

    def add(db: Connection) -> None:
        find_run(db, caller, run, "review")
        if db.scalars(select(func.count()).select_from(comments).filter_by(run=run)).one() >= MAX_COMMENTS:
            raise Conflict(f"This run has {MAX_COMMENTS} comments, which is the limit.")
        fields = dict(body) | {"path": path, "quote": quote, "author": caller.person, "created_at": now()}
        db.execute(insert(comments).values(id=new_id("n"), run=run, **fields))

    await services.database.write(add)
    services.hub.changed("runs", found.row.project)
    return await get_review(services, caller, run)


@operation("PATCH", "/runs/{run}/comments/{comment}")
async def update_comment(
    services: Services, caller: Caller, run: str, comment: str, body: CommentText
) -> RunReview:
    """One that was sent to a follow-up will be sent to the next, too."""

    def edit(db: Connection) -> Row[Any]:
        row = _run_of_own(db, caller, run, comment)
        db.execute(comments.update().filter_by(id=comment).values(text=body.text, sent_to=None))
        return row

    services.hub.changed("runs", (await services.database.write(edit)).project)
    return await get_review(services, caller, run)


@operation("DELETE", "/runs/{run}/comments/{comment}")
async def delete_comment(services: Services, caller: Caller, run: str, comment: str) -> RunReview:
    def remove(db: Connection) -> Row[Any]:
        row = _run_of_own(db, caller, run, comment)
        db.execute(delete(comments).filter_by(id=comment))
        return row

    services.hub.changed("runs", (await services.database.write(remove)).project)
    return await get_review(services, caller, run)


def _run_of_own(db: Connection, caller: Caller, run: str, comment: str) -> Row[Any]:
    row = find_run(db, caller, run, "review")
    if not db.scalar(select(comments.c.id).filter_by(id=comment, run=run, author=caller.person)):
        raise NotFound("There is no such comment, or it is someone else's.")
    return row
