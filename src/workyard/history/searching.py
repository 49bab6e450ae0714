"""The index of what was said. It finds the same passages on SQLite and on PostgreSQL."""

import re
from typing import Any, Protocol

from sqlalchemy import Connection, Select

from workyard.history.passages import fts5, gin
from workyard.history.passages.words import BREAK, CLOSE, OPEN, indexable, marked
from workyard.values import Value

SNIPPET_LEAD, SNIPPET_CHARS = 30, 160


class SnippetPiece(Value):
    text: str
    hit: bool
    """Whether it is what was sought."""


class _Index(Protocol):
    def put(self, db: Connection, conversation: str, seq: int, said: str) -> None: ...
    def remove(self, db: Connection, conversation: str, seq: int) -> None: ...
    def find(
        self, db: Connection, typed: str, listed: Select[Any], start: int, stop: int
    ) -> dict[int, str]: ...


def index(db: Connection, conversation: str, seq: int, said: str) -> None:
    _index_of(db).put(db, conversation, seq, indexable(said))


def forget(db: Connection, conversation: str, seq: int) -> None:
    _index_of(db).remove(db, conversation, seq)


def find(
    db: Connection, typed: str, listed: Select[Any], start: int, stop: int
) -> dict[int, list[SnippetPiece]]:
    """A page of the conversations in which one passage has a word that begins with each typed one.

    `listed` selects their tallies' numbers, latest first. Each has a snippet of its last such passage.
    """
    found = _index_of(db).find(db, indexable(typed), listed, start, stop)
    passages = zip(found, marked([*found.values()], indexable(typed)), strict=True)
    return {number: _snippet(passage.replace(BREAK, "")) for number, passage in passages}


def _index_of(db: Connection) -> _Index:
    return fts5 if db.dialect.name == "sqlite" else gin


def _snippet(passage: str) -> list[SnippetPiece]:
    """FTS5's own takes quadratic time over a long message."""
    start = max(passage.find(OPEN) - SNIPPET_LEAD, 0)
    end = start + SNIPPET_CHARS
    shown = "…" * (start > 0) + " ".join(passage[start:end].split()) + "…" * (end < len(passage))
    pieces = re.split(f"[{OPEN}{CLOSE}]", shown)
    return [SnippetPiece(text=piece, hit=place % 2 == 1) for place, piece in enumerate(pieces) if piece]
