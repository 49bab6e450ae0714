"""What a run's model is told to do."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row

from workyard.events import Event, MessageSent
from workyard.operations import Caller
from workyard.settings import Settings
from workyard.tasks.records import find_task


def brief(
    db: Connection, settings: Settings, author: Caller, run: Row[Any], history: Sequence[Event]
) -> MessageSent:
    task = find_task(db, author, run.task)
    return MessageSent(
        by=author.person, text="\n\n".join(filter(None, [task.title, task.page, run.instructions]))
    )
