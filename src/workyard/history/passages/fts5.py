"""The index on SQLite.

A passage's rowid is its conversation's number and then its `seq`, so a search for a common word can name
the conversations without a join for each of its many passages.
"""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, column, func, select, text

from workyard.conversations.tables import conversations
from workyard.history.passages.words import query
from workyard.history.tables import tallies

FEW_MATCHES = 500
RECENT, TRIED_FOR_EACH = 2_000, 10
"""A search first tries some of the server's latest conversations: so many for each that it must find."""

EVERY_PASSAGE = text("SELECT rowid >> 32 AS number, rowid & 0xffffffff AS seq, text FROM passages")
ADD_PASSAGE = text("INSERT INTO passages (rowid, text) VALUES (:number << 32 | :seq, :text)")

_ROWID = "(SELECT number << 32 | :seq FROM tallies WHERE conversation = :conversation)"
_PUT = text(f"INSERT OR REPLACE INTO passages (rowid, text) VALUES ({_ROWID}, :text)")
_REMOVE = text(f"DELETE FROM passages WHERE rowid = {_ROWID}")
_HITS = "FROM passages WHERE passages MATCH :query"
_NUMBERS = text(f"SELECT json_group_array(DISTINCT rowid >> 32) {_HITS}")
_LAST_HITS = text(
    f"SELECT rowid >> 32, max(rowid) {_HITS} AND rowid >= :first << 32 AND rowid < (:last + 1) << 32 "
    "AND +rowid NOT BETWEEN (:below + 1) << 32 AND :above << 32 "
    "AND rowid >> 32 IN (SELECT value FROM json_each(:numbers)) GROUP BY rowid >> 32"
)
_TEXT = text("SELECT text FROM passages WHERE rowid = :rowid")
_TIMES = select(conversations.c.updated_at).order_by(conversations.c.updated_at.desc()).limit(RECENT)
_RECENTLY = select(func.min(_TIMES.subquery().c.updated_at)).scalar_subquery()


def put(db: Connection, conversation: str, seq: int, said: str) -> None:
    db.execute(_PUT, {"conversation": conversation, "seq": seq, "text": said})


def remove(db: Connection, conversation: str, seq: int) -> None:
    db.execute(_REMOVE, {"conversation": conversation, "seq": seq})


def find(db: Connection, typed: str, listed: Select[Any], start: int, stop: int) -> dict[int, str]:
    """A common word fills the page from the latest conversations, so its other hits are never listed."""
    recent = listed.where(conversations.c.updated_at >= _RECENTLY).limit(stop * TRIED_FOR_EACH)
    page = _last_hits(db, typed, db.scalars(recent).all())[start:stop]
    if len(page) < stop - start:
        page = _last_hits(db, typed, db.scalars(listed.where(_says(db, typed)).slice(start, stop)).all())
    return {rowid >> 32: db.scalars(_TEXT, {"rowid": rowid}).one() for rowid in page}


def _last_hits(db: Connection, typed: str, numbers: Sequence[int]) -> list[int]:
    """The rowid of each conversation's latest passage that matches, if it has one."""
    if not numbers:
        return []
    # An old conversation that was taken up again lies far from the rest. The hits between need no looking up.
    below, above = max(pairwise(sorted(numbers)), key=lambda pair: pair[1] - pair[0], default=(0, 0))
    among = {"numbers": json.dumps(numbers), "first": min(numbers), "last": max(numbers)}
    among |= {"below": below, "above": above}
    last: dict[int, int] = dict(db.execute(_LAST_HITS, {"query": query(typed), **among}).all())
    return [last[number] for number in numbers if number in last]


def _says(db: Connection, typed: str) -> ColumnElement[bool]:
    found = db.scalar(_NUMBERS, {"query": query(typed)})
    numbers = text("SELECT value FROM json_each(:found)").bindparams(found=found).columns(column("value"))
    # A few matches are sorted. With more, the sum has SQLite walk the conversations latest first.
    return (tallies.c.number if found.count(",") < FEW_MATCHES else tallies.c.number + 0).in_(numbers)
