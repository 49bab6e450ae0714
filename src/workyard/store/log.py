"""The append-only log of each conversation. An event is committed before anyone sees it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from itertools import groupby

from sqlalchemy import Connection, bindparam, insert, select, update

from workyard.errors import Conflict, LeaseLost, NotFound
from workyard.events import ConversationStarted, Event, parse_event
from workyard.store.database import Database
from workyard.store.schema import events, logs

Summarize = Callable[[Connection, Event, bool], None]
"""Updates summary rows in the transaction that appends the event. By raising, it rejects the event.

It is told whether the event is inherited: a fork's history was accounted for where it happened.
"""
Also = Callable[[Connection], object]
"""More work for the same transaction."""

_CLAIM_SEQS = (
    update(logs)
    .where(logs.c.id == bindparam("log"))
    .values(seq=logs.c.seq + bindparam("count"))
    .returning(logs.c.seq, logs.c.epoch)
)
_INSERT = insert(events)
_LENGTHS = select(logs.c.id, logs.c.seq).where(logs.c.id.in_(bindparam("logs", expanding=True)))
_AFTER = (
    select(events.c.json)
    .where(events.c.conversation == bindparam("log"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
    .limit(bindparam("limit"))
)


class Log:
    def __init__(
        self, database: Database, summarize: Summarize, announce: Callable[[Sequence[Event]], None]
    ) -> None:
        self._database = database
        self._summarize = summarize
        self._announce = announce
        self._polled: set[str] = set()
        self._polled_at = 0.0
        self._lengths: dict[str, int] = {}

    async def length(self, conversation: str, *, every: float) -> int:
        """As last read, for whoever keeps asking. One read in so many seconds serves them all."""
        self._polled.add(conversation)
        if time.monotonic() - self._polled_at > every:
            where, self._polled, self._polled_at = {"logs": [*self._polled]}, set(), time.monotonic()
            rows = await self._database.read(lambda db: db.execute(_LENGTHS, where).all())
            self._lengths = {row.id: row.seq for row in rows}
        return self._lengths.get(conversation, 0)

    async def read(self, conversation: str, after: int = 0, limit: int = 2**62) -> list[Event]:
        where = {"log": conversation, "after": after, "limit": limit}
        return await self._database.read(lambda db: [parse_event(json) for json in db.scalars(_AFTER, where)])

    async def append(
        self,
        conversation: str,
        *drafts: Event,
        epoch: int | None = None,
        also: Also | None = None,
        elsewhere: Sequence[Event] = (),
    ) -> list[Event]:
        """With `epoch`, it is the write of a lease's holder, and fails if the lease has passed on.

        In the same transaction, `elsewhere` goes to the one other log that the first of them names.
        """

        def append(db: Connection) -> list[Event]:
            stored = self._append(db, conversation, drafts, epoch)
            if elsewhere:
                if isinstance(first := elsewhere[0], ConversationStarted):
                    _open_new(db, first.conversation)
                stored += self._append(db, first.conversation, elsewhere, None)
            return stored

        return (await self._commit(append, also))[: len(drafts)]

    async def create(self, start: Event, history: Sequence[Event], then: Sequence[Event], also: Also) -> None:
        def create(db: Connection) -> list[Event]:
            _open_new(db, log := start.conversation)
            self._append(db, log, [start], None)
            for event in _store(db, log, history, None) if history else ():
                self._summarize(db, event, True)
            return self._append(db, log, then, None) if then else []

        await self._commit(create, also)

    async def _commit(self, store: Callable[[Connection], list[Event]], also: Also | None) -> list[Event]:
        def work(db: Connection) -> list[Event]:
            stored = store(db)
            if also:
                also(db)
            return stored

        async def commit() -> list[Event]:
            stored = await self._database.write(work)
            for _, of_one_log in groupby(stored, key=lambda event: event.conversation):
                self._announce(list(of_one_log))
            return stored

        # What is committed is announced even if the caller has gone. A failure is then nobody's concern.
        committing = asyncio.create_task(commit())
        committing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(committing)

    def _append(self, db: Connection, log: str, drafts: Sequence[Event], epoch: int | None) -> list[Event]:
        stored = _store(db, log, drafts, epoch)
        for event in stored:
            self._summarize(db, event, False)
        return stored


def open_log(db: Connection, log: str) -> int:
    """Make it if it is new, so that it can be leased before its first event. Returns its length."""
    if (length := db.scalar(select(logs.c.seq).filter_by(id=log))) is None:
        db.execute(insert(logs).values(id=log, seq=0, epoch=0))
    return length or 0


def _open_new(db: Connection, log: str) -> None:
    if open_log(db, log):
        raise Conflict(f"Conversation {log} has begun already.")


def _store(db: Connection, log: str, drafts: Sequence[Event], epoch: int | None) -> list[Event]:
    head = db.execute(_CLAIM_SEQS, {"log": log, "count": len(drafts)}).first()
    if head is None:
        raise NotFound(f"There is no conversation {log}.")
    if epoch is not None and epoch != head.epoch:
        raise LeaseLost(f"Another process has taken over conversation {log}.")
    stamped = [
        draft.model_copy(update={"conversation": log, "seq": seq})
        for seq, draft in enumerate(drafts, head.seq - len(drafts) + 1)
    ]
    rows = [{"conversation": log, "seq": e.seq, "type": e.type, "json": e.model_dump_json()} for e in stamped]
    db.execute(_INSERT, rows)
    return stamped
