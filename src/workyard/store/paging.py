"""Reading a list that grows without bound, a page at a time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Column, Connection, Row, Select, tuple_

from workyard.errors import InvalidInput

PageSize = Annotated[int, Field(gt=0, le=200)]

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def latest_first(
    db: Connection, query: Select[Any], when: Column[datetime], before: str | None, limit: int
) -> tuple[Sequence[Row[Any]], str | None]:
    """A page, and its `next`. That is a place in the order, so it holds when its row moves or is deleted."""
    key = when.table.c.id
    if before:
        if not (place := re.fullmatch(r"([0-9]{1,17})-([!-~]{1,80})", before)):
            raise InvalidInput("`before` takes the `next` of an earlier page.")
        query = query.where(tuple_(when, key) < (_EPOCH + int(place[1]) * _TICK, place[2]))
    rows = db.execute(query.order_by(when.desc(), key.desc()).limit(limit + 1)).all()
    if len(rows) <= limit:
        return rows, None
    last = rows[limit - 1]._mapping
    return rows[:limit], f"{(last[when] - _EPOCH) // _TICK}-{last[key]}"
