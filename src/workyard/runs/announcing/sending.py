"""Announcing runs to a project's webhook. A message is stored with its event, and sent at least once."""

import asyncio
import logging
import time
from datetime import datetime, timedelta
from http import HTTPStatus
from math import inf
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update

from workyard.agents.tables import agents
from workyard.events import DecisionRequested
from workyard.operations import Services
from workyard.runs.announcing.messages import Message, RunEnded, RunNews, RunWaits, WorkflowPaused
from workyard.runs.announcing.posting import TIMEOUT_S, WebhookAttempt, post
from workyard.runs.announcing.tables import outbox, webhooks
from workyard.runs.occasions import Occasion
from workyard.runs.tables import runs
from workyard.store.schema import new_id, now
from workyard.tasks.tables import tasks

RETRY_MINUTES = (1, 5, 30, 120, 300, 600)
"""Even the first is longer than an attempt, so no two processes send one message at once."""
COMMAND_SECONDS = 5
"""The most that sending adds to a command."""
LOOK_SECONDS = 60

_ENDINGS = {"done": "finished", "failed": "failed at", "stopped": "was stopped at"}
_ANNOUNCED: Select[Any] = (
    select(runs, tasks.c.title, agents.c.name.label("agent_name"), webhooks.c.id.label("webhook"))
    .join(tasks, tasks.c.id == runs.c.task)
    .join(agents, agents.c.id == runs.c.agent)
    .join(webhooks, webhooks.c.project == runs.c.project)
    .where(~webhooks.c.gone)
)

logger = logging.getLogger(__name__)


def note_decision(db: Connection, run: str, asked: DecisionRequested) -> None:
    if row := db.execute(_ANNOUNCED.where(runs.c.id == run)).first():
        kind, did = (
            ("approval", "needs approval in") if asked.verdict else ("question", "has a question about")
        )
        _store(db, row, did, RunWaits, decision=asked.decision, kind=kind)


def note_ending(db: Connection, run: str) -> None:
    if row := db.execute(_ANNOUNCED.where(runs.c.id == run)).first():
        if row.outcome == "done" and row.occasion and Occasion.model_validate(row.occasion).quiet:
            return
        counts = {name: row.tally[name] for name in ("files_changed", "lines_added", "lines_removed")}
        did = _ENDINGS.get(row.outcome, "ran out of budget for")
        _store(db, row, did, RunEnded, status=row.outcome, **counts)


def note_pause(db: Connection, project: str, workflow: str, name: str, owner: str) -> None:
    if webhook := db.scalar(select(webhooks.c.id).filter_by(project=project, gone=False)):
        text = f"The workflow “{name}” has paused itself, and needs {owner}."
        _post(db, webhook, WorkflowPaused(project=project, workflow=workflow, name=name).told(text))


async def send_due(services: Services) -> None:
    """One pass over what is due, for a command that is about to exit."""
    due = [hook for hook, at in (await services.database.read(_next_due)).items() if at <= now()]
    await asyncio.gather(*(_send_all(services, hook, COMMAND_SECONDS) for hook in due))


async def keep_sending(services: Services) -> None:
    """For a server's whole life. Each webhook has a sender of its own, so a slow one holds up no other."""
    sending: set[str] = set()

    async def send(webhook: str) -> None:
        try:
            await _send_all(services, webhook)
        except Exception:
            logger.exception("A webhook's messages could not be sent, and will be tried again")
            await asyncio.sleep(LOOK_SECONDS)
        sending.remove(webhook)
        watcher.changed.add(("runs", None))
        watcher.wake.set()

    with services.hub.watch([]) as watcher:
        async with asyncio.TaskGroup() as senders:
            while True:
                waits: list[float] = [LOOK_SECONDS]
                try:
                    for webhook, at in (await services.database.read(_next_due)).items():
                        if at > now():
                            waits.append((at - now()).total_seconds())
                        elif webhook not in sending:
                            sending.add(webhook)
                            senders.create_task(send(webhook))
                except Exception:
                    logger.exception("The webhooks' messages could not be looked at, and will be again")
                await watcher.until_changed("runs", seconds=min(waits))


def note_attempt(db: Connection, webhook: str, attempt: WebhookAttempt) -> None:
    """By 410 a receiver asks for no more, and it gets none until it accepts a test."""
    this = update(webhooks).filter_by(id=webhook).values(last=attempt.model_dump(mode="json"))
    if attempt.status == HTTPStatus.GONE:
        db.execute(delete(outbox).filter_by(webhook=webhook))
        this = this.values(gone=True)
    db.execute(this.values(gone=False) if attempt.ok else this)


def _store(db: Connection, run: Row[Any], did: str, news: type[RunNews], **more: Any) -> None:
    about = {"project": run.project, "run": run.id, "task": run.task, "title": run.title}
    data = news(**about, agent=run.agent, agent_name=run.agent_name, workflow=run.workflow, **more)
    _post(db, run.webhook, data.told(f"{run.agent_name} {did} “{run.title}”."))


def _post(db: Connection, webhook: str, message: Message) -> None:
    row = {"id": new_id("msg"), "webhook": webhook, "attempts": 0, "due_at": message.timestamp}
    db.execute(insert(outbox).values(**row, message=message.model_dump(mode="json")))


def _next_due(db: Connection) -> dict[str, datetime]:
    query = select(outbox.c.webhook, func.min(outbox.c.due_at)).group_by(outbox.c.webhook)
    return dict(db.execute(query).all())


async def _send_all(services: Services, webhook: str, seconds: float = inf) -> None:
    deadline = time.monotonic() + seconds
    while seconds > 0 and await _send_next(services, webhook, min(seconds, TIMEOUT_S)):
        seconds = deadline - time.monotonic()


async def _send_next(services: Services, webhook: str, seconds: float) -> bool:
    def claim(db: Connection) -> tuple[Row[Any], Row[Any]] | None:
        """The next attempt is booked before this one is made, in case the process dies."""
        due = select(outbox).where(outbox.c.webhook == webhook, outbox.c.due_at <= now())
        if (row := db.execute(due.order_by(outbox.c.due_at).limit(1)).first()) is None:
            return None
        if row.attempts < len(RETRY_MINUTES):
            again = now() + timedelta(minutes=RETRY_MINUTES[row.attempts])
            db.execute(update(outbox).filter_by(id=row.id).values(attempts=row.attempts + 1, due_at=again))
        else:
            db.execute(delete(outbox).filter_by(id=row.id))
        return db.execute(select(webhooks).filter_by(id=webhook)).one(), row

    if (claimed := await services.database.write(claim)) is None:
        return False
    hook, row = claimed
    attempt = await post(services.settings, hook, row.id, Message.model_validate(row.message), seconds)

    def settle(db: Connection) -> None:
        note_attempt(db, webhook, attempt)
        if attempt.ok:
            db.execute(delete(outbox).filter_by(id=row.id))

    await services.database.write(settle)
    services.hub.changed("runs", hook.project)
    return True
