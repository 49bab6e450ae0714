"""The index on SQLite.

A passage's rowid is its conversation's number and then its `seq`, so a search for a common word can name
the conversations without a join for each of its many passages.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Integer, bindparam, column, text

from workyard.history.passages.words import CLOSE, OPEN, query
from workyard.history.tables import tallies

EVERY_PASSAGE = text("SELECT rowid >> 32 AS number, rowid & 0xffffffff AS seq, text FROM passages")
ADD_PASSAGE = text("INSERT INTO passages (rowid, text) VALUES (:number << 32 | :seq, :text)")

_ROWID = "(SELECT number << 32 | :seq FROM tallies WHERE conversation = :conversation)"
_PUT = text(f"INSERT OR REPLACE INTO passages (rowid, text) VALUES ({_ROWID}, :text)")
_REMOVE = text(f"DELETE FROM passages WHERE rowid = {_ROWID}")
_HITS = "FROM passages WHERE passages MATCH :query"
_NEAR = f"{_HITS} AND rowid >= :first << 32 AND rowid < (:last + 1) << 32"
_LATEST = text(
    f"SELECT rowid >> 32, highlight(passages, 0, :open, :close) {_NEAR} AND +rowid IN "
    f"(SELECT max(rowid) {_NEAR} AND rowid >> 32 IN :numbers GROUP BY rowid >> 32)"
).bindparams(bindparam("numbers", expanding=True))


def put(db: Connection, conversation: str, seq: int, said: str) -> None:
    db.execute(_PUT, {"conversation": conversation, "seq": seq, "text": said})


def remove(db: Connection, conversation: str, seq: int) -> None:
    db.execute(_REMOVE, {"conversation": conversation, "seq": seq})


def says(typed: str) -> ColumnElement[bool]:
    numbers = text(f"SELECT DISTINCT rowid >> 32 AS number {_HITS}").bindparams(query=query(typed))
    # The sum has SQLite walk the conversations latest first, and not sort thousands of matches.
    return (tallies.c.number + 0).in_(numbers.columns(column("number", Integer)))


def latest(db: Connection, typed: str, numbers: Collection[int]) -> dict[int, str]:
    among = {"numbers": [*numbers], "first": min(numbers), "last": max(numbers)}
    found = db.execute(_LATEST, {"query": query(typed), "open": OPEN, "close": CLOSE, **among})
    return dict(found.all())
