"""What an agent remembers for one person."""

from sqlalchemy import Connection


def notes_for_prompt(db: Connection, agent: str, person: str) -> str:
    """Empty if there are none."""
    return ""
