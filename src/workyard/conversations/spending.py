"""Spending limits."""

from sqlalchemy import Connection

from workyard.events import Event


def note_spending(db: Connection, event: Event, inherited: bool) -> None:
    pass


def limit_reached(db: Connection, project: str, person: str) -> str | None:
    """In words, the limit that allows this person no more in this project for now."""
    return None
