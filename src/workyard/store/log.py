"""The append-only log of each conversation. An event is committed before anyone sees it."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection, bindparam, insert, select, update

from workyard.errors import LeaseLost, NotFound
from workyard.events import Event, parse_event
from workyard.store.database import Database
from workyard.store.schema import events, logs

Summarize = Callable[[Connection, Event], None]
"""Updates summary rows in the transaction that appends the event. By raising, it rejects the event."""

_CLAIM_SEQS = (
    update(logs)
    .where(logs.c.id == bindparam("log"))
    .values(seq=logs.c.seq + bindparam("count"))
    .returning(logs.c.seq, logs.c.epoch)
)
_INSERT = insert(events)
_AFTER = (
    select(events.c.json)
    .where(events.c.conversation == bindparam("log"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)


class Log:
    def __init__(self, database: Database, summarize: Summarize) -> None:
        self._database = database
        self._summarize = summarize

    async def read(self, conversation: str, after: int = 0) -> list[Event]:
        where = {"log": conversation, "after": after}
        return await self._database.read(lambda db: [parse_event(json) for json in db.scalars(_AFTER, where)])

    async def append(self, conversation: str, *drafts: Event, epoch: int | None = None) -> list[Event]:
        """With `epoch`, it is the write of a lease's holder, and fails if the lease has passed on."""
        return await self._database.write(lambda db: self._append(db, conversation, drafts, epoch))

    async def create(self, start: Event, *, history: Sequence[Event] = (), then: Sequence[Event]) -> None:
        """A fork's `history` was accounted for where it happened, so it touches no summary row."""
        conversation = start.conversation

        def create(db: Connection) -> None:
            db.execute(insert(logs).values(id=conversation, seq=0, epoch=0))
            self._append(db, conversation, [start], None)
            if history:
                _store(db, conversation, history, None)
            self._append(db, conversation, then, None)

        await self._database.write(create)

    def _append(self, db: Connection, log: str, drafts: Sequence[Event], epoch: int | None) -> list[Event]:
        stored = _store(db, log, drafts, epoch)
        for event in stored:
            self._summarize(db, event)
        return stored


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
