"""Reviewing a run."""

from sqlalchemy import Connection


def send_notes(db: Connection, run: str, follow_up: str) -> str:
    """The comments and rejections not yet sent, in words for the model. They now count as sent."""
    return ""
