"""A run's own section of a task's page. Only text that is still just as the run left it is ever replaced."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select

from workyard.errors import TooLarge
from workyard.operations import Caller
from workyard.tasks.fields import MAX_PAGE_CHARS
from workyard.tasks.records import Task, note_change
from workyard.tasks.tables import page_sections
from workyard.words import counted


def save_section(db: Connection, caller: Caller, task: Task, run: str, text: str) -> bool:
    """Whether it took the place of the run's last one. If not, it is added at the end."""
    forget = delete(page_sections).filter_by(task=task.id, run=run)
    last = db.scalar(forget.returning(page_sections.c.text))
    around = _around(task.page, last) if last else None
    page = text.join(around) if around else f"{task.page.rstrip()}\n\n{text}".lstrip("\n")
    if (over := len(page) - MAX_PAGE_CHARS) > 0:
        raise TooLarge(
            f"The page would be {counted(over, 'character')} over its limit of {MAX_PAGE_CHARS:,}. "
            "Nothing was saved."
        )
    db.execute(insert(page_sections).values(task=task.id, run=run, text=text))
    note_change(db, caller, task, "page, by a run", page=page, page_version=task.page_version + 1)
    return around is not None


def page_without(db: Connection, task: Task, runs: Collection[str]) -> str:
    page, saved = task.page, select(page_sections.c.text).filter_by(task=task.id)
    for text in db.scalars(saved.where(page_sections.c.run.in_(runs))):
        if around := _around(page, text):
            page = around[0].rstrip() + around[1]
    return page


def _around(page: str, section: str) -> tuple[str, str] | None:
    """What stands before and after it. If someone has written on in its last line, it is theirs now."""
    before, found, after = page.rpartition(section)
    return (before, after) if found and after[:1] in ("", "\n") else None
