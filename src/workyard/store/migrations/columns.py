"""The kinds of column that revisions declare. Released revisions depend on these staying as they are."""

from datetime import datetime

from sqlalchemy import Column, DateTime, ForeignKey, Text


def key() -> Column[str]:
    return Column("id", Text, primary_key=True)


def text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


def moment(name: str) -> Column[datetime]:
    return Column(name, DateTime, nullable=False)


def part_of(table: str, name: str, parent: str, *, primary: bool = False) -> Column[str]:
    link = ForeignKey(f"{parent}.id", ondelete="CASCADE", name=f"fk_{table}_{name}")
    return Column(name, Text, link, nullable=False, primary_key=primary)


def refers(table: str, name: str, parent: str) -> Column[str]:
    return Column(name, Text, ForeignKey(f"{parent}.id", name=f"fk_{table}_{name}"), nullable=False)
