"""Finding typed text in a column, the same on both databases."""

import re

from sqlalchemy import ColumnElement


def holds(column: ColumnElement[str], typed: str) -> ColumnElement[bool]:
    """In any case. The databases know case only from A to Z, so each letter's forms are spelt out."""
    return column.regexp_match("".join(f"(?:{'|'.join(map(re.escape, _forms(each)))})" for each in typed))


def _forms(letter: str) -> list[str]:
    capital = letter.upper()
    at_an_end = f"a{capital}".lower()[1:]  # Greek has a second small sigma
    return sorted({letter, letter.lower(), capital, capital.lower(), at_an_end})
