"""Announcing runs to a project's webhook."""

from sqlalchemy import Connection

from workyard.events import DecisionRequested
from workyard.operations import Services


def note_decision(db: Connection, asked: DecisionRequested) -> None:
    pass


def note_ending(db: Connection, run: str) -> None:
    pass


async def send_due(services: Services) -> None:
    """One pass over what is due."""


async def keep_sending(services: Services) -> None:
    """For a server's whole life."""
