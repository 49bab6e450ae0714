"""The index on SQLite.

A passage's rowid is its conversation's number and then its `seq`, so a search for a common word can name
the conversations without a join for each of its many passages.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, bindparam, column, text

from workyard.history.passages.words import query
from workyard.history.tables import tallies

FEW_MATCHES = 500

EVERY_PASSAGE = text("SELECT rowid >> 32 AS number, rowid & 0xffffffff AS seq, text FROM passages")
ADD_PASSAGE = text("INSERT INTO passages (rowid, text) VALUES (:number << 32 | :seq, :text)")

_ROWID = "(SELECT number << 32 | :seq FROM tallies WHERE conversation = :conversation)"
_PUT = text(f"INSERT OR REPLACE INTO passages (rowid, text) VALUES ({_ROWID}, :text)")
_REMOVE = text(f"DELETE FROM passages WHERE rowid = {_ROWID}")
_HITS = "FROM passages WHERE passages MATCH :query"
_NUMBERS = text(f"SELECT json_group_array(DISTINCT rowid >> 32) {_HITS}")
_LATEST = text(
    f"SELECT rowid >> 32, text FROM passages WHERE rowid IN (SELECT max(rowid) {_HITS} "
    "AND rowid >= :first << 32 AND rowid < (:last + 1) << 32 "
    "AND rowid >> 32 IN :numbers GROUP BY rowid >> 32)"
).bindparams(bindparam("numbers", expanding=True))


def put(db: Connection, conversation: str, seq: int, said: str) -> None:
    db.execute(_PUT, {"conversation": conversation, "seq": seq, "text": said})


def remove(db: Connection, conversation: str, seq: int) -> None:
    db.execute(_REMOVE, {"conversation": conversation, "seq": seq})


def says(db: Connection, typed: str) -> ColumnElement[bool]:
    found = db.scalar(_NUMBERS, {"query": query(typed)})
    numbers = text("SELECT value FROM json_each(:found)").bindparams(found=found).columns(column("value"))
    # A few matches are sorted. With more, the sum has SQLite walk the conversations latest first.
    return (tallies.c.number if found.count(",") < FEW_MATCHES else tallies.c.number + 0).in_(numbers)


def latest(db: Connection, typed: str, numbers: Collection[int]) -> dict[int, str]:
    among = {"numbers": [*numbers], "first": min(numbers), "last": max(numbers)}
    return dict(db.execute(_LATEST, {"query": query(typed), **among}).all())
