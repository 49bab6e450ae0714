"""The index on PostgreSQL, whose own text search reads words otherwise and cannot hold a long message.

An index of the words' first letters narrows the passages down, and their words in order settle it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Integer,
    Select,
    Text,
    and_,
    column,
    delete,
    false,
    func,
    insert,
    select,
    table,
    tuple_,
)

from workyard.history.passages import fts5
from workyard.history.passages.words import words_of
from workyard.history.tables import tallies

_STEM_LENGTHS = (1, 2, 4, 8)

passages = table(
    "passages",
    column("number", Integer),
    column("seq", Integer),
    column("text", Text),
    column("words", Text),
    column("stems", ARRAY(Text)),
)


def put(db: Connection, conversation: str, seq: int, said: str) -> None:
    remove(db, conversation, seq)
    db.execute(insert(passages).values(number=_number_of(conversation), seq=seq, **_entries([said])[0]))


def remove(db: Connection, conversation: str, seq: int) -> None:
    db.execute(delete(passages).filter_by(number=_number_of(conversation), seq=seq))


def find(db: Connection, typed: str, listed: Select[Any], start: int, stop: int) -> dict[int, str]:
    matches = _matches(typed)
    saying = listed.where(tallies.c.number.in_(select(passages.c.number).where(matches)))
    numbers = db.scalars(saying.slice(start, stop)).all()
    last = select(passages.c.number, func.max(passages.c.seq)).group_by(passages.c.number)
    last = last.where(passages.c.number.in_(numbers), matches).correlate(None)
    wanted = tuple_(passages.c.number, passages.c.seq).in_(last)
    texts = dict(db.execute(select(passages.c.number, passages.c.text).where(wanted)).all())
    return {number: texts[number] for number in numbers}


def copy_from_sqlite(source: Connection, target: Connection) -> None:
    for rows in source.execute(fts5.EVERY_PASSAGE).partitions(500):
        entries = zip(rows, _entries([row.text for row in rows]), strict=True)
        target.execute(insert(passages), [row._asdict() | entry for row, entry in entries])


def copy_to_sqlite(source: Connection, target: Connection) -> None:
    every = select(passages.c.number, passages.c.seq, passages.c.text).execution_options(yield_per=500)
    for rows in source.execute(every).partitions():
        target.execute(fts5.ADD_PASSAGE, [row._asdict() for row in rows])


def _entries(texts: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {"text": text, "words": _spelt(words), "stems": _stems(words)}
        for text, words in zip(texts, words_of(texts), strict=True)
    ]


def _matches(typed: str) -> ColumnElement[bool]:
    if not (phrases := [phrase for phrase in words_of(typed.split()) if phrase]):
        return false()
    return and_(
        passages.c.stems.bool_op("@>")(_stems(word for phrase in phrases for word in phrase)),
        *(func.strpos(passages.c.words, _spelt(phrase)) > 0 for phrase in phrases),
    )


def _spelt(words: Iterable[str]) -> str:
    return "".join(f" {word}" for word in words)


def _stems(words: Iterable[str]) -> list[str]:
    return [*{word[:length] for word in set(words) for length in _STEM_LENGTHS if length <= len(word)}]


def _number_of(conversation: str) -> ColumnElement[int]:
    return select(tallies.c.number).filter_by(conversation=conversation).scalar_subquery()
